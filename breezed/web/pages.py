"""Turns a URL into a Document."""

from collections.abc import Callable
from typing import NamedTuple

import httpx
import msgspec
import trio
from msgspec.structs import replace

from breezed.config.file import Fetch
from breezed.documents.document import Document, Moved, Raw
from breezed.documents.reader import Reader
from breezed.errors import UpstreamError
from breezed.limits import MIB, PAGE_BYTES, REDIRECTS
from breezed.web.bounds import ANYWHERE, Bounds
from breezed.web.cache import Cache
from breezed.web.fetch import download

CACHE_SECONDS = 900
CACHE_BYTES = 4 * MIB


class Fetched(NamedTuple):
    document: Document
    data: bytes = b""  # The file itself, where it has scanned pages for the recogniser.


class Pages:
    """Fetches and reads pages, and remembers them for a while."""

    def __init__(self) -> None:
        # Kept encoded: as objects, a page's blocks take several times the room.
        self._cache: Cache[bytes] = Cache(CACHE_SECONDS, CACHE_BYTES)
        self._reader = Reader()

    async def run(self) -> None:
        """Owns the processes that read binary formats."""
        await self._reader.run()

    async def read(
        self,
        config: Fetch,
        url: str,
        on_download: Callable[[], None] = lambda: None,
        *,
        anew: bool = False,
        with_links: bool = False,
        bounds: Bounds = ANYWHERE,
    ) -> Fetched:
        """`on_download` is called once the site has done its part, and only parsing is left."""
        if not (anew or with_links) and (cached := self._cache.get(url)):
            on_download()
            kept = msgspec.msgpack.decode(cached, type=Document)
            for address in kept.redirects:
                bounds.require_site(address)
            return Fetched(kept)
        try:
            document, data = await self._follow(config, url, on_download, with_links, bounds)
        except trio.TooSlowError:
            raise UpstreamError(f"not read within {config.timeout_s:g} s") from None
        document = replace(document, url=url, title=document.title or url)
        if document.scans or with_links:
            return Fetched(document, data)
        encoded = msgspec.msgpack.encode(document)
        self._cache.put(url, encoded, len(encoded))
        return Fetched(document)

    async def _follow(
        self,
        config: Fetch,
        address: str,
        on_download: Callable[[], None],
        with_links: bool,
        bounds: Bounds,
    ) -> Fetched:
        """A page that redirects by a meta tag passes the same guard as any other redirect."""
        deadline, passed = trio.current_time() + config.timeout_s, list[str]()
        for _ in range(REDIRECTS + 1):
            with trio.fail_at(deadline):
                page = await download(address, config.allow_hosts, bounds)
            passed += page.passed
            on_download()
            name = page.url.path.rpartition("/")[2]
            raw = Raw(page.body, name, page.content_type, False)
            if with_links:
                raw = replace(raw, with_links=True, address=str(page.url))
            try:
                document = await self._reader.read(raw)
            except Moved as moved:
                try:
                    address = str(page.url.join(moved.address))
                except httpx.InvalidURL:
                    raise UpstreamError("it redirects to no valid address") from None
                bounds.require_site(address)
                passed.append(address)
                continue
            cut = f"only its first {PAGE_BYTES // MIB} MiB were read"
            if page.is_cut:
                document = replace(document, notes=(*document.notes, cut), is_cut=True)
            return Fetched(replace(document, redirects=tuple(passed)), page.body)
        raise UpstreamError(f"more than {REDIRECTS} redirects")
