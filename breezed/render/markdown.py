"""Markdown to HTML. Raw HTML stays text, links are http(s) only, and an image is never loaded."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any

import pygments
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from pygments.formatters.html import HtmlFormatter
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from breezed.render import math, widgets
from breezed.render.citations import Chips
from breezed.render.literals import NESTING, keep_signs
from breezed.text.addresses import is_web_link
from breezed_protocol.chat import Rendered, RenderItem

HIGHLIGHT_CHARS = 20_000
LABEL_CHARS = 2000  # Of a link.
# Half a line can look like a new block, and turn out to go on with the list before it.
UNSETTLED_BLOCKS = 2
_COPY = '<button type="button" class="copy-code">Copy</button>'
_BARE_URL = re.compile(r"\b(https?://(?:[\w/#%&=?+~@.,:;!-]|\(\w*\)){0,2000}(?:[\w/=]|\(\w*\)))")
_BREAK = re.compile(r"&lt;br ?/?&gt;")
Env = dict[str, Any]


def render(item: RenderItem) -> Rendered:
    """One answer as HTML, a string for each block."""
    if item.as_markdown:
        return Rendered([widgets.without_widgets(item.text)], 0, 0)
    chips = Chips(item.sources, item.citations, item.doubts)
    return with_chips(chips.tokenised(item.text, streaming=item.streaming), chips, item.streaming)


def with_chips(tokenised: str, chips: Chips, streaming: bool = False) -> Rendered:
    """A text whose tokens these chips stand for."""
    text = math.with_bars_named(tokenised)
    env: Env = {"chips": chips, "open_end": text.count("\n") + 1 if streaming else None}
    groups: list[list[Token]] = []
    for token in _parser.parse(text, env):
        if token.level == 0 and token.nesting >= 0:
            groups.append([])
        groups[-1].append(token)
    blocks = [
        chips.as_typed(_parser.renderer.render(group, _parser.options, env), escape)
        for group in groups
    ]
    settled = max(0, len(groups) - UNSETTLED_BLOCKS)
    return Rendered(blocks, settled, (groups[settled][0].map or [0])[0] if settled else 0)


def _text(self: Any, tokens: Sequence[Token], at: int, options: Any, env: Env) -> str:
    if env.get("in_link"):
        return escape(tokens[at].content)
    # Models break a table cell's lines with <br>, the one tag that is not left as text.
    plain, *rest = (
        _BREAK.sub("<br>", escape(piece)) for piece in _BARE_URL.split(tokens[at].content)
    )
    linked = (
        f"{_anchor(url)}{url}</a>{after}" for url, after in zip(rest[::2], rest[1::2], strict=True)
    )
    return str(env["chips"].as_html(plain + "".join(linked)))


def _anchor(escaped: str) -> str:
    return f'<a href="{escaped}" title="{escaped}" target="_blank" rel="noreferrer">'


def _link_open(self: Any, tokens: Sequence[Token], at: int, options: Any, env: Env) -> str:
    env["in_link"], address = True, escape(str(tokens[at].attrs["href"]))
    return _anchor(address) if address else "<a>"


def _link_close(self: Any, tokens: Sequence[Token], at: int, options: Any, env: Env) -> str:
    env["in_link"] = False
    return "</a>"


def _image(self: Any, tokens: Sequence[Token], at: int, options: Any, env: Env) -> str:
    label, address = (
        f"Image: {escape(tokens[at].content) or 'untitled'}",
        escape(str(tokens[at].attrs["src"])),
    )
    return label if env.get("in_link") or not address else f"{_anchor(address)}{label}</a>"


def _formula(self: Any, tokens: Sequence[Token], at: int, options: Any, env: Env) -> str:
    return math.mathml(env["chips"].as_typed(tokens[at].content), tokens[at].info)


def _code(self: Any, tokens: Sequence[Token], at: int, options: Any, env: Env) -> str:
    token = tokens[at]
    language, source = (
        token.info.strip().partition(" ")[0].lower(),
        env["chips"].as_typed(token.content),
    )
    if language == "breeze-ui" and not env.get("nested"):
        first, end = token.map or (0, 0)
        if (
            env["open_end"] and end - first < len(source.splitlines()) + 2
        ):  # The closing fence has not come yet.
            return widgets.PLACEHOLDER
        return widgets.widget(
            source, lambda text: str(_parser.render(text, env | {"nested": True})), env["chips"]
        )
    if language == "math":
        return f"<p>{math.mathml(source, 'block')}</p>"
    try:
        lexer = get_lexer_by_name(
            language if len(source) < HIGHLIGHT_CHARS else "text", stripnl=False
        )
        code = pygments.highlight(source, lexer, HtmlFormatter(nowrap=True))
    except ClassNotFound:
        code = escape(source)
    head = f'<div class="code-head"><span>{escape(language[:20])}</span>{_COPY}</div>'
    return f'<div class="code">{head}<pre tabindex="0"><code>{code}</code></pre></div>'


def _cell(self: Any, tokens: Sequence[Token], at: int, options: Any, env: Env) -> str:
    side = str(tokens[at].attrs.get("style", "")).removeprefix(
        "text-align:"
    )  # The page's policy allows no styles.
    return f'<{tokens[at].tag} class="{side}">' if side else f"<{tokens[at].tag}>"


def _bare_bracket(state: StateInline, silent: bool) -> bool:
    """The library tries a hundred ways to close each bracket of a run. This settles it at once."""
    at = state.pos
    if not state.src.startswith(("[", "!["), at) or state.src.find("](", at, at + LABEL_CHARS) > 0:
        return False
    if not silent:
        state.pending += state.src[at]
    state.pos += 1
    return True


def _build() -> MarkdownIt:
    parser = MarkdownIt(
        "commonmark", {"html": False, "breaks": True, "maxNesting": NESTING}
    ).enable(["table", "strikethrough"])
    parser.disable("reference")  # `[1]: a note` is text, and blocks can be rendered apart.
    parser.validateLink = is_web_link  # type: ignore[method-assign]
    parser.inline.ruler.before("escape", "formula", math.inline_rule)
    parser.inline.ruler.before("link", "bare_bracket", _bare_bracket)
    parser.block.ruler.before("table", "formula", math.block_rule, {"alt": ["paragraph"]})
    rules: dict[str, Any] = {
        "text": _text,
        "link_open": _link_open,
        "link_close": _link_close,
        "image": _image,
    }
    rules |= {
        "formula": _formula,
        "fence": _code,
        "code_block": _code,
        "th_open": _cell,
        "td_open": _cell,
    }
    rules |= {
        "table_open": lambda *_: '<div class="scroll" tabindex="0"><table>',
        "table_close": lambda *_: "</table></div>",
    }
    for name, rule in rules.items():
        parser.add_render_rule(name, rule)
    return keep_signs(parser)


_parser = _build()
