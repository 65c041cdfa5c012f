"""Scans and photos where the recogniser is off, missing or on its way, and what follows it."""

import base64
import io
import json

import pytest
from PIL import Image

from breezed.documents import pictures
from breezed.documents.document import Document, Paragraph
from breezed.documents.layout.pieces import Page, Piece
from breezed.documents.writing import as_markdown
from breezed.recognition.results import Recognised, with_pages
from breezed_protocol.parts import Source
from tests.checking.offline import check
from tests.documents.pdfs import SCAN, pdf
from tests.documents.pictures import PIXEL, claiming, saved_as, sheet
from tests.library.test_library import shelve
from tests.rig import attached, soon
from tests.world import HANG, Answer


@pytest.fixture
def package_index(home, world, monkeypatch):
    """Downloads are allowed, and go to the test's own server."""
    monkeypatch.delenv("HF_HUB_OFFLINE")
    monkeypatch.setenv("HF_ENDPOINT", world.url)
    monkeypatch.setenv("PIP_CONFIG_FILE", "/dev/null")
    monkeypatch.setenv("PIP_INDEX_URL", f"{world.url}/simple")
    for name in ("PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS"):
        monkeypatch.delenv(name, raising=False)
    home.tables["evidence"]["ranker"] = "lab/absent"


async def refusal_of(api, name, data):
    reply = await api.http.post("/api/chat/attachment", json={"attachment": attached(name, data)})
    assert reply.status_code == 400
    return reply.text


@pytest.mark.parametrize(
    ("setting", "remedy"), [("auto", "models pull recogniser"), ("off", "[evidence]")]
)
async def test_a_scan_that_cannot_be_recognised_is_refused_with_the_remedy(home, setting, remedy):
    home.tables["evidence"]["recogniser"] = setting
    async with home.daemon() as api:
        assert remedy in await refusal_of(api, "letter.pdf", pdf(SCAN))


async def test_a_mixed_file_is_read_as_far_as_it_can_be_and_is_not_called_whole(api):
    frames = await api.ask(
        "Summarise this",
        attachments=[attached("a.pdf", pdf("The rent is 940.", SCAN))],
        webSearch=False,
    )
    assert frames.found["sources"][0]["extent"] == "1 of 2 pages"
    assert "scan or a picture on page 2" in frames.notices


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (claiming(8000, 7000), "50 megapixels"),
        (claiming(90_000, 90_000), "50 megapixels"),
        (PIXEL[:12], "damaged"),
    ],
    ids=range(3),
)
async def test_a_picture_past_the_limit_or_damaged_is_refused(api, data, cause):
    assert cause in await refusal_of(api, "a.png", data)


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
async def test_a_model_is_shown_a_large_photo_upright_and_scaled_down(api, world, kind):
    (exif := Image.Exif())[0x0112] = 6  # The camera was held upright.
    photo = saved_as(kind, sheet(size=(4000, 3000)), exif=exif)

    frames = await api.ask("What is this?", attachments=[attached("a", photo)], webSearch=False)

    url = world.calls_to("chat")[0].json["messages"][-1]["content"][1]["image_url"]["url"]
    assert url.startswith("data:image/jpeg;")
    assert Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).size == (1176, 1568)
    question = (await api.messages(frames.session))[0]
    assert (await api.http.get(question["attachments"][0]["file"])).content == photo


async def test_a_download_that_hangs_holds_up_no_answer(home, world, package_index):
    world.routes["/simple/rapidocr/"] = Answer([HANG])
    async with home.daemon() as api:
        frames = await api.ask(
            "What is this?", attachments=[attached("a.png", PIXEL)], webSearch=False
        )
        await soon(lambda: world.at("/simple/rapidocr"))
    assert frames.text == "Hello there." and "is being fetched (27 MB" in frames.notices


async def test_a_download_that_fails_is_told(home, package_index):
    async with home.daemon() as api:
        frames = await api.ask("What is due?", attachments=[attached("a.pdf", pdf(SCAN))])
    assert frames[-1]["type"] == "error" and "could not be fetched" in frames[-1]["message"]


