"""The addresses in what a user typed, and which addresses a model may have read."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from urllib.parse import unquote

from breezed.patterns import regex
from breezed.text.words import UNSPACED
from breezed.web.guard import URL_CHARS

# No address holds the punctuation of Chinese, Arabic or Hindi, a quotation mark or a long dash.
_ENDS = r"\s<>\"“”„‘«»‹›，。、；：！？（）「」『』《》【】…—،؛؟।\u200e\u200f\u202a-\u202e"
_URL = regex(rf"(?:https?://|(?<![a-z0-9.])www\.)[^{_ENDS}]{{1,{URL_CHARS}}}", re.I)
# Where there are no spaces, the sentence goes on right after the address: "see example.org/a这个".
# After a slash, as in "/wiki/灯塔", such words are the path.
_SENTENCE_GOES_ON = regex(rf"(?<=[A-Za-z0-9),;!])[{UNSPACED}]")
_NEXT_ADDRESS = regex(r"[,;|](?=https?://|www\.)", re.I)
_TRACKING = ("utm_", "gclid=", "fbclid=", "msclkid=", "srsltid=", "igshid=", "mc_cid=", "mc_eid=")


def typed_urls(text: str) -> list[str]:
    """Without the words and the punctuation of the sentence around them."""
    found, at = [], 0
    while match := _URL.search(text, at):
        url = _SENTENCE_GOES_ON.split(match[0].partition("](")[0], maxsplit=1)[0]
        url = _NEXT_ADDRESS.split(url, maxsplit=1)[0]
        at = match.start() + len(url)
        unopened = url.count(")") - url.count("(")
        while url[-1] in ".,;:!?'’*`]" or (url[-1] == ")" and (unopened := unopened - 1) >= 0):
            url = url[:-1]
        found.append(url if "://" in url else f"https://{url}")
    return list(dict.fromkeys(found))


def without_urls(text: str, mark: str = " ") -> str:
    """The words around the addresses, with this mark in the place of each."""
    return _URL.sub(mark, text)


def starts_with_url(text: str) -> bool:
    return _URL.match(text) is not None


def page_key(url: str) -> str:
    """What is the same for all the addresses of one page, whatever they track or scroll to."""
    address, _, fragment = url.partition("#")
    address, _, query = address.partition("://")[2].removeprefix("www.").partition("?")
    host, _, path = address.partition("/")
    fields = sorted(field for field in query.split("&") if not field.lower().startswith(_TRACKING))
    route = fragment if fragment.startswith(("/", "!")) else ""  # In an app, that is the page.
    return f"{host.lower()}/{unquote(path).rstrip('/')}?{'&'.join(filter(None, fields))}#{route}"


class Links:
    """An address of a model's own making could carry private text out, so none is ever read."""

    def __init__(self, typed: str, earlier: Callable[[], Iterable[str]] = tuple) -> None:
        """`typed` is the message.

        `earlier` gives what was typed before it, or found by a search.
        """
        self._typed, self._earlier = typed, earlier

    @cached_property
    def _known(self) -> dict[str, str]:
        return {_plain(url): url for url in [*self._earlier(), *typed_urls(self._typed)]}

    def permitted(self, url: str) -> str | None:
        """The address to fetch for the one that a model asked for."""
        plain = _plain(url)
        if plain in self._known:
            return self._known[plain]
        # Typed with no scheme, or with its end lost in the sentence. It must start where they did.
        if "." in plain and re.search(rf"(?<![A-Za-z0-9.@=-]){re.escape(plain)}", self._typed):
            return ("http://" if url.startswith("http://") else "https://") + plain
        return None

    def was_just_typed(self, url: str) -> bool:
        """Whether it is in the message itself."""
        return _plain(url) in unquote(self._typed)


def _plain(url: str) -> str:
    """A model may drop the scheme, the fragment or a last slash, or escape the letters."""
    return unquote(url.partition("#")[0].split("://", 1)[-1].rstrip("/"))
