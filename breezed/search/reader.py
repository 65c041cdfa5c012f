"""Turns a URL, or the bytes of a file, into Evidence."""

import re
from collections.abc import Callable

import trio

from breezed.config.file import Fetch
from breezed.errors import UpstreamError
from breezed.evidence.document import PAGE_BREAK, Evidence
from breezed.limits import DOCUMENT_CHARS, MIB, PARSE_SECONDS
from breezed.search.cache import Cache
from breezed.search.fetch import download
from breezed.search.pdf import is_pdf, read_pdf
from breezed.search.table import read_table

CACHE_SECONDS = 900
CACHE_CHARS = 4 * MIB
_OPENS_AS_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", re.I)


class Reader:
    def __init__(self) -> None:
        self._cache: Cache[Evidence] = Cache(CACHE_SECONDS, CACHE_CHARS)
        # Parsing takes many times a page's size in memory. A user's own files never wait behind the web's.
        self._for_pages, self._for_files = trio.CapacityLimiter(2), trio.CapacityLimiter(2)

    async def read(self, config: Fetch, url: str, on_download: Callable[[], None] = lambda: None) -> Evidence:
        if cached := self._cache.get(url):
            on_download()
            return cached
        try:
            with trio.fail_after(config.timeout_s):
                page = await download(url, config.allow_hosts)
            on_download()
            evidence = await self.decode(page.body, page.content_type, url=url)
        except trio.TooSlowError:
            raise UpstreamError(f"not read within {config.timeout_s:g} s") from None
        self._cache.put(url, evidence, len(evidence.text) + 500)
        return evidence

    async def decode(self, data: bytes, content_type: str, *, url: str = "", name: str = "") -> Evidence:
        cores = self._for_pages if url else self._for_files
        if is_pdf(data):
            async with cores:
                title, text = await read_pdf(data)
            return Evidence(name or title or url, url, text)
        with trio.move_on_after(PARSE_SECONDS):
            return await trio.to_thread.run_sync(
                _decode, data, content_type.lower(), url, name, limiter=cores, abandon_on_cancel=True
            )
        raise UpstreamError(f"it could not be parsed in {PARSE_SECONDS} s")


def _decode(data: bytes, content_type: str, url: str, name: str) -> Evidence:
    from w3lib.encoding import html_to_unicode

    from breezed.search.html.page import read_html

    suffix = name.lower().rpartition(".")[2]
    is_html = "html" in content_type or suffix in ("html", "htm") or _OPENS_AS_HTML.match(data) is not None
    # A guess at a file's encoding could quietly change its text. A byte order mark still wins.
    text = html_to_unicode("text/plain; charset=utf-8" if name and not is_html else content_type, data)[1]
    if "\x00" in text[:4000]:
        raise UpstreamError("it is not text, HTML or a PDF")
    if name and "\ufffd" in text and "\ufffd".encode() not in data:
        raise UpstreamError("it is not UTF-8 text; save it again as UTF-8")
    if text.count("\ufffd", 0, 4000) > min(len(text), 4000) / 10:
        raise UpstreamError("it is not in the encoding that it declares")
    if is_html:
        page = read_html(text)
        return Evidence(name or page.title or url, url, page.text, page.date)
    if len(text) > DOCUMENT_CHARS:
        raise UpstreamError(f"it has over {DOCUMENT_CHARS:,} characters; split it")
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace(PAGE_BREAK, "\n")
    if "csv" in content_type or suffix in ("csv", "tsv"):
        text = read_table(text)
    if not text.strip():
        raise UpstreamError("it is empty")
    return Evidence(name or url, url, text)
