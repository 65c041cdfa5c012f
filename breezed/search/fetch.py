"""Downloads one page, within the limits."""

from collections.abc import Sequence

import httpx
import msgspec

from breezed import net
from breezed.errors import UpstreamError
from breezed.limits import MIB, PAGE_BYTES, PDF_BYTES, REDIRECTS
from breezed.search.guard import GuardedRouter, web_url
from breezed.search.pdf import is_pdf

_HEADERS = {
    "User-Agent": f"Mozilla/5.0 (compatible; {net.USER_AGENT.split()[0]})",
    "Accept": "text/html,application/xhtml+xml,application/pdf,text/plain;q=0.9,*/*;q=0.5",
    "Accept-Encoding": "gzip",
}


class Download(msgspec.Struct, frozen=True):
    content_type: str
    body: bytes


async def download(address: str, allowed_hosts: Sequence[str]) -> Download:
    """The request goes straight to the transport, so there is no cookie jar, key or referrer to send."""
    router = GuardedRouter(allowed_hosts)
    try:
        for _ in range(REDIRECTS + 1):
            url = web_url(address)
            if url is None:
                raise UpstreamError("not an http or https address")
            response = await router.handle_async_request(httpx.Request("GET", url, headers=_HEADERS))
            try:
                if response.has_redirect_location:
                    address = str(url.join(response.headers["location"]))
                    continue
                if not response.is_success:
                    raise UpstreamError(f"HTTP {response.status_code} {response.reason_phrase[:40]}".strip())
                return Download(response.headers.get("content-type", ""), await _body(response))
            finally:
                await response.aclose()
        raise UpstreamError(f"more than {REDIRECTS} redirects")
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, OSError) as error:
        raise UpstreamError(net.reason(error)) from None
    finally:
        await router.aclose()


async def _body(response: httpx.Response) -> bytes:
    body = await net.read_until(response, lambda so_far: len(so_far) > (PDF_BYTES if is_pdf(so_far) else PAGE_BYTES))
    if not is_pdf(body):
        return body[:PAGE_BYTES]
    if len(body) > PDF_BYTES:
        raise UpstreamError(f"the PDF is over {PDF_BYTES // MIB} MiB")
    return body
