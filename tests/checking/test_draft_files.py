"""A draft keeps its links and its footnotes, whatever it was saved as."""

import base64
import io
import zipfile

import pytest

from tests.checking.test_drafts import ONE, TWO, cited
from tests.documents.pdfs import at, pdf
from tests.world import Answer

A, B = "https://survey.example/tower", "https://portnews.example/ferry?a=1"
W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
R = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def word(body, footnote=""):
    def links(*rows):
        listed = (f'<Relationship Id="{key}" Type="{R}/{kind}" {to}/>' for key, kind, to in rows)
        space = "http://schemas.openxmlformats.org/package/2006/relationships"
        return f'<Relationships xmlns="{space}">{"".join(listed)}</Relationships>'

    space = "http://schemas.openxmlformats.org/package/2006/content-types"
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{space}"><Default Extension="xml" ContentType="a"/>'
        "</Types>",
        "_rels/.rels": links(("d", "officeDocument", 'Target="word/document.xml"')),
        "word/document.xml": f'<w:document {W} xmlns:r="{R}"><w:body><w:p>{body}</w:p></w:body>'
        "</w:document>",
        "word/_rels/document.xml.rels": links(
            ("x", "hyperlink", f'Target="{A}" TargetMode="External"'),
            ("f", "footnotes", 'Target="footnotes.xml"'),
        ),
        "word/footnotes.xml": f'<w:footnotes {W} xmlns:r="{R}"><w:footnote w:id="7"><w:p>{footnote}'
        "</w:p></w:footnote></w:footnotes>",
        "word/_rels/footnotes.xml.rels": links(
            ("x", "hyperlink", f'Target="{B}" TargetMode="External"')
        ),
    }
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return packed.getvalue()


def field(step):
    return f'<w:r><w:fldChar w:fldCharType="{step}"/></w:r>'


def link(box, url):
    return b"<< /Subtype /Link /Rect [%s] /A << /S /URI /URI (%s) >> >>" % (box, url.encode())


LINKED = (
    f'{run("The ")}<w:hyperlink r:id="x">{run("tow")}{run("er")}</w:hyperlink>{run(ONE[9:] + ". ")}'
)
NOTED = f'{run(TWO + ".")}<w:r><w:footnoteReference w:id="7"/></w:r>'
FIELD = (
    f'{field("begin")}<w:r><w:instrText> HYPERLINK "{B}" </w:instrText></w:r>{field("separate")}'
    f"{run('Port News')}{field('end')}"
)
FILES = {
    "footnote.docx": word(LINKED + NOTED, f'<w:hyperlink r:id="x">{run("Ferries")}</w:hyperlink>'),
    "typed footnote.docx": word(LINKED + NOTED, run(f"Port News, {B}.")),
    "field.docx": word(f"{LINKED}{run(TWO + '. ')}{FIELD}"),
    "links.pdf": pdf(
        at(40, 700, f"{ONE}. The ferry") + at(40, 688, "carries 212 people."),
        first_page=b"/Annots [%s %s %s]"
        % (link(b"60 697 85 709", A), link(b"168 697 192 709", B), link(b"40 685 70 697", B)),
    ),
    "footnotes.pdf": pdf(
        b"BT /F1 10 Tf 40 700 Td (%s.) Tj /F1 6 Tf 4 Ts (1) Tj /F1 10 Tf 0 Ts ( %s.) Tj"
        b" /F1 6 Tf 4 Ts (2) Tj 0 Ts ET "
        % (ONE.encode(), TWO.encode())
        + b"".join(at(40, y, n) + at(70, y, url) for y, n, url in ((90, "1", A), (78, "2", B)))
    ),
    "footnote.html": f'<p>The <a href="{A}"><b>tower</b></a> is 47 m tall. {TWO}.<sup class='
    f'"reference"><a id="r1" href="#n1">[1]</a></sup></p><ol><li id="n1"><a href="#r1">^</a>'
    f' <a href="{B}">Ferries</a>, 1998.</li></ol>'.encode(),
    "saved page.html": f'<nav><a href="{A}/home">Home</a></nav><article><p>{ONE} (<a href="{A}">'
    f'Survey</a>). {TWO}. <a href="{B}"><span>Port News</span><span>+1</span></a></p>'.encode(),
}


@pytest.mark.parametrize("name", FILES)
async def test_each_sentence_of_a_file_has_its_own_link(api, name):
    draft = await api.send("check/draft", name=name, data=base64.b64encode(FILES[name]).decode())

    assert cited(draft["text"]) == [(f"{ONE}.", [A]), (f"{TWO}.", [B])]


async def test_a_format_whose_links_are_lost_says_so_and_a_broken_file_is_refused(api):
    rtf = base64.b64encode(rb"{\rtf1 The tower is tall.}").decode()
    draft = await api.send("check/draft", name="a.rtf", data=rtf)
    broken = await api.http.post("/api/check/draft", json={"name": "a.docx", "data": "AAAA"})

    assert "save it as DOCX" in draft["notices"][0]
    assert broken.status_code == 400 and "a.docx" in broken.json()["message"]


async def test_an_article_is_checked_against_its_links_and_not_against_itself(api, world):
    tower = world.site("Survey", f"{ONE}.")
    body = f'<a href="{tower.removeprefix(world.url)}">The tower</a> is 74 m tall.'
    html = f'<nav><a href="/menu">Menu</a></nav><article><p>{body} It is <a href="">red</a>.</p>'

    reply = await api.send("check", text=world.site("", answer=Answer(html, kind="text/html")))

    assert [source["url"] for source in reply["sources"]] == [tower]
    assert reply["citations"][0]["suggestion"] == f"{ONE}." and len(reply["doubts"]) == 1
