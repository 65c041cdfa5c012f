"""All that can be found out about a claim without a model, and the verdict if none is there."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from breezed.checking import omissions, wording
from breezed.checking.figures import places, verdicts
from breezed.checking.figures.labels import NAMED
from breezed.checking.figures.seat import Seat
from breezed.checking.judgement import Judgement
from breezed.checking.reading import Reading, Sentence
from breezed.checking.statement import Statement
from breezed.patterns import regex
from breezed.text.amounts import Amount
from breezed.text.facts import Facts
from breezed.text.language import ENGLISH, UNKNOWN, is_plainly_english, is_plainly_foreign
from breezed.text.words import content_stems, words
from breezed_protocol.parts import Difference

CLEAR_SHARE = 0.9
DISPUTED_SHARE = 0.6  # The figure that differs is itself missing from the share.
SPELLED_OUT = 20  # Up to here, a figure is often a word, and only English ones are known.
NO_MODEL = "only a model can judge this language, and none is ready"
REWORDED = "only a model can tell whether its other words mean the same, and none is ready"
NO_SCALE = "the table does not say whether its figures are thousands or millions"
_SIGNS = regex(r"[<>≤≥≠=+?？]")


class Case(msgspec.Struct, frozen=True):
    """A claim beside its sources."""

    said: Statement
    readings: Sequence[Reading]
    match: wording.Match
    seats: list[Seat]
    languages: tuple[str, str]  # The claim's and the source's.
    verdict: Judgement  # Without a model.
    is_settled: bool = False  # No model could change it.
    named: Seat | None = None  # The cell that it seems to name, which has another figure.

    @property
    def is_english(self) -> bool:
        return self.languages == (ENGLISH, ENGLISH)

    @property
    def is_translated(self) -> bool:
        return self.languages[0] != self.languages[1]

    @property
    def is_plainly_foreign(self) -> bool:
        texts = [self.said.facts.text, *(reading.sample for reading in self.readings)]
        return not self.is_english and any(map(is_plainly_foreign, texts))

    @property
    def is_from_cells(self) -> bool:
        """Whether its figures stand in a table."""
        return any(seat.is_cell for seat in self.seats)

    @property
    def unexplained(self) -> frozenset[str]:
        """Its words that none of its figures' places has."""
        return frozenset.intersection(*(seat.unexplained for seat in self.seats))

    @property
    def is_all_in_its_cells(self) -> bool:
        """Whether it names no other year than its cells have, and no other row of their table."""
        cells = [seat for seat in self.seats if seat.is_cell]
        stray, row = self.unexplained, cells[0].sentence
        others = (own for own in row.reading.holding(stray) if own.grid and own.grid is row.grid)
        is_elsewhere = any(
            own.grid and own.grid.row_label(own.line).words & stray for own in others
        )
        is_undated = any(seat.is_for_another_time for seat in cells)
        return not (self.match.has_absent_name or is_elsewhere or is_undated)

    @property
    def is_on_its_subject(self) -> bool:
        """If it is not, what the model takes for a contradiction is only a change of subject."""
        if self.is_from_cells:
            cells = (seat for seat in self.seats if seat.is_cell)
            return all(
                seat.cover >= NAMED and not (seat.rivals or seat.is_a_guess) for seat in cells
            )
        return self.is_translated or self.match.share >= wording.SAME_SUBJECT_SHARE

    @property
    def has_one_other_figure(self) -> bool:
        """Whether the source says all that the claim does, but for one figure that it lacks."""
        match, verdict = self.match, self.verdict
        if (
            verdict.reason != "contradicted"
            or match.has_absent_name
            or len(match.absent_figures) != 1
        ):
            return False
        is_for_another_year = match.absent_figures[0].is_year and len(self.said.facts.amounts) > 1
        is_a_figure = bool(verdict.cells or (match.conflict and match.conflict.amount))
        return is_a_figure and not is_for_another_year and match.share >= DISPUTED_SHARE

    def decided(self, verdict: Judgement, *, is_settled: bool = False) -> "Case":
        return replace(self, verdict=verdict, is_settled=is_settled)


