import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from breezed.render import document
from breezed.render.markdown import render
from breezed_protocol import Message
from breezed_protocol.chat import RenderItem
from breezed_protocol.parts import NoInput, Quote, Source, SourcesOutput, SourcesPart, TextPart
from tests.checking.offline import check

SOURCES = [
    Source(1, "<i>One", "http://a.example/", ["It costs $4."]),
    Source(2, "Two", "http://b.example", ["(page 3) Or $12."]),
]


def tree(text, sources=SOURCES, **options):
    found = check(text, sources)
    return LexborHTMLParser(
        "".join(render(RenderItem(text, sources, found.citations, found.doubts, **options)).blocks)
    )


def test_prices_links_and_a_formula_are_told_apart():
    page = tree(r"It costs **$4** [1] or $12 [2], and \(x^2\) is the area.")
    assert [len(page.css(selector)) for selector in ("a.cite", "math", "strong")] == [2, 1, 1]
    assert "$4" in page.text() and "$12" in page.text()
    assert page.css("a.cite")[1].attributes["href"] == "http://b.example#page=3"


@pytest.mark.parametrize(
    ("text", "formulas"), [("$x_1$ and $2^n$", 2), ("$5-$10", 0), ("$5 or 6$", 0), ("$$a+b$$", 1)]
)
def test_a_dollar_sign_opens_only_a_real_formula(text, formulas):
    assert len(tree(text).css("math")) == formulas


def test_a_marker_in_code_stays_text_and_one_without_sources_does_too():
    assert not tree("`a[1]`\n\n```\nb[1]\n```\n\n    c[1]").css(".cite")
    assert tree("Tall [1].", []).text() == "Tall [1].\n"


@pytest.mark.parametrize(
    "block",
    ["1. ```py\n   {}\n   ```", "> ```\n> {}\n> ```", "````\n```\n{}\n````", "    {}", "``{}``"],
)
def test_code_keeps_its_brackets_wherever_it_stands_and_what_follows_is_checked(block):
    page = tree(block.format("x = [1, 2]") + "\n\nIt costs $9 [1].")
    assert (
        "x = [1, 2]" in page.css_first("code").text()
        and len(page.css(".cite")) == len(page.css(".contradicted")) == 1
    )


def test_a_sentence_never_shows_the_verdict_on_another():
    checked = "It costs $4 [1]."
    for rest, chips in (
        (" It is cheese [1].", ["supported", "unmarked"]),
        (" Pink &#11814;0&#11815;.", ["supported"]),
    ):
        page = LexborHTMLParser(
            render(RenderItem(checked + rest, SOURCES, check(checked, SOURCES).citations)).blocks[0]
        )
        assert [chip.attributes["class"].split()[1] for chip in page.css(".cite")] == chips


def test_a_bare_address_is_a_link_and_a_break_is_a_break():
    page = tree("See http://a.example/x_(y)?a=1&b=2.<br>(Or http://b.example) [1]")
    assert [a.attributes["href"] for a in page.css("a:not(.cite)")] == [
        "http://a.example/x_(y)?a=1&b=2",
        "http://b.example",
    ]
    assert page.css("br") and page.css(".cite")


@pytest.mark.parametrize("kind", ["bar", "line", "area", "pie"])
@given(st.lists(st.floats(-1e18, 1e18), min_size=1, max_size=9))
def test_any_values_make_a_chart_or_folded_json(kind, values):
    spec = {
        "type": "chart",
        "kind": kind,
        "labels": ["a"] * len(values),
        "series": [{"values": values}],
    }
    page = tree(f"```breeze-ui\n{json.dumps(spec)}\n```")
    assert bool(page.css("svg")) == (kind != "pie" or (min(values) >= 0 and any(values)))
    assert page.css("svg, details.invalid") and "nan" not in page.html


