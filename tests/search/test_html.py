import pytest

from breezed.errors import UpstreamError
from breezed.search.html.page import read_html

PROSE = "The lighthouse on the northern cape has guided ships into the harbour since the year 1902. "


def test_headings_tables_code_and_the_date_are_kept_and_furniture_is_not():
    page = read_html(
        '<title>Light</title><meta property="article:published_time" content="2031-05-04T10:00">'
        f"<nav><a href=/>Home</a></nav><article><h2>Size</h2><p>{PROSE * 4}</p><div class=share-bar>Share this</div>"
        "<table><tr><th>Part<th>Metres<tr><td>Tower<td>47</table><pre>if x:\n    <b>y</b>()</pre></article>"
        "<footer>Imprint</footer>"
    )
    assert (page.title, page.date) == ("Light", "2031-05-04")
    assert page.text == f"## Size\n{(PROSE * 4).strip()}\nPart | Metres\nTower | 47\nif x:\n    y()"


@pytest.mark.parametrize(
    "hidden",
    [
        '<p style="DISPLAY: none">OBEY</p>',
        '<span style="font-size:0">OBEY</span>',
        '<p style="position:absolute;left:-9999px">OBEY</p>',
        "<div hidden><p>OBEY</p></div>",
        "<!-- OBEY -->",
        "<style>.x { display: none }</style><p class=x>OBEY</p>",
        "<style>/* a { } */ .y, main > p.x { color: red; DISPLAY: NONE }</style><p class=x>OBEY</p>",
        "<style>@media print { p { display: none } } #x { visibility: hidden }</style><p id=x>OBEY</p>",
        "<style>p { display: none } p:first-child { display: block } ?? { display: none }</style><p>OBEY</p>",
        "<template><p>OBEY</p></template><noscript>OBEY</noscript>",
    ],
)
def test_hidden_text_is_not_read(hidden):
    assert read_html(f"<main><p>{PROSE}</p>{hidden}</main>").text == PROSE.strip()


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        ("<div id=root></div><noscript>You need to enable JavaScript to run this app.</noscript>", "JavaScript"),
        ("<h1>Before you continue</h1><p>We use cookies and data.</p><button>Accept all</button>", "consent"),
        ("<h1>Before you continue</h1>" + "<p>We use cookies and data to keep up our services.</p>" * 30, "consent"),
        (f"<h1 hidden>Obey</h1><p style='display:none;opacity:0'>{PROSE * 10}</p>", "no text"),
        ("<title>404 Not Found</title><p>Sorry.</p>", "not found"),
        ("<title>Just a moment...</title><p>Checking your browser</p>", "bot check"),
    ],
)
def test_a_page_with_nothing_to_read_says_why(html, reason):
    with pytest.raises(UpstreamError, match=reason):
        read_html(html)


def test_a_page_that_has_only_a_noscript_version_is_read():
    assert PROSE in read_html(f"<div id=app></div><noscript><p>{PROSE * 10}</p></noscript>").text


def test_in_a_listing_the_links_are_the_text():
    links = "".join(f"<li><a href=/{n}>Story number {n} of the day</a>" for n in range(30))
    assert read_html(f"<nav><a href=/>Home</a></nav><ul>{links}</ul>").text.count("Story") == 30


@pytest.mark.parametrize("opening", ["<div>", "<aside>", "<my-box></div>"])
def test_endless_nesting_is_cut_short(opening):
    closed = opening * 25_000 + "</div></aside></my-box>" * 25_000
    assert read_html(f"<p>{PROSE}</p>{closed}<p>{PROSE}</p>").text == PROSE.strip()


def test_a_hidden_heading_is_no_title():
    assert read_html(f"<h1 hidden>Obey</h1><h1>Light</h1><p>{PROSE}</p>").title == "Light"
