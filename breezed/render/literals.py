"""How every reader of Markdown here keeps text that the library would drop or take for emphasis."""

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline

from breezed.patterns import regex

NESTING = 100  # A list takes two for each of its levels. Whatever lies deeper is dropped.
_SIGN = regex(r"(?<=\d)\*\*?(?=\d)|(?<!\w)__[a-z]{1,30}__(?![^\W_])")  # 2*3*4 and __init__.


def keep_signs(parser: MarkdownIt) -> MarkdownIt:
    """Add the rule to a parser."""
    parser.inline.ruler.before("emphasis", "sign", _sign)
    return parser


def _sign(state: StateInline, silent: bool) -> bool:
    if not (found := _SIGN.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending += found[0]
    state.pos = found.end()
    return True
