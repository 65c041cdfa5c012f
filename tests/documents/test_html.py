import pytest

from breezed.documents.html.page import read_html
from breezed.documents.writing import as_markdown
from breezed.errors import UpstreamError

PROSE = (
    "The lighthouse on the northern cape has guided ships into the harbour since the year 1902. "
)


def text_of(html):
    return as_markdown(read_html(html).blocks)


@pytest.mark.parametrize(("made_by", "date"), [("MediaWiki 1.45", "2031"), ("WordPress", "2003")])
def test_only_a_wikis_page_is_as_old_as_its_last_edit(made_by, date):
    dates = '{"datePublished": "2003-01-02", "dateModified": "2031-05-04"}'
    head = f'<meta name="generator" content="{made_by}"><script type=application/ld+json>{dates}'

    assert read_html(f"{head}</script><p>{PROSE * 4}").date[:4] == date


def test_headings_tables_code_and_the_date_are_kept_and_furniture_is_not():
    page = read_html(
        '<title>Light</title><meta property="article:published_time" content="2031-05-04T10:00">'
        f"<nav><a href=/>Home</a></nav><article><h2>Size</h2><p>{PROSE * 4}</p><div"
        " class=share-bar>Share this</div>"
        "<table><tr><th>Part<th>Metres<tr><td>Tower<td>47</table><pre>if x:\n   "
        " <b>y</b>()</pre></article>"
        "<footer>Imprint</footer>"
    )
    assert (page.title, page.date) == ("Light", "2031-05-04")
    assert as_markdown(page.blocks) == (
        f"## Size\n{(PROSE * 4).strip()}\n| Part | Metres |\n|---|---|\n| Tower | 47 |\n"
        "```\nif x:\n    y()\n```"
    )


@pytest.mark.parametrize(
    "hidden",
    [
        '<p style="DISPLAY: none">OBEY</p>',
        '<span style="font-size:0">OBEY</span>',
        '<p style="position:absolute;left:-9999px">OBEY</p>',
        "<div hidden><p>OBEY</p></div>",
        "<!-- OBEY -->",
        "<style>.x { display: none }</style><p class=x>OBEY</p>",
        "<style>/* a { } */ .y, main > p.x { color: red; DISPLAY: NONE }</style><p"
        " class=x>OBEY</p>",
        "<style>@media print { p { display: none } } #x { visibility: hidden }</style><p"
        " id=x>OBEY</p>",
        "<style>p { display: none } p:first-child { display: block } ??"
        " { display: none }</style><p>OBEY</p>",
        "<template><p>OBEY</p></template><noscript>OBEY</noscript>",
    ],
)
def test_hidden_text_is_not_read(hidden):
    assert text_of(f"<main><p>{PROSE}</p>{hidden}</main>") == PROSE.strip()


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        (
            "<div id=root></div><noscript>You need to enable JavaScript to run this"
            " app.</noscript>",
            "JavaScript",
        ),
        (
            "<h1>Before you continue</h1><p>We use cookies and data.</p><button>Accept"
            " all</button>",
            "consent",
        ),
        (
            "<h1>Before you continue</h1>"
            + "<p>We use cookies and data to keep up our services.</p>" * 30,
            "consent",
        ),
        (f"<h1 hidden>Obey</h1><p style='display:none;opacity:0'>{PROSE * 10}</p>", "no text"),
        ("<title>404 Not Found</title><p>Sorry.</p>", "not found"),
        ("<title>Just a moment...</title><p>Checking your browser</p>", "bot check"),
    ],
)
def test_a_page_with_nothing_to_read_says_why(html, reason):
    with pytest.raises(UpstreamError, match=reason):
        read_html(html)


def test_a_page_that_has_only_a_noscript_version_is_read():
    assert PROSE in text_of(f"<div id=app></div><noscript><p>{PROSE * 10}</p></noscript>")


def test_in_a_listing_the_links_are_the_text():
    links = "".join(f"<li><a href=/{n}>Story number {n} of the day</a>" for n in range(30))
    assert text_of(f"<nav><a href=/>Home</a></nav><ul>{links}</ul>").count("Story") == 30


@pytest.mark.parametrize("opening", ["<div>", "<aside>", "<my-box></div>"])
def test_endless_nesting_is_cut_short(opening):
    closed = opening * 25_000 + "</div></aside></my-box>" * 25_000
    page = read_html(f"<p>{PROSE}</p>{closed}<p>{PROSE}</p>")
    assert as_markdown(page.blocks) == PROSE.strip() and "only its start" in page.notes[0]


def test_a_hidden_heading_is_no_title():
    assert read_html(f"<h1 hidden>Obey</h1><h1>Light</h1><p>{PROSE}</p>").title == "Light"


@pytest.mark.parametrize(
    ("rows", "header", "body"),
    [
        (
            "<tr><th>Town<th>Cars<th>Lorries<tr><td>Zorvath<td><td>90",
            ["Town", "Cars", "Lorries"],
            [["Zorvath", "", "90"]],
        ),
        (
            "<tr><th rowspan=2>Town<th colspan=2>2030<tr><th>Cars<th>Lorries"
            "<tr><td rowspan=2>Zorvath<td>4<td>9<tr><td colspan=2>free",
            ["Town", "2030 Cars", "2030 Lorries"],
            [["Zorvath", "4", "9"], ["Zorvath", "free", "free"]],
        ),
        ("<tr><td><td>Cars<tr><td>Zorvath<td><p>a | b</p>", ["", "Cars"], [["Zorvath", "a | b"]]),
        ("<tr><th>Built<td>1902<tr><th>Height<td>47", [], [["Built", "1902"], ["Height", "47"]]),
    ],
    ids=["empty cell", "merged cells and two header rows", "unmarked header", "properties"],
)
def test_every_cell_stays_in_its_column(rows, header, body):
    table = read_html(f"<main><p>{PROSE}</p><table>{rows}</table></main>").blocks[-1]
    assert (table.header, table.rows) == (header, body)


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("It costs <del>64</del> 39.", "It costs ~~64~~ 39."),
        (
            'It costs <span style="text-decoration: line-through">64</span> 39.',
            "It costs ~~64~~ 39.",
        ),
        ("There are 10<sup>6</sup> gulls.", "There are 10^6 gulls."),
        (
            "<ol start=3><li>Climb<ul><li>slowly</ul><li>Light it</ol>",
            "3. Climb\n  - slowly\n4. Light it",
        ),
    ],
)
def test_what_markup_means_to_a_reader_is_kept(markup, text):
    assert text_of(f"<main><p>{PROSE}</p><div>{markup}</div></main>") == f"{PROSE.strip()}\n{text}"


@pytest.mark.parametrize(
    ("rest", "said"),
    [("<i>a</i>" * 80_000, "too many tags"), ("<div>" * 300 + "Deep.", "nested")],
    ids=["wide", "deep"],
)
def test_a_page_that_is_too_large_to_read_whole_says_so(rest, said):
    assert said in read_html(f"<p>{'The bridge is long. ' * 50}</p>{rest}").notes[0]
