import pytest

from breezed.text.facts import facts


@pytest.mark.parametrize(
    ("language", "text", "values"),
    [
        ("en", "1,200 and 1.200 and $4.5m and US$3bn", [1200, 1.2, 4.5e6, 3e9]),
        ("de", "1.200 und 1,200 und 14,2 Milliarden, 2 Billionen", [1200, 1.2, 14.2e9, 2e12]),
        ("de", "1'200.50 Franken und 3 Mio. Euro", [1200.5, 3e6]),
        ("fr", "1\u202f200\u202f000,5 habitants et 2,5 milliards", [1_200_000.5, 2.5e9]),
        ("es", "2 mil millones y 3 millones", [2e9, 3e6]),
        ("hi", "८.३ और 2 करोड़ और 1,20,000", [8.3, 2e7, 120_000]),
        ("ar", "٣٫٥ مليون", [3.5e6]),
        ("ja", "3万5000人と2億円", [35_000, 2e8]),
        ("en", "It fell to -12 degrees, then by 5-7 km", [-12, 5, 7]),
    ],
)
def test_a_figure_is_read_as_its_language_writes_it(language, text, values):
    assert [own.value for own in facts(text, language).quantities] == pytest.approx(values)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "on October 6, 1973"),
        ("en", "on the 6th of October 1973"),
        ("en", "on 10/6/1973"),
        ("en", "on 1973-10-06"),
        ("de", "am 6. Oktober 1973"),
        ("de", "am 6.10.1973"),
        ("fr", "le 06/10/1973"),
        ("es", "el 6 de octubre de 1973"),
        ("ru", "6 октября 1973 года"),
        ("ja", "1973年10月6日に"),
    ],
)
def test_a_date_is_the_same_in_every_language(language, text):
    said = facts(text, language)
    days = [own.value for own in said.amounts if own.is_day]
    assert (said.years, said.calendar, days, said.quantities) == ({1973}, {("month", 10)}, [6], [])


@pytest.mark.parametrize(
    ("claim", "source", "matches"),
    [
        (("en", "3.5%"), ("de", "3,5 Prozent"), True),
        (("en", "12%"), ("tr", "%12"), True),
        (("en", "2 weeks"), ("fr", "14 jours"), True),
        (("en", "14 hours"), ("fr", "14 jours"), False),
        (("en", "1.2"), ("de", "1.200"), False),
        (("de", "14,189 Millionen"), ("en", "14,189 million"), True),
        (("en", "1200"), ("es", "1.200"), True),
        (("en", "1200"), ("es", "1,200"), True),
        (("en", "$0.4 million"), ("en", "$426,000"), True),
        (("en", "about $5.9 billion"), ("en", "$5,564 million"), False),
        (("en", "about 6 billion"), ("en", "5,564 million"), True),
    ],
)
def test_two_figures_match_by_their_values_and_not_by_their_digits(claim, source, matches):
    (own,), (theirs,) = (facts(text, language).amounts for language, text in (claim, source))
    assert own.matches(theirs) == matches
