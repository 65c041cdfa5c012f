"""Which of a session's documents an answer may draw on, and how strong a claim each has."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from breezed.documents.document import Document, Paragraph
from breezed.documents.writing import as_markdown
from breezed.evidence.pool import Candidate, Standing
from breezed.evidence.rank import share_found
from breezed.evidence.totals import asks_for_totals
from breezed.limits import ATTACHMENTS
from breezed.turn import cues
from breezed.turn.context import Material
from breezed.turn.history import History, identity

BEARS_ON = 0.67  # Of a question's words, in one page that is at hand.
NO_ORIGINAL = "it was attached before breezed kept originals, so only its text is here"


def has_the_answer(text: str, material: Material) -> bool:
    """Whether a page that was read already has the words of this question."""
    if not material.pages or len(text) > cues.SHORT or cues.is_small_talk(text):
        return False
    written = (as_markdown(page.blocks) for page in material.pages.values())
    return any(share_found(text, page) >= BEARS_ON for page in written)


def candidates(
    text: str,
    material: Material,
    history: History,
    found: list[Candidate],
    shelved: list[Candidate],
    pages_answer: bool,
) -> list[Candidate]:
    """The user's files, what was just found, and the pages of recent answers that still matter.

    `shelved` is what the library has, which is left out of a question about a whole attachment.
    """
    follows_up = cues.is_follow_up(text) and not cues.brings_own_text(text)
    has_new = bool(found or material.files)
    shelf = list(_files(text, material, has_found=bool(found)))
    is_about_those = cues.wants_everything(text) and (shelf or material.pages) and not found
    shelf += [*([] if is_about_those else shelved), *found]
    if follows_up or (pages_answer and not has_new):
        urls = {candidate.document.url for candidate in found}
        kept = [page for page in _pages(material, history) if page.url not in urls]
        is_the_subject = len(kept) == 1 and not shelf and cues.wants_everything(text)
        shelf += [Candidate(p, Standing.GIVEN if is_the_subject else Standing.FOUND) for p in kept]
    if has_new and not follows_up:
        return shelf  # A new subject is numbered anew.
    cited = history.cited()

    def as_before(candidate: Candidate) -> Candidate:
        document = candidate.document
        n, quotes = cited.pop(identity(document), (0, ()))
        is_new = any(document is file for file in material.files)
        return candidate if is_new else replace(candidate, n=n, quotes=quotes if follows_up else ())

    return list(map(as_before, shelf))


def _files(text: str, material: Material, *, has_found: bool) -> Iterator[Candidate]:
    """With no new file, "this file" is the newest one. A comparison takes the newest two."""
    by_message = [material.files, *material.earlier_files]
    files = [file for attached in by_message for file in attached][:ATTACHMENTS]
    is_about_a_file = cues.names_a_file(text) and not has_found
    wants_all = cues.wants_everything(text) or asks_for_totals(text[: cues.SHORT])
    given = set(range(len(material.files)))
    if wants_all and not has_found:
        named = {at for at, file in enumerate(files) if file.title.lower() in text.lower()}
        if given or named or is_about_a_file or asks_for_totals(text[: cues.SHORT]):
            given |= named
            given = given or set(range(len(next(filter(None, by_message), []))))
            given |= {0, 1} if len(given) == 1 and cues.compares(text) else set()
    is_only_given = given and cues.wants_everything(text)
    copies, seen = Counter(file.title for file in files), Counter[str]()
    for at, file in enumerate(files):
        version, seen[file.title] = copies[file.title] - seen[file.title], seen[file.title] + 1
        if any(file.original == newer.original != "" for newer in files[:at]):
            continue  # The very same file again.
        if len({other.original for other in files if other.title == file.title}) > 1:
            label = ", the newest" if version == copies[file.title] else ""
            file = replace(file, title=f"{file.title} (version {version}{label})")
        if not file.original:
            file = replace(file, notes=(*file.notes, NO_ORIGINAL))
        if at in given or not is_only_given:
            yield Candidate(file, Standing.GIVEN if at in given else Standing.EARLIER)


def _pages(material: Material, history: History) -> list[Document]:
    """Where a page is no longer kept, the passages that its answer was given stand in for it."""
    pages = dict(material.pages)
    for source in history.recent_sources():
        if source.url and source.url not in pages:
            blocks = [Paragraph(passage) for passage in source.passages]
            pages[source.url] = Document(
                list(blocks), source.title, source.date or "", url=source.url, is_snippet=True
            )
    return list(pages.values())
