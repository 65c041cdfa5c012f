"""The choke point: the only way for retrieved text to reach a prompt."""

import hashlib
import re
from collections.abc import Sequence
from itertools import zip_longest

from breezed.evidence.contain import contain
from breezed.patterns import regex
from breezed_protocol.parts import Source

# Text that could pass for the end of the block, or for the start of another source.
_FORGERY = regex(r"</?sources|\n\s{0,4}\[\d{1,3}\] ", re.I)
_HOST = regex(r"https?://(?:www\.)?([\w.-]+)", re.I)


def fenced(sources: Sequence[Source], *, with_locators: bool = True) -> str:
    """The numbered block of sources. Without locators, only a page is named, and it is denser."""
    # Contained again here, since passages may have been stored, or imported.
    entries = [contain(_entry(source, with_locators)) for source in sources]
    if not any(map(_FORGERY.search, entries)):
        return "<sources>\n" + "\n\n".join(entries) + "\n</sources>"
    # No text can hold a digest of itself, so none can close this fence.
    tag = "source-" + hashlib.sha256("".join(entries).encode()).hexdigest()[:12]
    return "\n".join(f"<{tag}>\n{entry}\n</{tag}>" for entry in entries)


def _entry(source: Source, with_locators: bool) -> str:
    host = found[1][:100] if (found := _HOST.match(source.url)) else ""
    about = ", ".join(filter(None, (host, "no date" if source.undated else source.date)))
    head = f"[{source.n}] {source.title}" + (f" ({about})" if about else "")
    coverage = source.coverage
    if source.origin == "attachment" and coverage and coverage.read < coverage.of and with_locators:
        head += f" (you are shown {source.extent})"
    passages = []
    for passage, locator in zip_longest(source.passages, source.locators or (), fillvalue=""):
        tells_nothing = passage.startswith("#") or locator == source.title or not with_locators
        is_shown = locator.startswith(("page ", "slide ")) or (locator and not tells_nothing)
        passages.append(f"({locator})\n{passage}" if is_shown else passage)
    return head + "\n" + ("\n\n" if with_locators else "\n").join(passages)
