import gzip

import pytest
import trio

from breezed.config.file import Fetch
from breezed.documents.writing import as_markdown
from breezed.errors import UpstreamError
from breezed.limits import MIB, PAGE_BYTES, PDF_BYTES, PDF_PAGES, REDIRECTS
from breezed.web.fetch import download
from breezed.web.pages import CACHE_SECONDS, Pages
from tests.documents.pdfs import SCAN, pdf
from tests.world import DROP, HANG, Answer, looks_up, page, writes

FACT = "The Zorvath lighthouse is 47 m tall."
ALLOWED = ("127.0.0.1",)
BYTES = "application/octet-stream"


@pytest.fixture
def read(world, nursery):
    pages = Pages()
    nursery.start_soon(pages.run)

    async def read(answer, **config):
        world.routes["/page"] = answer
        return (await pages.read(Fetch(ALLOWED, **config), f"{world.url}/page")).document

    return read


def zipped(body, encoding="gzip"):
    return Answer(gzip.compress(body, 1), kind="text/plain", headers={"Content-Encoding": encoding})


async def test_a_pdf_of_any_declared_type_is_cited_with_its_page_and_a_scan_is_reported(api, world):
    world.site("Report", answer=Answer(pdf("The harbour has a fish market.", FACT), kind=BYTES))
    world.site("Scan", answer=Answer(pdf(SCAN), kind=BYTES), snippet="")
    world.models |= {"decide": looks_up("zorvath"), "chat": writes("It is 47 m tall [1].")}

    frames = await api.ask("How tall is the Zorvath lighthouse?")

    (source,) = frames.found["sources"]
    assert (FACT, "page 2") in zip(source["passages"], source["locators"], strict=True)
    assert ["scan" in part["output"].get("error", "") for part in frames.parts("WebFetch")].count(
        True
    ) == 1
    assert "%PDF" not in world.calls_to("chat")[0].prompt


@pytest.mark.parametrize(
    ("body", "reason"),
    [(b"%PDF-1.4 nonsense", "damaged"), (pdf(*["x"] * (PDF_PAGES + 1)), "501 pages")],
    ids=range(2),
)
async def test_an_unreadable_pdf_says_why(read, body, reason):
    with pytest.raises(UpstreamError, match=reason):
        await read(Answer(body, kind="application/pdf"))


@pytest.mark.parametrize(
    ("head", "kind", "encoding", "text"),
    [
        ('<meta charset="gbk">', "text/html", "gbk", "灯塔高四十七米"),
        ("", "text/html; charset=Shift_JIS", "cp932", "灯台①の高さ"),
        ("", "text/html; charset=iso-8859-1", "cp1252", "The “café” is open."),
        ("", "text/html", "utf-16", "The café is open."),
    ],
)
async def test_a_page_is_read_in_its_declared_encoding(read, head, kind, encoding, text):
    page = await read(Answer(f"<html>{head}<p>{text}</p>".encode(encoding), kind=kind))
    assert as_markdown(page.blocks) == text


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (
            Answer("<div id=root></div><noscript>Enable JavaScript</noscript>", kind="text/html"),
            "JavaScript",
        ),
        (Answer("<p>Gone fishing</p>", 404, "text/html"), "HTTP 404"),
        (page("Before you continue", "We use cookies. Accept all"), "consent wall"),
        (Answer(bytes(range(256)), kind=BYTES), "not text"),
        (Answer("", kind="text/plain"), "empty"),
        (Answer([b"The start", DROP], kind="text/plain"), "."),
        (Answer(b"nonsense", headers={"Content-Encoding": "gzip"}), "compress"),
        (zipped(gzip.compress(b"x"), "gzip, gzip"), "unsupported encoding"),
        (Answer(status=302, headers={"Location": "file:///etc/hosts"}), "not an http"),
        (Answer(status=302, headers={"Location": "http://[bad"}), "."),
    ],
)
async def test_what_is_no_source_is_refused_with_the_reason(read, answer, reason):
    with pytest.raises(UpstreamError, match=reason):
        await read(answer)


async def test_a_compression_bomb_is_cut_at_the_limit(world):
    world.routes["/text"], world.routes["/pdf"] = (
        zipped(b"a" * 8 * MIB),
        zipped(b"%PDF-" + bytes(PDF_BYTES)),
    )

    assert len((await download(f"{world.url}/text", ALLOWED)).body) == PAGE_BYTES
    with pytest.raises(UpstreamError, match="over 25 MiB"):
        await download(f"{world.url}/pdf", ALLOWED)


async def test_redirects_are_followed_to_the_limit_with_no_cookie_or_referrer(world):
    world.routes["/0"] = Answer(FACT)
    for n in range(REDIRECTS + 1):
        world.routes[f"/{n + 1}"] = Answer(
            status=301, headers={"Location": f"/{n}", "Set-Cookie": "id=1"}
        )

    assert (await download(f"{world.url}/{REDIRECTS}", ALLOWED)).body == FACT.encode()
    assert not any(
        {"cookie", "referer", "authorization"} & seen.headers.keys() for seen in world.seen
    )
    with pytest.raises(UpstreamError, match="more than 5 redirects"):
        await download(f"{world.url}/{REDIRECTS + 1}", ALLOWED)


async def test_a_page_that_never_ends_is_given_up_on(read):
    with pytest.raises(UpstreamError, match="not read within"):
        await read(Answer([b"The start", HANG]), timeout_s=0.05)


async def test_a_page_is_fetched_once_in_a_while_and_a_cached_one_counts_as_arrived(
    world, mock_clock
):
    reader, url, arrivals = Pages(), world.site("Zorvath", FACT), []
    for pause in (0, 0, CACHE_SECONDS):
        mock_clock.jump(pause)
        await reader.read(Fetch(ALLOWED), url, lambda: arrivals.append(trio.current_time()))

    assert (len(world.seen), len(arrivals)) == (2, 3)


@pytest.mark.parametrize("content", ["0; url=/moved", "3;URL='moved'"])
async def test_a_page_that_only_redirects_is_followed(read, world, content):
    world.routes["/moved"] = page("Zorvath", FACT)
    stub = Answer(f'<meta http-equiv=Refresh content="{content}">Moved.', kind="text/html")

    assert as_markdown((await read(stub)).blocks) == FACT


@pytest.mark.parametrize(
    ("target", "reason"),
    [("http://127.0.0.2:{port}/", "private address"), ("/page", "5 redirects")],
)
async def test_such_a_redirect_passes_the_same_guard(read, world, target, reason):
    content = f"0; url={target.format(port=world.port)}"
    with pytest.raises(UpstreamError, match=reason):
        await read(Answer(f'<meta http-equiv=refresh content="{content}">', kind="text/html"))
