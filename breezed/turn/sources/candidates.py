"""Which of a session's documents an answer may draw on, and how strong a claim each has."""

from collections import Counter
from collections.abc import Iterator, Sequence

import trio
from msgspec.structs import replace

from breezed.documents.document import Document, Paragraph
from breezed.documents.writing import as_markdown
from breezed.evidence.pool import Candidate, Standing
from breezed.evidence.rank import share_found
from breezed.library import terms
from breezed.tools.fetch_url import marked
from breezed.turn.context import Material
from breezed.turn.history import History, identity
from breezed.turn.intent import Intent
from breezed.web.bounds import Bounds
from breezed.web.links import page_key
from breezed_protocol.parts import Source

BEARS_ON = 0.67  # Of a question's words, in one page that is at hand.
QUESTION_CHARS = 250  # A longer message has some of its words in any page.
NO_ORIGINAL = "it was attached before breezed kept originals, so only its text is here"


async def pages_answer(intent: Intent, pages: dict[str, Document]) -> bool:
    """Whether a page that was read already has the words of this question."""
    text = intent.need.text
    if not pages or len(text) > QUESTION_CHARS or intent.is_a_pleasantry:
        return False
    written = (as_markdown(page.blocks) for page in pages.values())
    shares = (share_found(text, page) for page in written)
    return await trio.to_thread.run_sync(any, (share >= BEARS_ON for share in shares))


def asked_of(file: Document, question: str) -> str:
    """The question less the words that only name the file. Empty if there are none."""
    spent = terms.naming(question[:QUESTION_CHARS], file.title)
    return terms.without(question[:QUESTION_CHARS], spent) if spent else ""


def attached(material: Material) -> list[Candidate]:
    """All of a chat's files, none of which the user points at now."""
    return [Candidate(file, Standing.EARLIER) for file in material.all_files]


def gathered(
    intent: Intent,
    material: Material,
    history: History,
    bounds: Bounds,
    found: Sequence[Candidate] = (),
    from_library: Sequence[Candidate] = (),
    *,
    pages_answer: bool = False,
) -> list[Candidate]:
    """The user's files, what was just found, and the pages of recent answers that still matter."""
    follows_up = intent.follows_up and intent.kind != "own-text"
    has_new = bool(found or material.files)
    files = list(_files(intent, material, has_found=bool(found)))
    offered = [*files, *from_library, *found]
    is_about_pages = intent.kind == "whole" and not files
    if follows_up or ((pages_answer or is_about_pages) and not has_new):
        just_found = {page_key(candidate.document.url) for candidate in found}
        pages = within(_pages(material, history), history, bounds).values()
        kept = [page for page in pages if page_key(page.url) not in just_found]
        is_the_subject = len(kept) == 1 and intent.whole and not (files or found)
        offered += [
            Candidate(p, Standing.GIVEN if is_the_subject else Standing.FOUND) for p in kept
        ]
    if has_new and not follows_up:
        return offered  # A new subject is numbered anew.
    cited = history.cited()

    def as_before(candidate: Candidate) -> Candidate:
        document = candidate.document
        n, quotes = cited.pop(identity(document), (0, ()))
        is_new = any(document is file for file in material.files)
        return candidate if is_new else replace(candidate, n=n, quotes=quotes if follows_up else ())

    return list(map(as_before, offered))


def within(pages: dict[str, Document], history: History, bounds: Bounds) -> dict[str, Document]:
    """Those of a chat's earlier pages that are still allowed. One that the user gave is, unless
    its site has been banned.
    """
    if not pages or bounds.is_open:
        return {url: marked(page, bounds) for url, page in pages.items()}
    typed, unbanned = history.typed_urls(), bounds.bans_only
    held = ((url, page, unbanned if url in typed else bounds) for url, page in pages.items())
    return {
        url: marked(page, own)
        for url, page, own in held
        if all(own.admits(address, page.date) for address in (url, *page.redirects))
    }


def banned(sources: Sequence[Source], material: Material, bounds: Bounds) -> list[Source]:
    """Those of an earlier answer whose site has been banned since."""

    def addresses(source: Source) -> tuple[str, ...]:
        return (source.url, *(page.redirects if (page := material.pages.get(source.url)) else ()))

    admits = bounds.bans_only.admits_site
    return [own for own in sources if own.url and not all(map(admits, addresses(own)))]


def versions(material: Material) -> dict[int, Document]:
    """Each of a chat's files once, by its place among them. Those of one name are told apart."""
    files, found = material.all_files, {}
    copies, seen = Counter(file.title for file in files), Counter[str]()
    for at, file in enumerate(files):
        version, seen[file.title] = copies[file.title] - seen[file.title], seen[file.title] + 1
        if any(file.original == newer.original != "" for newer in files[:at]):
            continue  # The very same file again.
        if len({other.original for other in files if other.title == file.title}) > 1:
            label = ", the newest" if version == copies[file.title] else ""
            file = replace(file, title=f"{file.title} (version {version}{label})")
        found[at] = file if file.original else replace(file, notes=(*file.notes, NO_ORIGINAL))
    return found


def _files(intent: Intent, material: Material, *, has_found: bool) -> Iterator[Candidate]:
    given = _pointed_at(intent, material, has_found=has_found)
    for at, file in versions(material).items():
        if at in given or not (given and intent.whole):
            standing = Standing.GIVEN if at in given else Standing.EARLIER
            yield Candidate(file, standing, asked=asked_of(file, intent.need.text))


def _pointed_at(intent: Intent, material: Material, *, has_found: bool) -> set[int]:
    """The places, among all files, of those that came with the message or that it names.

    Failing those, "this file" is the newest one, and a comparison takes the newest two.
    """
    named = {at for at, file in enumerate(material.all_files) if file.title in intent.named_files}
    given = named | set(range(len(material.files)))
    wants_totals = intent.need.wants_totals and intent.kind != "own-text"
    takes_all = wants_totals or (intent.whole and (given or intent.is_about_a_file))
    if has_found or not takes_all:
        return given
    given = given or set(range(len(next(iter(material.earlier_files), []))))
    if len(given) == 1 and intent.whole == "comparison":
        given |= {0} if given != {0} else {1}
    return given


def _pages(material: Material, history: History) -> dict[str, Document]:
    """Where a page is no longer kept, the passages that its answer was given stand in for it."""
    pages = dict(material.pages)
    for source in history.recent_sources():
        if source.url and source.url not in pages:
            blocks = [Paragraph(passage) for passage in source.passages]
            pages[source.url] = Document(
                list(blocks), source.title, source.date or "", url=source.url, is_snippet=True
            )
    return pages
