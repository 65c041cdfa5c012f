"""The forms are those of answers that people have copied and published. The words are made up."""

import pytest

from breezed.checking.claims import claims
from breezed.checking.drafts.links import with_markers
from breezed.checking.drafts.numbering import Cited

A, B = "https://survey.example/x_(y)", "https://portnews.example/ferry_times"
ONE, TWO = "The tower is 47 m tall", "The ferry carries 212 people"
STYLES = {
    "ChatGPT": "{1}. ([Survey][1]) {2}. ([Port News - All the boats][2])\n\n"
    '[1]: {a} "T"\n[2]: {b} "F"',
    "ChatGPT, before the stop": "{1} ([Survey][1]). {2} ([Vox][2]).\n\n[1]: {a}\n[2]: {b}",
    "ChatGPT, selected": '{1}. ([survey.example]({a} "Tower")) {2}. [Vox+2Reuters+2]({b})',
    "ChatGPT's leftovers": "{1} ({a}). :contentReference[oaicite:1]{{index=1}} {2} ({b})."
    " \ue200cite\ue202turn0search1\ue201",
    "Claude": "{1}. [Wikipedia +2]({a}) {2}. [Port News]({b})",
    "Claude, with no stop": "{1}. [Survey]({a})\n\n- {2} [Port News]({b}).",
    "a title above its address": "{1} [1]. {2} [2].\n\n[1] Survey. The tower.\n{a}\n[2] Vox\n{b}",
    "a name and an address": "{1}. (Source: Coast Survey, {a}) {2} (Port News 2024, {b}).",
    "a name after a label": "{1}. Source: Coast Survey – {a}\n{2} [2]({b}).",
    "Perplexity's copy": "{1}[1]. {2}[2].\n\nCitations:\n[1] {a}\n[2] {b}\n\n---\n"
    "Answer from Perplexity: pplx.ai/share",
    "Perplexity's numbered links": "{1}.[1] {2}.[2]\n\n[1]({a})\n[2]({b})",
    "Perplexity's named links": "{1}. [en.survey]({a})\n\n{2}. [portnews]({b})",
    "Perplexity's export": '<img src="https://logo.example/l.png" style="height:64px"/>'
    "\n\n# Tall?\n\n"
    '{1}[^1_1]. {2}.[^1_2]\n<span style="display:none">[^1_1][^1_9]</span>\n\n'
    '<div style="text-align: center">⁂</div>\n\n[^1_1]: {a}\n\n[^1_2]: {b}',
    "Gemini's report": "{1}.1 {2}.2\n\n#### **Works cited**\n\n"
    "1. Tower \\- Survey, accessed May 5, 2025, [{a}]({a})  \n"
    "2. Ferries, accessed May 5, 2025, [https://portnews.example/ferry\\_times]({b})",
    "Gemini's leftovers": "[cite_start]{1} [cite: 3, 4] ({a}). [cite_start]{2} <{b}>.",
    "raised numbers": "{1}.¹ {2}².\n\n¹ Survey, {a}\n² {b}",
    "tags": '{1}.<sup>1</sup> {2} (<a href="{b}">Vox</a>).\n\nReferences\n1. Survey\n   {a}',
    "footnotes": "{1}.[^a] {2}.[^2]\n\n[^a]: See {a}.\n[^2]: Vox, [Ferries]({b}), p. 3",
    "a numbered list with no heading": "{1} [1]. {2} [2].\n\n1. Survey: {a}\n2. Ferries, {b}",
    "labels": "{1}. Source: {a}\n\n{2}. **Quelle:** [Vox]({b})",
    "labels in brackets": "{1} (Source: [Vox]({a})). {2} (see {b}).",
    "lines of their own": "{1}.\n{a}\n\n{2}.\nSource: {b}",
    "words as links": "The [tower]({a}) is 47 m tall. The ferry carries [212]({b}) people.",
    "sentences as links": "[{1}]({a}). [{2}.]({b})",
    "wrapped lines": "\ufeffThe tower is 47 m tall ([Survey]({a})). The\r\nferry carries 212 people"
    " ([Vox]({b})).\r\n",
    "two answers, each with a [1]": "{1}. ([A][1])\n\n[1]: {a}\n\n{2}. ([B][1])\n\n[1]: {b}",
}


def cited(text, given=()):
    draft, sources = with_markers(text, given)
    names = {n: own.url or own.title for n, own in [*enumerate(given, 1), *sources.items()]}
    return [(own.text, [names.get(n, n) for n in own.cites]) for own in claims(draft.text)]


