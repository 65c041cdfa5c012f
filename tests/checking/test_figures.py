"""Figures in their places, as far as that needs no model."""

import pytest

from breezed_protocol.parts import Source
from tests.checking.offline import check

REPORT = """\
The group sold more in the year (in millions of dollars):
| | 2022 | 2021 | 2020 |
|---|---|---|---|
| Net sales | $14,189 | $14,082 | $11,303 |
| Research and development | 1,047 | 995 | 1,154 |
| Total current assets | 6,120 | 5,870 | 5,410 |
| Total assets | 29,499 | 30,154 | 30,775 |
| Europe | 3,310 | 3,200 | 2,950 |
| Net income (loss) | 1,316 | 1,906 | (512) |
| Earnings per share | $1.54 | $1.28 | $0.54 |"""
# As a page has it whose header spans columns and lines.
SPANNED = """\
| Leases | | | | |
|---|---|---|---|---|
| | 2019 | | 2018 | |
| | Paid | Owed | Paid | Owed |
| | £000 | £000 | £000 | £000 |
| Land: | | | | |
| Short | 460 | 471 | 482 | 493 |
| Ships: | | | | |
| Short | 361 | 372 | 383 | 394 |"""
GERMAN = "| in Mio. € | 2023 | 2022 |\n|---|---|---|\n| Umsatz | 1.250,5 | 1.100,0 |"
LISTS = (
    "The strikes of 2008 and 2005 lasted 57 days and 28 days, respectively. Norway and Sweden paid"
    " €4 million and €9 million, respectively. Costs were $16.7 million in 2019, against $8.1"
    " million in 2018. Die Mieten lagen 2020 und 2021 bei 700 und 750 Euro."
)


def citation(source, claim, question=""):
    text = f"{claim[:-1]}[1] |" if claim.endswith("|") else f"{claim} [1]."
    (found,) = check(text, [Source(1, "Report", "", [source])], question=question).citations
    return found


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        (REPORT, "Net sales were $14,189 million in 2022"),
        (REPORT, "Net sales were $14.2 billion in 2022"),
        (REPORT, "R&D was $995 million in 2021"),
        (REPORT, "Total assets were about $29.5 billion in 2022"),
        (REPORT, "Earnings per share were $1.54 in 2022"),
        (REPORT, "Research and development was 7.4% of net sales in 2022"),
        (REPORT, "| | 2021 | 2020 |\n|---|---|---|\n| Net income | 1,906 | (512) |"),
        (REPORT, "| Year | Net sales |\n|---|---|\n| 2020 | $11.3 billion |"),
        (REPORT, "| | 2022 | Change |\n|---|---|---|\n| Net sales | 14,189 | +0.8% |"),
        (SPANNED, "For short leases of ships, £394,000 was owed in 2018"),
        (GERMAN, "| | 2023 |\n|---|---|\n| Umsatz | 1.250,5 |"),
        (
            "| | 2024 | 2023 |\n|-|-|-|\n| Rent | 1950 | 2010 |\n| Gas | 85 | 92 |",
            "Gas was 92 in 2023",
        ),
        (LISTS, "The 2005 strike lasted 28 days"),
        (LISTS, "Sweden paid €9 million"),
        (LISTS, "In 2018 costs were $8.1 million"),
    ],
)
def test_a_figure_in_its_own_place_is_supported(source, claim):
    assert citation(source, claim).verdict == "supported"


@pytest.mark.parametrize(
    ("source", "claim", "there"),
    [
        (REPORT, "Net sales were $14,082 million in 2022", "2022: $14,189 million"),
        (REPORT, "Net sales were $14,189 billion in 2022", "$14,189 million"),
        (REPORT, "Net sales were €14,189 million in 2022", "$14,189 million"),
        (REPORT, "Net sales were $14,189 in 2022", "$14,189 million"),
        (REPORT, "Net sales were $15,300 million in 2022", "$14,189 million"),
        (REPORT, "Total assets were $6,120 million in 2022", "Total assets: 29,499 million"),
        (REPORT, "Net sales rose by $900 million from 2021 to 2022", "107 million"),
        (REPORT, "Net sales went from $14,189 million in 2021 to $14,082 million in 2022", "2021"),
        (REPORT, "| | 2021 | 2020 |\n|---|---|---|\n| Net income | 1,906 | 512 |", "(512)"),
        (REPORT, "| | 2020 | 2021 |\n|---|---|---|\n| Net sales | 14,082 | 11,303 |", "11,303"),
        (REPORT, "| | 2022 | Change |\n|---|---|---|\n| Net sales | 14,189 | -0.8% |", "from"),
        (SPANNED, "For short leases of ships, £493,000 was owed in 2018", "394"),
        (SPANNED, "For short leases of ships, £383,000 was owed in 2018", "394"),
        (GERMAN, "Der Umsatz lag 2022 bei 1,25 Milliarden Euro", "1.100,0"),
        (LISTS, "The 2008 strike lasted 28 days", "57 days"),
        (LISTS, "Norway paid €9 million", "€4 million"),
        (LISTS, "Costs were $8.1 million in 2019", "$16.7 million"),
        (LISTS, "Die Mieten lagen 2020 bei 750 Euro", "700"),
    ],
)
def test_a_figure_from_another_place_is_contradicted_by_the_one_that_belongs(source, claim, there):
    found = citation(source, claim)
    assert found.reason == "contradicted" and there in found.differs.source


@pytest.mark.parametrize(
    "claim",
    [
        "Net income was $512 million in 2020",
        "The net loss was $1,316 million in 2022",
        "Net sales fell by $107 million in 2022",
        "Net sales were not $14,189 million in 2022",
        "Net sales in Europe were $14,189 million in 2022",
        "Net sales in Asia were $3,000 million in 2022",
        "Dividends were $1,047 million in 2022",
        "Net sales were $14,189 million in 2022 because of strong demand",
    ],
)
def test_what_only_a_model_could_tell_is_neither_vouched_for_nor_called_wrong(claim):
    assert citation(REPORT, claim).reason in ("unchecked", "not-stated")


def test_a_scale_that_the_source_nowhere_names_is_not_vouched_for():
    found = citation("| | 2024 |\n|---|---|\n| Rent | $950 |", "The rent was $950 million in 2024")
    assert found.reason == "unchecked" and "millions" in found.cause


def test_the_question_gives_the_year_and_the_subject_that_an_answer_leaves_out():
    question = "What were the net sales in 2022?"
    assert citation(REPORT, "Net sales were $14,082 million", question).reason == "contradicted"
    assert citation(REPORT, "They were $1,047 million", question).reason == "contradicted"
    assert citation(REPORT, "They were $14,189 million", question).verdict == "supported"


def test_the_citation_has_the_rows_around_the_cell_and_says_which_it_is():
    table = citation(REPORT, "Research and development was $995 million in 2021").table

    ((row, column),) = table.marked
    assert (table.header[column], table.rows[row][column]) == ("2021", "995")
    assert len(table.rows) == 3 and "in millions" in table.caption


def test_a_row_is_found_among_thousands():
    rows = "".join(f"\n| Shop{n} | {1000 + n}.5 | {7000 + n}.5 |" for n in range(3000))
    source = f"The shops of the chain.\n| Shop | Rent | Wages |\n|---|---|---|{rows}"
    assert citation(source, "The rent of Shop2500 is 3500.5").verdict == "supported"
    assert citation(source, "The rent of Shop2500 is 9500.5").reason == "contradicted"