def examine(said: Statement, readings: Sequence[Reading]) -> Case:
    """Against these sources taken together."""
    sentences = [sentence for reading in readings for sentence in reading.near(said.alone)]
    seats, homeless = places.seats(said, sentences)
    in_cells = [seat.figure.amount for seat in seats if seat.is_cell]
    match = wording.compare(said.facts, readings, in_cells, said.context)
    found = Judgement(said.alone.text, None, "wording", match.quoted, match.share)
    case = Case(said, readings, match, seats, _languages(said, match, readings), found)
    if (said.is_row or said.alone is said.facts) and (own := _own_sentence(said, match.quoted)):
        return case.decided(replace(found, quoted=[own]), is_settled=True)
    if wrong := verdicts.plainly_wrong(found, seats):
        return case.decided(wrong, is_settled=True)
    absent = [own for own in homeless if _is_absent(own.amount, case)]
    for figure in absent:
        if seat := places.named_cell(figure, sentences):
            return _from_a_named_cell(case, seat)
    if case.is_from_cells:
        return _from_cells(case, bool(absent or _absent_figures(case)))
    return _from_prose(case)


def _languages(
    said: Statement, match: wording.Match, readings: Sequence[Reading]
) -> tuple[str, str]:
    nearest = [sentence.facts.language for sentence in match.quoted]
    is_near = nearest and match.share >= wording.SAME_SUBJECT_SHARE
    theirs, own = nearest[0] if is_near else readings[0].language, said.facts.language
    # A few words are easily taken for the wrong language. Those of the source are in its language.
    plain = set(said.facts.stems) - said.facts.names
    shared = plain.intersection(set[str]().union(*(reading.stems for reading in readings)))
    is_mistaken = 2 * len(shared) > len(plain)
    if own == theirs == ENGLISH and not _shows_english(said, readings):
        letters = "".join(filter(str.isalpha, said.facts.text))
        return (ENGLISH, ENGLISH) if letters.isascii() else (UNKNOWN, UNKNOWN)
    if theirs == ENGLISH and is_plainly_foreign(said.facts.text):
        return own, theirs
    return theirs if is_mistaken else own, theirs


def _shows_english(said: Statement, readings: Sequence[Reading]) -> bool:
    """A text that shows no language at all passes for English, and may be in any."""
    texts = [said.facts.text, said.question, *(reading.sample for reading in readings)]
    return any(map(is_plainly_english, texts))


def _own_sentence(said: Statement, quoted: list[Sentence]) -> Sentence | None:
    """The source's sentence that the claim repeats, but for its capitals and punctuation."""

    def form(text: Facts) -> tuple[object, ...]:
        figures = [(own.value, own.unit, own.has_minus) for own in text.amounts]
        return words(text.text), figures, _SIGNS.findall(text.text)

    return next((own for own in quoted if form(own.facts) == form(said.alone)), None)


def _is_absent(amount: Amount, case: Case) -> bool:
    if case.said.is_row:
        stated = (own for sentence in case.match.quoted for own in sentence.facts.amounts)
        return not any(map(amount.matches, stated))
    return any(own.value == amount.value for own in _absent_figures(case))


def _absent_figures(case: Case) -> list[Amount]:
    """Those that no model may overlook. In another language, "over 30,000" or "five" is unread."""
    absent = case.match.absent_figures
    if case.is_english:
        return absent
    given = [own.value for sentence in case.match.quoted for own in sentence.facts.quantities]
    return [
        amount
        for amount in absent
        if not amount.is_quantity
        or not (_may_be_a_word(amount) or (amount.is_round and any(map(amount.is_near, given))))
    ]


def _may_be_a_word(amount: Amount) -> bool:
    return amount.value <= SPELLED_OUT and amount.value == int(amount.value)


