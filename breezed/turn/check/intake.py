"""Gets the text that is to be checked out of a file or a page."""

from collections.abc import Sequence

import trio
from msgspec.structs import replace

from breezed.documents.document import Document, Raw
from breezed.documents.drafts import as_draft, is_markdown
from breezed.documents.plain import text_of
from breezed.errors import Invalid, UpstreamError
from breezed.turn.context import Services
from breezed.turn.roles import Roles
from breezed.web.links import starts_with_url, typed_urls
from breezed_protocol.checks import DraftReply, GivenSource


async def draft_of(raw: Raw, services: Services) -> DraftReply:
    """The text of a file, with its links and footnotes."""
    try:
        if is_markdown(raw):
            read = await trio.to_thread.run_sync(text_of, raw)
            return DraftReply(read.text, [f"{raw.name}: {own}." for own in read.remarks])
        document = await services.files.read(raw)
        return await trio.to_thread.run_sync(_told, document, raw)
    except UpstreamError as error:
        raise Invalid(f"Cannot check {raw.name[:200]}: {error}.") from None


def is_an_address(text: str) -> bool:
    return starts_with_url(text.strip()) and len(text.split(maxsplit=1)) == 1


async def article_at(typed: str, roles: Roles, services: Services) -> DraftReply:
    """The text of a page, with its links."""
    url = typed.strip() if "://" in typed else typed_urls(typed)[0]
    config, web = roles.config.config.fetch, services.web
    try:
        page, data = await web.workers.submit(
            roles.trace.session_id, lambda: web.pages.read(config, url, with_links=True)
        )
        return await trio.to_thread.run_sync(_told, page, Raw(data, url, is_file=False))
    except UpstreamError as error:
        raise UpstreamError(f"Cannot read {url[:200]}: {error}. Paste its text instead.") from None


def _told(document: Document, raw: Raw) -> DraftReply:
    text, notes = as_draft(document, raw)
    return DraftReply(text, [f"{raw.name[:200]}: {note}." for note in notes])


def given_sources(sources: Sequence[GivenSource]) -> list[GivenSource]:
    """One for each address, where several were typed as one. Raises for one that is blank."""
    found = []
    for n, source in enumerate(sources, 1):
        if source.text or source.data:
            found.append(source)
        elif url := (source.url or "").strip():
            urls = typed_urls(url)
            found += map(GivenSource, urls) if urls[1:] else [replace(source, url=url.rstrip(",;"))]
        else:
            raise Invalid(f"Source {n} needs a `url`, a `text` or a file's `data`.")
    return found


def file_of(source: GivenSource) -> Raw | None:
    if source.text:
        return Raw(source.text.encode(), "text.md")
    return Raw(source.data, source.title or "") if source.data else None
