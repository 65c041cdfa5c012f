"""Downloads one page, within the limits."""

from collections.abc import Sequence

import httpx
import msgspec

from breezed import net
from breezed.documents.formats import binary_format
from breezed.errors import UpstreamError
from breezed.limits import MIB, PAGE_BYTES, REDIRECTS
from breezed.web.bounds import ANYWHERE, Bounds
from breezed.web.guard import GuardedRouter, web_url

_HEADERS = {
    "User-Agent": f"Mozilla/5.0 (compatible; {net.USER_AGENT.split()[0]})",
    "Accept": "text/html,application/xhtml+xml,application/pdf,text/plain;q=0.9,*/*;q=0.5",
    "Accept-Encoding": "gzip",
}


class Download(msgspec.Struct, frozen=True):
    url: httpx.URL  # After redirects.
    content_type: str
    body: bytes
    is_cut: bool
    passed: list[str]  # The addresses that redirects led to.


async def download(
    address: str, allowed_hosts: Sequence[str], bounds: Bounds = ANYWHERE
) -> Download:
    """The request goes straight to the transport, so there is no cookie jar, key or referrer to
    send.
    """
    router, passed = GuardedRouter(allowed_hosts), list[str]()
    try:
        for _ in range(REDIRECTS + 1):
            url = web_url(address)
            if url is None:
                raise UpstreamError("not an http or https address")
            response = await router.handle_async_request(
                httpx.Request("GET", url, headers=_HEADERS)
            )
            try:
                if response.has_redirect_location:
                    address = str(url.join(response.headers["location"]))
                    bounds.require_site(address)
                    passed.append(address)
                    continue
                if not response.is_success:
                    raise UpstreamError(
                        f"HTTP {response.status_code} {response.reason_phrase[:40]}".strip()
                    )
                return Download(
                    url, response.headers.get("content-type", ""), *await _body(response), passed
                )
            finally:
                await response.aclose()
        raise UpstreamError(f"more than {REDIRECTS} redirects")
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, OSError) as error:
        raise UpstreamError(net.reason(error)) from None
    finally:
        await router.aclose()


async def _body(response: httpx.Response) -> tuple[bytes, bool]:
    """The bytes, and whether there were more. The start of a page is of use, and a PDF's is not."""

    def is_enough(so_far: bytearray) -> bool:
        binary = binary_format(so_far)
        return len(so_far) > (binary.most_bytes if binary else PAGE_BYTES)

    body = await net.read_until(response, is_enough)
    if not (binary := binary_format(body)):
        return body[:PAGE_BYTES], len(body) > PAGE_BYTES
    if len(body) > binary.most_bytes:
        raise UpstreamError(f"it is over {binary.most_bytes // MIB} MiB")
    return body, False
