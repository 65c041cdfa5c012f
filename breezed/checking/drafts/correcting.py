"""Writes corrections into a text as it was given, and alters nothing else."""

import re
from collections.abc import Iterator, Sequence

from breezed.checking.claims import located_markers
from breezed.checking.drafts.links import with_markers
from breezed.checking.drafts.lists import LINK
from breezed.checking.drafts.traced import ADDED, Edit, Traced
from breezed.checking.located import Located, located
from breezed.patterns import regex
from breezed.text.differences import changes
from breezed_protocol.parts import Citation, SourcesOutput

# A comment or a picture beside a sentence.
_UNCHECKED = regex(r"<!--.{0,2000}?-->|!\[[^\]]{0,300}\]\([^)]*\)|<img [^<>]*>")


def wording_of(citations: Sequence[Citation], *, with_every_suggestion: bool = False) -> str | None:
    """What takes the place of the sentence that has these verdicts, if anything does."""
    for own in citations:
        if own.edited:
            return own.edited.claim
        is_taken = own.decision == "accepted" or (with_every_suggestion and not own.decision)
        if own.suggestion and is_taken:
            return own.suggestion
    return None


def corrected(text: str, found: SourcesOutput, *, with_every_suggestion: bool = False) -> str:
    """An answer, or the original of a checked text, with what was accepted or edited."""
    verdicts, wordings = found.verdicts, []
    original = found.checked.original if found.checked else text
    for sentence in located(text, verdicts):
        own = [verdicts[index] for index in sentence.indexes]
        new = wording_of(own, with_every_suggestion=with_every_suggestion)
        if new is not None and sentence.start is not None:
            wordings.append((sentence, new))
    if not wordings:
        return original
    plain = _unmarked(Traced(text))
    typed = _unmarked(with_markers(original).draft) if found.checked else plain
    if typed.text != plain.text:  # Another release read it, and in another way.
        original, typed = text, plain
    edits = (edit for own, new in wordings for edit in _edits(own, new, typed, original))
    fixed = Traced(original).edited(edits).text
    return fixed if "[](" in original else LINK.sub(_visible, fixed)


def _unmarked(marked: Traced) -> Traced:
    edits, removed = [], 0
    for at, _, marker in located_markers(marked.text)[1]:
        edits.append(Edit(at + removed, at + (removed := removed + len(marker))))
    return marked.edited(edits)


def _edits(sentence: Located, new: str, plain: Traced, original: str) -> Iterator[Edit]:
    """Character by character, so that a link among the changed words keeps its brackets."""
    assert sentence.start is not None
    start, old = sentence.start, sentence.claim.text
    origins = plain.origins[start : start + len(old)]
    if not new:
        yield _sparing(_deletion(start, start + len(old), plain, original), old, original)
        return
    for (first, end), words in changes(old, new):
        gone = [at for at in origins[first:end] if at != ADDED]
        escapes = (at - 1 for at in gone if original[at - 1 : at] == "\\" and at - 1 not in origins)
        gone = sorted([*gone, *escapes])
        after = [at + 1 for at in origins[:first] if at != ADDED][-1:]
        if places := gone or after or [at for at in origins if at != ADDED]:
            yield Edit(places[0], places[0], new[slice(*words)])
        yield from (Edit(at, at + 1) for at in gone)


def _deletion(start: int, end: int, plain: Traced, original: str) -> Edit:
    """A sentence goes with its citations, and a line that had nothing else goes whole."""
    own = [at for at in plain.origins[start:end] if at != ADDED]
    first = own[0] - (original[own[0] - 1 : own[0]] == "[")
    rest = plain.text[end:].partition("\n")[0]
    following = plain.origins[end + len(rest) - len(rest.lstrip())] if rest.strip() else ADDED
    if following != ADDED:
        return Edit(first, following - (original[following - 1] == "["))
    line_end = re.compile(r"\r?\n|\Z").search(original, own[-1])
    assert line_end
    line_start = original.rfind("\n", 0, first) + 1
    if not any(map(str.isalpha, original[line_start:first])):
        return Edit(line_start, line_end.end())
    return Edit(len(original[:first].rstrip(" ")), line_end.start())


def _sparing(deletion: Edit, sentence: str, original: str) -> Edit:
    """The deletion, less a picture or a comment, and less its half of a pair of emphasis marks."""
    gone, kept = original[deletion.start : deletion.end], "**" if sentence.count("**") % 2 else ""
    if unchecked := " ".join(_UNCHECKED.findall(gone)):
        kept += (" " if gone[0] == " " else "") + unchecked + gone[len(gone.rstrip()) :]
    return deletion._replace(new=kept)


def _visible(link: re.Match[str]) -> str:
    """A link whose words have all gone is given one."""
    if link["words"]:
        return link[0]
    before, after = link.string[link.start() - 1 : link.start()], link.string[link.end() :][:1]
    return f"{' ' if before.strip() else ''}([source]{link[0][2:]}){' ' if after.isalnum() else ''}"
