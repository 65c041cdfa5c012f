"""What a page's own small style sheets hide."""

import contextlib
import re

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

SMALL_SHEET = 2000  # A large one hides things until a script runs.
MAX_RULES = 40  # Each is a search of the whole page.
# An at-rule holds for some screens only.
_IGNORED = re.compile(r"/\*.*?\*/|@[^{};]*+(?:;|\{(?:[^{}]|\{[^{}]*+\})*+\})", re.S)
_RULE = re.compile(r"([^{}]++)\{([^{}]*+)\}")
_SHOWING = re.compile(r"(?<![\w-])(display|visibility)\s*:\s*([\w-]+)", re.I)


def apply_style_sheets(tree: LexborHTMLParser) -> None:
    """Copies what hides an element into its `style`.

    The last rule wins, however specific the others are.
    """
    sheets = (style.text() for style in tree.css("style:not([media=print])"))
    rules = [
        (selectors, name.lower(), value.lower())
        for sheet in sheets
        if len(sheet) < SMALL_SHEET
        for selectors, body in _RULE.findall(_IGNORED.sub("", sheet))
        for name, value in _SHOWING.findall(body)
    ]
    hiding: dict[tuple[int, str], tuple[LexborNode, str]] = {}
    searches = 0
    for selectors, name, value in rules:
        hides = value in ("none", "hidden")
        if (hides or hiding) and (searches := searches + 1) <= MAX_RULES:
            with contextlib.suppress(SelectolaxError):
                for node in tree.css(selectors.strip()):
                    hiding.pop((node.mem_id, name), None)
                    if hides:
                        hiding[node.mem_id, name] = (node, f"{name}:{value}")
    for node, declaration in hiding.values():
        own = node.attributes.get("style") or ""
        if declaration.partition(":")[0] not in own:
            node.attrs["style"] = f"{own};{declaration}"
