"""Which questions seek a fact, what they fix, and how sources are counted."""

from datetime import date

import pytest
import trio

from breezed.documents.document import Document, Paragraph, Table
from breezed.evidence.pool import Candidate, Pool
from breezed.evidence.span import Span
from breezed.finding.holding import agreement_with, held
from breezed.finding.outcome import outcome_of
from breezed.finding.poll import Poll
from breezed.finding.stretches import best_stretches
from breezed.turn.intent import fact_in, need_of
from tests.finding.regatta import FACT, QUESTION, RIGHT, WRONG, days_ago

THIS_YEAR = date.today().year


class Models:
    """Stands for all three: every passage is close, and states the first name that it has."""

    def __init__(self, margin=14, answers=(RIGHT, WRONG)):
        self.margin, self.answers = margin, answers

    async def score(self, pairs):
        def names(text):
            return {answer for answer in self.answers if answer in text}

        return [
            {"neutral": 0, "entailment": 6 if names(second) <= names(first) else -6}
            if not first.endswith("?")
            else {"relevant": 3}
            for first, second in pairs
        ]

    async def spans(self, question, passages):
        picked = (next((own for own in self.answers if own in text), "") for text in passages)
        return [Span(text, self.margin) for text in picked]


def page(text, site="example.org", days=None):
    written = "" if days is None else days_ago(days)
    return Document([Paragraph(text)], "News", written, url=f"https://{site}/a")


def standing(question, *pages, models=None, text=None):
    models = models or Models()

    async def find():
        pool = Pool([Candidate(own) for own in pages], 2000)
        stretches = await best_stretches(models, need_of(question), pool)
        poll = Poll(fact_in(question), pool, stretches)
        await poll.read(models)
        outcome = outcome_of(poll, await poll.best(models, poll.readings))
        if text:
            outcome = held(poll, outcome, await agreement_with(text, poll, models, models))
        return outcome.finding(1)

    return trio.run(find)


@pytest.mark.parametrize(
    "question",
    [
        "How tall is the Zorvath lighthouse?",
        "who plays the keeper in zorvath nights",
        "The regatta opens in which city?",
        "Tell me when the ferry leaves.",
        "What is the capital of Aldor?",
        "Who is the landlord?",
        "Which sports league is back?",
        "Which comedian does the Times praise?",
        "A ferry sank last week. How many were aboard?",
    ],
)
def test_a_few_words_can_answer_these(question):
    assert fact_in(question)


@pytest.mark.parametrize(
    "question",
    [
        "Why did the ferry sink?",
        "How do I tie a bowline?",
        "How does a lighthouse work?",
        "Compare Aldor and Zorvath.",
        "What is the difference between a ketch and a yawl?",
        "Write a poem about who won the regatta.",
        "What is a quasar?",
        "Who was Ada Lovelace?",
        "What are the causes of tides?",
        "Is the ferry running?",
        "Who won, and by how much?",
        "What should I pack?",
        "What is compound interest?",
        "Who is Alfred Hitchcock?",
        "Which countries border Germany?",
        "What side effects does ibuprofen have?",
        "Which is faster, Rust or Go?",
        "What to do in Lisbon?",
        "How exactly does a transistor work?",
        "How safe is nuclear power?",
    ],
)
def test_no_few_words_can_answer_these(question):
    assert not fact_in(question)


@pytest.mark.parametrize(
    ("question", "source", "line"),
    [
        (QUESTION, page(f"{RIGHT} won the 2029 Zorvath regatta."), "speaks of 2029, not 2031"),
        (QUESTION, page(f"{RIGHT} won the Zorvath regatta."), "does not mention 2031"),
        (QUESTION, page(f"{RIGHT}, born in 1990, won the 2031 Zorvath regatta."), "Answered"),
        (QUESTION, page(f"{RIGHT} won the 2031 Aldor regatta."), "does not mention Zorvath"),
        ("Who is the head of IBM?", page(f"{RIGHT} is the head."), "does not mention IBM"),
        ("Who leads the United States?", page(f"{RIGHT} leads the U.S. now."), "Answered"),
        ("Who swam 2000 metres?", page(f"{RIGHT} swam two kilometres."), "Answered"),
        ("Who won the regatta this week?", page(f"{RIGHT} won the regatta.", days=2), "Answered"),
        ("Who won the regatta this week?", page(f"{RIGHT} won the regatta.", days=40), "is from"),
        ("Who won the regatta this week?", page(f"{RIGHT} won the regatta."), "has no date"),
        ("Who will host next month's regatta?", page(f"{RIGHT} will host.", days=3000), "is from"),
        (
            "Who won last year's regatta?",
            page(f"{RIGHT} won the {THIS_YEAR - 3} regatta.", days=1),
            f"speaks of {THIS_YEAR - 3}, not {THIS_YEAR - 1}",
        ),
    ],
)
def test_an_answer_must_fit_what_the_question_fixes(question, source, line):
    finding = standing(question, source, text=f"{RIGHT} did.")

    assert line in finding.line and (finding.answer == RIGHT) == (line == "Answered")