def _from_a_named_cell(case: Case, seat: Seat) -> Case:
    """Words that the cell's place lacks, as in "sales in Europe", may make it another figure."""
    written = seat.derived.written if seat.derived else ""
    verdict = verdicts.contradicted(case.verdict, seat, seat.home, written)
    other_words = seat.unexplained
    if other_words & case.said.facts.names - set(seat.sentence.reading.heading.stems):
        verdict = replace(verdict, reason="not-stated", differs=None)
    return replace(case, verdict=verdict, is_settled=not other_words, named=seat)


def _from_cells(case: Case, lacks_a_figure: bool) -> Case:
    found, seats = verdicts.in_their_cells(case.verdict, case.seats), case.seats
    if lacks_a_figure:
        return case.decided(replace(found, reason="not-stated"), is_settled=True)
    if any(seat.lacks_scale and not seat.sentence.reading.has_large_sums for seat in seats):
        return case.decided(replace(found, reason="unchecked", cause=NO_SCALE), is_settled=True)
    unchecked = replace(found, reason="unchecked", is_unsure=True)
    if beaten := next((seat for seat in seats if seat.is_beaten), None):
        return case.decided(
            replace(verdicts.contradicted(found, beaten, beaten.rivals[0]), is_unsure=True)
        )
    is_copied = case.said.is_row and all(seat.cover == 1 for seat in seats)
    if not (case.is_english or is_copied):
        return case.decided(replace(unchecked, cause=NO_MODEL))
    if omissions.added_cause(case.said, case.match.quoted):
        return case.decided(replace(found, reason="not-stated", is_unsure=True))
    is_dated_twice = verdicts.period(seats) and not case.said.is_row  # It may say "rose" or "fell".
    new_words = case.unexplained.difference(*(reading.stems for reading in case.readings))
    says_more = not case.is_all_in_its_cells or len(new_words) > 1
    if (
        says_more
        or is_dated_twice
        or case.said.facts.denied
        or not all(map(verdicts.is_plain, seats))
    ):
        return case.decided(replace(unchecked, cause=REWORDED))
    return case.decided(found)


def _from_prose(case: Case) -> Case:
    said, match, found = case.said, case.match, case.verdict
    conflict, absent = match.conflict, _absent_figures(case)
    if beaten := next((seat for seat in case.seats if seat.is_beaten), None):
        return case.decided(verdicts.contradicted(found, beaten, beaten.rivals[0]), is_settled=True)
    if conflict:
        differs = Difference(conflict.claim, conflict.source)
        found = replace(found, reason="contradicted", differs=differs, quoted=[conflict.sentence])
        is_loose = conflict.amount in match.absent_figures and conflict.amount not in absent
        if conflict.kind in ("figure", "date") and not is_loose:
            return case.decided(found, is_settled=not conflict.amount or match.is_restated)
    if absent:
        return case.decided(replace(case.verdict, reason="not-stated"), is_settled=True)
    if not conflict and (cause := omissions.dropped(said, match.quoted)):
        not_stated = replace(found, reason="not-stated", cause=cause, is_unsure=True)
        return case.decided(not_stated, is_settled=True)
    if case.is_english and conflict:
        return case.decided(found, is_settled=conflict.kind == "order")
    if not (case.is_english and _shows_english(said, case.readings)):
        # One small word may turn the sentence round, and wording cannot tell which words do.
        unchecked = replace(case.verdict, reason="unchecked", cause=NO_MODEL, is_unsure=True)
        return case.decided(unchecked)
    cause = omissions.added_cause(said, match.quoted)
    if cause or not (match.supported or match.follows):
        return case.decided(replace(found, reason="not-stated", cause=cause, is_unsure=True))
    known = content_stems(f"{said.question} {said.before}")
    if wording.has_replaced_a_word(said.facts, match, known):
        return case.decided(replace(found, reason="unchecked", cause=REWORDED, is_unsure=True))
    return case.decided(replace(found, is_unsure=match.cohesion < CLEAR_SHARE))