@pytest.mark.parametrize("style", STYLES)
def test_every_style_of_citing_gives_each_sentence_its_own_link(style):
    text = STYLES[style].format(None, ONE, TWO, a=A, b=B)

    assert cited(text) == [(f"{ONE}.", [A]), (f"{TWO}.", [B])]


@pytest.mark.parametrize(
    "ending",
    [
        f"Sources:\n- {A}\n- [Ferries]({B})",
        f"**Fuentes**\n\n* Survey: {A}\n* Port News – {B}",
        f"Sources: {A},{B}",
        f"{A}\n{B}",
    ],
)
def test_a_list_of_sources_is_read_and_not_judged(ending):
    draft, sources = with_markers(f"{ONE}. {TWO}.\n\n{ending}")

    assert draft.text == f"{ONE}. {TWO}." and [own.url for own in sources.values()] == [A, B]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"It is old. [Vox]({A}) says so.", [("It is old.", []), ("Vox says so.", [A])]),
        (f"Brazil beat [Germany]({A}).", [("Brazil beat Germany.", [A])]),
        (f"It was built by [Survey]({A}).", [("It was built by Survey.", [A])]),
        (f"It is full ([260 people]({A})).", [("It is full (260 people).", [A])]),
        (f"Architect: [Ilse Quandt]({A})", [("Architect: Ilse Quandt", [A])]),
        (f"It met the U.S. [Navy]({A}) Band.", [("It met the U.S. Navy Band.", [A])]),
        (
            f"1. {ONE}, says {A}.\n2. `{B}` is code.",
            [(f"{ONE}, says.", [A]), (f"`{B}` is code.", [])],
        ),
        (f"A [tall][s] one [sic] in [x](a.md).\n\n[s]: {A}", [("A tall one [sic] in x.", [A])]),
        (f"It has 9 m² of glass.²\n\n² {A}", [("It has 9 m² of glass.", [A])]),
        (f"It is old [3].\n\n[1]: {A}", [("It is old.", [3])]),
        (f"It rose by [80%]({A}) in May.", [("It rose by 80% in May.", [A])]),
        (
            f"It costs [€40]({A}). It scored [47]({B}).",
            [("It costs €40.", [A]), ("It scored 47.", [B])],
        ),
        (f"Vox bought [Survey]({A}).", [("Vox bought Survey.", [A])]),
        (f"It runs [Node.js]({A}).", [("It runs Node.js.", [A])]),
        (f"It ([built by Hans Meier]({A})) leans.", [("It (built by Hans Meier) leans.", [A])]),
        (f"Old. [In 1950]({A}) Ilse left.", [("Old.", []), ("In 1950 Ilse left.", [A])]),
        (f"Old. [Vox]({A}) CEO Lind left.", [("Old.", []), ("Vox CEO Lind left.", [A])]),
        (f"Old. [Two people died]({A}).", [("Old.", []), ("Two people died.", [A])]),
        (f"很高。[路透社]({A})报道了。", [("很高。", []), ("路透社报道了。", [A])]),
        (f"- [The ferry carries 900 people]({A})", [("The ferry carries 900 people", [A])]),
        (f"Old.\n\nSources:\n{A}\n\n{TWO} ([Vox]({B})).", [("Old.", []), (f"{TWO}.", [B])]),
        (f"1. Old.\n   Sources:\n   - {A}\n2. Red.", [("Old.", []), ("Red.", [])]),
        ("## Sources\n\n- Kale has a lot of it.", [("Kale has a lot of it.", [])]),
        (f"Old.[^1] Red.[^2]\n\n[^1]: {A}\n[^2]: Ibid., p. 4.", [("Old.", [A]), ("Red.", [A])]),
        (
            f"Old. [Survey]({A}) NATO left, [Port News]({B}) and it fell. [Survey]({A})",
            [("Old.", [A]), ("NATO left, and it fell.", [B, A])],
        ),
        ('Type "https://" first.', [('Type "https://" first.', [])]),
        ("## Sources\n- Kale has 93 mg [1].", [("Kale has 93 mg.", [1])]),
        ("It is old [1].\n\nSources:\n1. Quandt, Towers", [("It is old.", ["Quandt, Towers"])]),
    ],
)
def test_what_only_looks_like_a_citation_stays_in_its_sentence(text, expected):
    assert cited(text) == expected


def test_a_number_means_a_given_source_only_where_the_text_does_not_define_it():
    given = [Cited("", "fares.pdf"), Cited("", "port-survey.pdf")]
    text = f"A [1]. B [2]. C [3].\n\nSources\n[1] {A}\n[3] The Port Survey, 1998"

    assert [urls for _, urls in cited(text, given)] == [
        [A],
        ["port-survey.pdf"],
        ["port-survey.pdf"],
    ]