PIECES = [
    "<script>",
    '" onclick="x',
    "[a](",
    "javascript:x",
    "http://a.example/",
    ")",
    "![",
    "]",
    "[1]",
    "\\(",
    "\\)",
]
PIECES += [
    "\\href{javascript:x}{y}",
    "\\text{<b>}",
    "\n",
    "\n\n",
    "```",
    "|",
    "- ",
    "*",
    "&#x2e26;9&#x2e27;",
    "word ",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_no_text_becomes_script_a_handler_or_a_strange_link(text):
    for node in tree(text).css("body *"):
        assert node.tag not in ("script", "img", "b", "i")
        assert not any(name.startswith("on") or name == "style" for name in node.attributes)
        assert node.attributes.get("href", "http").startswith("http")


@given(
    st.lists(
        st.sampled_from(["word ", "\n", "\n\n", "- ", "1. ", "# ", "```\n", "> ", "[1]. "]),
        max_size=30,
    )
)
def test_rendering_only_the_unsettled_tail_gives_the_same_page(pieces):
    blocks, done, start, text = [], 0, 0, ""
    for piece in pieces:
        text += piece
        tail = render(RenderItem(text[start:], SOURCES, streaming=True))
        blocks[done:] = tail.blocks
        done += tail.settled_blocks
        start += sum(len(line) + 1 for line in text[start:].split("\n")[: tail.settled_lines])
    assert blocks == render(RenderItem(text, SOURCES, streaming=True)).blocks


def test_an_export_lists_its_sources_and_what_was_not_found():
    text = "It costs $9 [1]."
    found = SourcesPart("s", "output-available", NoInput(), check(text, SOURCES))
    messages = [Message("a", "assistant", [found, TextPart(text)], "")]
    page = LexborHTMLParser(document.as_html("<b>", messages))
    assert [link.text() for link in page.css("ul a")] == ["<i>One", "Two"] and not page.css("i, b")
    assert "Contradicted by the source: “\\$4”, not “\\$9”" in document.as_markdown("T", messages)


@pytest.mark.parametrize(
    "text", ["So:\n$$\na\n- b\n= c\n$$", "\\begin{aligned}\na &= b \\\\\nc &= d\n\\end{aligned}"]
)
def test_a_formula_on_its_own_lines_is_one_formula(text):
    page = tree(text, [])
    assert len(page.css("math")) == 1 and not page.css("li, h1") and "&" not in page.text()


def test_a_deep_list_and_an_index_are_kept_as_written():
    deep = "".join(f"{'  ' * n}- level {n}\n" for n in range(15))
    assert "level 14" in tree(f"{deep}\nThe end.", []).text()
    assert not tree("Use sys.argv[1] or items[0] in the interval [0, 1].").css(".cite")


def test_a_chart_has_every_name_plain_figures_and_a_gap():
    names = "Germany France Portugal Norway Denmark Austria Ireland Finland".split()
    values = [999_999, 334_914_895, 10_049, None, 10_001, 1, 2, 3]
    spec = {"type": "chart", "kind": "line", "labels": names, "series": [{"values": values}]}
    page = tree(f"```breeze-ui\n{json.dumps(spec)}\n```", [])
    assert set(names) <= {label.text() for label in page.css("text")}
    assert "334,914,895" in page.text() and "e+" not in page.html and len(page.css("polyline")) == 2


def test_a_line_chart_shows_its_change_with_whole_names_and_bars_start_at_zero():
    names = [f"The quarter that ended in {month}" for month in ("March", "June", "August")]

    def labels(kind):
        series = [{"values": [1_002_000, 1_004_000, 1_003_000]}]
        spec = {"type": "chart", "kind": kind, "labels": names, "series": series}
        return [own.text() for own in tree(f"```breeze-ui\n{json.dumps(spec)}\n```").css("text")]

    assert {"1.002M", "1.004M", names[0]} <= set(labels("line")) and "0" not in labels("line")
    assert "0" in labels("bar")


def test_a_markdown_export_runs_nothing_and_closes_its_code():
    text = "<script>1</script> ![x](http://a.example)\n```html\n<b>"
    stopped = Message("a", "assistant", [TextPart(text)], "", stop_reason="aborted")
    html = MarkdownIt().render(document.as_markdown("1. Intro", [stopped]))
    assert "<script" not in html and "<img" not in html and "&lt;b&gt;" in html
    assert "<em>This answer is unfinished.</em>" in html


@pytest.mark.parametrize(
    "text",
    [
        "Take items[1] or row[2] here.",
        "On the interval [1, 5] it is x = [1, 2].",
        "my_list[1].",
        "So 2*3*4 is 24.",
        "Call __init__ first.",
    ],
)
def test_notation_is_shown_as_it_was_written(text):
    assert render(RenderItem(text, SOURCES)).blocks == [f"<p>{text}</p>\n"]


@pytest.mark.parametrize("text", ["It has 40 items[1].", "It is 5 m[1] wide.", "In Paris[1] too."])
def test_a_marker_needs_no_space_before_it(text):
    assert tree(text).css_first(".cite")


@pytest.mark.parametrize(
    "text",
    ["$$<img src=x>$$", r"\(<b>\)", r"\\![x](http://a.example)", r"\<textarea>", "``<img src=x>`"],
)
def test_nothing_is_live_in_a_markdown_export(text):
    exported = document.as_markdown("T", [Message("m", "assistant", [TextPart(text)], 0)])

    assert not LexborHTMLParser(MarkdownIt().render(exported)).css("img, b, textarea")


def test_an_export_has_the_quote():
    found = SourcesOutput(SOURCES, [], quote=Quote(1, "It costs four."))
    parts = [SourcesPart("s", "output-available", NoInput(), found), TextPart("Four.")]

    for export in (document.as_markdown, document.as_html):
        assert "“It costs four.”" in export("T", [Message("m", "assistant", parts, 0)])
