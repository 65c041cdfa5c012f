"""Sites, dates and intervals, as people type them."""

from datetime import date, timedelta

import pytest

from breezed.config.scope import tidy
from breezed.errors import Invalid
from breezed.text import intervals
from breezed.web.bounds import Bounds, operators_in
from breezed_protocol.scope import Scope


@pytest.mark.parametrize(
    "typed",
    [
        "https://www.example.org/page?a=1",
        "http://example.org/@someone",
        " Example.ORG. ",
        "www.example.org/",
        "*.example.org",
        "site:example.org",
        "example.org:8443",
        "“example.org”",
        "\ufeffexample.org\u200b",
        "ｅｘａｍｐｌｅ．ｏｒｇ",
        "example.org, example.org\r\n",
    ],
)
def test_a_site_is_understood_in_any_of_its_forms(typed):
    assert tidy(Scope(only=(typed,))).only == ("example.org",)


@pytest.mark.parametrize(
    "typed", ["wikipedia", "the bbc", "me@example.org", "exa$mple.org", "https://", "a..org", "[x"]
)
def test_what_is_no_site_is_refused_with_an_example(typed):
    with pytest.raises(Invalid, match=r"example\.org, or"):
        tidy(Scope(never=(typed,)))


@pytest.mark.parametrize(
    "typed",
    ["2026-03-05", "2026/3/5", "5.3.2026", "5 March 2026", "Mar 5th, 2026", "2026–03–05T10:00:00Z"],
)
def test_a_date_is_understood_in_any_form_that_is_clear(typed):
    assert tidy(Scope(after=typed, before=typed)) == Scope(after="2026-03-05", before="2026-03-05")


@pytest.mark.parametrize("typed", ["03/05/2026", "2026-02-30", "soon", "0001"])
def test_a_date_that_is_not_clear_is_refused_with_an_example(typed):
    with pytest.raises(Invalid, match="2026-03-31"):
        tidy(Scope(before=typed))


def test_a_year_or_a_span_is_a_date_too_and_a_range_must_have_a_day():
    assert tidy(Scope(after="2024", before="2026")) == Scope(
        after="2024-01-01", before="2025-12-31"
    )
    recent = Bounds().within(tidy(Scope(after="2 weeks")))
    assert recent.after == str(date.today() - timedelta(14))
    with pytest.raises(Invalid, match="Swap"):
        tidy(Scope(after="2026-02-01", before="2026-01-01"))


@pytest.mark.parametrize(
    ("site", "url", "is_covered"),
    [
        ("example.org", "https://news.EXAMPLE.org./a", True),
        ("example.org", "https://notexample.org/", False),
        ("example.org", "https://example.org.evil.test/example.org", False),
        (".gov", "https://www.nasa.gov/", True),
        ("münchen.de", "https://xn--mnchen-3ya.de/", True),
        ("xn--strae-oqa.de", "https://straße.de/", True),
    ],
)
def test_a_site_covers_its_subdomains_and_nothing_else(site, url, is_covered):
    assert Bounds().within(tidy(Scope(only=(site,)))).admits_site(url) == is_covered
    assert Bounds().within(tidy(Scope(never=(site,)))).admits_site(url) != is_covered


def test_no_scope_widens_another():
    always = Bounds().within(Scope(only=("bbc.co.uk", "a.org"), never=("b.a.org",)))
    assert always.within(Scope(only=("news.bbc.co.uk", "c.org"))).only == ("news.bbc.co.uk",)
    assert always.within(Scope(only=("b.a.org",))).clash


def test_operators_leave_the_question_and_one_that_is_unclear_is_told():
    found = operators_in("Toll now (site:a.org OR site:gov) -site:www.b.org/x after:2026?")
    assert found == ("Toll now?", Scope(("a.org", ".gov"), ("b.org",), "2026-01-01"), ())
    unclear = operators_in("toll site:reddit on this website:here")
    assert unclear.scope == Scope() and "example.org" in "".join(unclear.problems)


@pytest.mark.parametrize(
    "typed",
    ["site: a.org toll", '"site:a.org" toll', "toll?site:a.org", "toll " * 300 + "site:a.org"],
)
def test_an_operator_is_understood_however_it_is_typed(typed):
    assert operators_in(typed).scope == Scope(only=("a.org",))
    for minus in ("–", "NOT "):
        assert operators_in(typed.replace("site", f"{minus}site")).scope == Scope(never=("a.org",))


def test_words_that_only_look_like_an_operator_are_none():
    for text in (
        "The building site: Varnholt. Before: mud.",
        f"{'a ' * 400}site:a.org {'b ' * 400}",
    ):
        assert operators_in(text) == (text, Scope(), ())


def test_a_tidy_scope_stays_as_it_is():
    once = tidy(Scope(("[2001:db8::1]", "*.gov", "münchen.de"), ("10.0.0.1:80",), "1y", "2031"))
    assert tidy(once) == once


@pytest.mark.parametrize("typed", ["1d", "24H", " 1 day ", "daily", "every day", "1440 minutes"])
def test_an_interval_is_understood_in_any_of_its_forms(typed):
    assert intervals.written(intervals.seconds_of(typed)) == "1d"


@pytest.mark.parametrize("typed", ["", "6", "59m", "-1d", "often", "9999w", "1d2h"])
def test_any_other_interval_is_refused_with_an_example(typed):
    with pytest.raises(Invalid, match="6h, 1d or 1w"):
        intervals.seconds_of(typed)


@pytest.mark.parametrize(
    ("typed", "split"),
    [
        ("every 6h Is it open?", ("6h", "Is it open?")),
        ("--every 2w Is it open?", ("2w", "Is it open?")),
        ("Is it open? Every week", ("week", "Is it open?")),
        ("every country that bans it", (None, "every country that bans it")),
        ("3d printer prices", (None, "3d printer prices")),
        ("What is the toll every 6h", ("6h", "What is the toll")),
        ("How many cross it every day", (None, "How many cross it every day")),
    ],
)
def test_an_interval_is_told_from_the_words_of_a_question(typed, split):
    assert intervals.split_off(typed) == split