async def test_the_library_names_the_scans_that_it_cannot_read(api, home):
    folder = await shelve(api, home, {"letter.pdf": pdf(SCAN), "a.png": PIXEL, "b.png": PIXEL})
    failed = {own["path"]: own["error"] for own in (await api.get("library"))["failed"]}
    assert (
        "2 pictures" in failed[str(folder)] and "models pull" in failed[str(folder / "letter.pdf")]
    )


def page_of(number, *lines):
    pieces = [
        Piece(text, 40, 300 + 40 * n, 200, 311 + 40 * n, [(text, 40, 200)], n)
        for n, text in enumerate(lines)
    ]
    return Page(number, 800, pieces, [], [])


def test_recognised_pages_take_their_place_and_what_was_illegible_is_told():
    blocks = [Paragraph("Typed.", page=1), Paragraph("Stamp 12", page=2), Paragraph("End.", page=4)]
    before = Document(blocks, pages=5, scans=(2, 3, 5))
    results = [
        Recognised(page_of(3), problem="it is damaged"),
        Recognised(page_of(2, "Stamp 12", "Scanned."), 2),
    ]

    after = with_pages(before, results)

    assert as_markdown(after.blocks) == "Typed.\nStamp 12\nScanned.\nEnd."
    assert (after.scans, after.recognised) == ((5,), True)
    assert (
        "page 3 could not be recognised" in after.notes[0] and "2 lines on page 2" in after.notes[1]
    )


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("The fee for the berth is 918.50 crowns", "unchecked"),
        ("The fee for the berth is 913.50 crowns", "unchecked"),
        ("The berth is 12 m long", None),
    ],
)
def test_a_figure_that_was_hard_to_read_neither_bears_out_nor_contradicts(claim, reason):
    source = Source(
        1,
        "A",
        "",
        ["The fee for the berth is 918.50(?) crowns. The berth is 12 m long."],
        recognised=True,
    )
    assert check(f"{claim} [1].", [source]).citations[0].reason == reason


def test_a_power_does_not_bear_out_its_digits():
    source = Source(1, "A", "", ["The tank holds 10⁶ litres of water."])
    verdicts = [
        check(f"The tank holds {n} litres of water [1].", [source]).citations[0].verdict
        for n in ("106", "10⁶")
    ]
    assert verdicts == ["unsupported", "supported"]


def test_a_question_mark_in_a_page_is_no_doubt_of_the_recognisers():
    source = Source(1, "A", "", ["The painter was born in Delft in 1450(?) and died in Ghent."])
    assert check("The painter was born in Delft in 1450 [1].", [source]).citations[0].reason is None


@pytest.mark.parametrize(
    ("mode", "paper", "ink"),
    [("I;16B", 60_000, 900), ("I", 60_000, 900), ("LA", (0, 0), (255, 255))],
)
def test_ink_stays_apart_from_its_paper_in_any_mode(mode, paper, ink):
    picture = Image.new(mode, (2, 1), paper)
    picture.putpixel((0, 0), ink)
    darkest, lightest = pictures.upright(saved_as("TIFF", picture), 1, 99).convert("L").getextrema()
    assert lightest - darkest > 200


async def test_an_export_keeps_a_picture_as_a_picture(api):
    frames = await api.ask("What is this?", attachments=[attached("a.png", PIXEL)], webSearch=False)
    query = {"sessionId": frames.session, "format": "jsonl"}
    lines = (await api.http.get("/api/chat/export", params=query)).text.splitlines()
    (file,) = json.loads(lines[1])["attached"]
    assert base64.b64decode(file["text"]) == base64.b64decode(file["data"]) == PIXEL


async def test_a_quote_tells_what_was_left_out_too(api):
    mixed = attached("a.pdf", pdf("The rent is 940.", SCAN))
    frames = await api.ask(
        "What is the rent?", attachments=[mixed], webSearch=False, quoteOnly=True
    )
    assert "scan or a picture on page 2" in frames.notices