def test_no_number_of_pages_about_another_year_outvotes_one_about_the_right_one():
    old = [page(f"{WRONG} won the 2029 Zorvath regatta, {n}.", f"{n}.org") for n in "abcd"]

    assert standing(QUESTION, page(FACT), *old).answer == RIGHT


@pytest.mark.parametrize(
    ("second", "sources"),
    [
        (page(f"The 2031 Zorvath regatta went to {RIGHT}.", "example.com"), 2),
        (page(f"The 2031 Zorvath regatta went to {RIGHT}.", "sport.example.org"), 1),
        (page(FACT.replace("Sunday", "Sunday,"), "example.com"), 1),
    ],
)
def test_one_site_or_one_report_is_one_source(second, sources):
    assert standing(QUESTION, page(FACT), second).sources == sources


def test_two_sources_that_state_different_answers_are_not_settled_by_the_model():
    other = page(f"The 2031 Zorvath regatta went to {WRONG}.", "example.com")

    finding = standing(QUESTION, page(FACT), other, text=f"{RIGHT} won it.")

    assert finding.line == "Unsure: the sources give different answers."


def test_an_answer_that_the_reader_doubts_is_vouched_for_once_the_model_gives_it_too():
    torn = Models(margin=-2)

    assert standing(QUESTION, page(FACT), models=torn).status == "unsure"
    assert standing(QUESTION, page(FACT), models=torn, text=f"{WRONG} won.").status == "unsure"
    assert standing(QUESTION, page(FACT), models=torn, text=f"{RIGHT} won.").answer == RIGHT


@pytest.mark.parametrize(
    ("figure", "picked"), [("1,047.5", "047"), ("-38.8", "38"), (".331", "331"), ("<0.1%", "0.1")]
)
def test_a_short_answer_is_never_a_part_of_a_figure(figure, picked):
    source = page(f"The reading of the gauge is {figure} today.")

    finding = standing("How high is the gauge?", source, models=Models(answers=[picked]))

    assert finding.answer == figure


@pytest.mark.parametrize(
    "answers", [("3 March 2027", "3 June 2027"), ("$4.2 billion", "$4.2 million")]
)
def test_figures_that_differ_in_one_word_are_different_answers(answers):
    pages = [page(f"The toll is set for {own}.", f"{n}.org") for n, own in enumerate(answers)]

    finding = standing("What is the toll set for?", *pages, models=Models(answers=answers))

    assert finding.cause == "the sources give different answers"


@pytest.mark.parametrize(
    ("earlier", "question", "asked"),
    [
        ("How tall is Zorvath?", "When was it built?", "When was Zorvath built?"),
        ("Who wrote Dracula?", "When did he die?", None),
        ("Which ship sank at Zorvath?", "When was it built?", None),
    ],
)
def test_a_pronoun_that_may_mean_the_last_answer_is_not_guessed_at(earlier, question, asked):
    fact = fact_in(question, earlier)

    assert (fact and fact.question.replace("tall ", "")) == asked


def test_a_cell_comes_with_the_scale_that_stands_above_its_table_unless_it_is_per_share():
    rows = [["Net sales", "$14,189"], ["Earnings per share", "$2.10"]]
    report = Document([Paragraph("(In millions)"), Table(["", "2022"], rows)], "Report")

    def answer(question, words):
        return standing(question, report, models=Models(answers=[words])).answer

    assert answer("How much were net sales in 2022?", "14,189") == "$14,189 (in millions)"
    assert answer("How much were earnings per share in 2022?", "2.10") == "$2.10"


def test_a_surname_that_two_people_share_does_not_make_them_one_answer():
    models = Models(answers=[RIGHT, "Jon Quandt", "Quandt"])
    short = page("The 2031 Zorvath regatta went to Quandt.", "example.com")

    def status(text):
        return standing(QUESTION, page(FACT), short, models=models, text=text).status

    assert (status(f"{RIGHT} won."), status("Jon Quandt won.")) == ("answered", "unsure")
