"""Finding by meaning, through a daemon, with an embedder that knows a few words."""

import contextlib
import gzip
import sqlite3
from pathlib import Path

import pytest

from breezed.library.owning import owning
from breezed.library.terms import without
from tests.library.letters import PAPERS
from tests.library.test_library import RENT, found, put, shelve, text_becomes, until
from tests.rig import attached

WORDS = ("car Volvo Auto", "fix replaced Reparatur", "staff workforce", "soup barley", "moon")
GARAGE, SOUP = "The garage replaced the clutch of the Volvo.", "Boil the barley for an hour."
FILLER = "\n\n".join(f"Note {n} concerns the barley, the paint and the gulls." for n in range(900))


@pytest.fixture
def meaning(embedder):
    embedder(*WORDS)


async def settled(api):
    return await until(
        lambda: api.get("library"), lambda s: s["pending"] == s["pendingMeaning"] == 0
    )


def in_the_index(home, query):
    with contextlib.closing(sqlite3.connect(home.data / "index.db")) as db, db:
        return db.execute(query).fetchall()


async def test_a_file_is_found_by_other_words_and_an_unrelated_message_gets_none(meaning, home):
    async with home.daemon() as api:
        await shelve(api, home, {"a.txt": SOUP, "b.txt": GARAGE})
        await settled(api)

        assert [own["text"] for own in await found(api, "Auto Reparatur")] == [GARAGE]
        (source,) = (await api.ask("Who did fix my car ?", webSearch=False)).found["sources"]
        assert source["passages"] == [GARAGE]
        assert not (await api.ask("How far is the moon ?", webSearch=False)).parts("Sources")


async def test_the_embedder_is_fetched_for_a_library_and_a_failure_is_told(embedder, home, world):
    embedder(*WORDS, pulled=False)
    weights = world.routes.pop("/lab/embedder/resolve/main/model.safetensors")
    async with home.daemon() as api:
        await shelve(api, home, {"b.txt": GARAGE})
        status = await until(lambda: api.get("library"), lambda s: "404" in str(s.get("notices")))
        assert status["pendingMeaning"] == 0 and await found(api, "clutch")
    world.routes["/lab/embedder/resolve/main/model.safetensors"] = weights
    async with home.daemon() as api:
        await text_becomes(api, "car", lambda text: text == GARAGE)


async def test_the_named_file_is_asked_without_its_name_and_its_row_is_found(meaning, home):
    def report(figure):
        rows = "".join(f"| Item {n} | {n} |\n" for n in range(300))
        return f"{FILLER}\n\n| Line | Count |\n|---|---|\n{rows}| Total workforce | {figure} |"

    async with home.daemon() as api:
        await shelve(api, home, {"KELM_2030.md": report(4311), "KELM_2031.md": report(7906)})
        await settled(api)
        best = (await found(api, "How big was Kelm's staff in 2031?", maxChars=200))[0]
    assert "| Total workforce | 7906 |" in best["text"]


@pytest.mark.parametrize(
    ("question", "rest"),
    [
        ("How many worked for Kelm at the end of fiscal 2031?", "How many worked for?"),
        ("What were Kelm's assets at December 31, 2031?", "What were assets?"),
        ("Wie hoch war der Umsatz von Kelm im Jahr 2031?", "Wie hoch war der Umsatz von?"),
        ("Kelm 2031", "Kelm 2031"),
    ],
)
def test_a_year_that_names_a_file_takes_its_date_along(question, rest):
    assert without(question, {"kelm", "2031"}) == rest


async def test_unchanged_text_is_never_embedded_again_and_deleted_text_leaves_no_vector(
    meaning, home
):
    async with home.daemon() as api:
        folder = await shelve(api, home, {"a.md": f"# Car\n\n{GARAGE}", "b.md": "A soup of barley"})
        await settled(api)
    # Each file gets the other's vector under its own digest. Embedding again would put that right.
    (one, first), (other, second) = in_the_index(home, "SELECT id, records FROM vectors")
    for key, own, theirs in ((one, first, second), (other, second, first)):
        swapped = (own[:8] + theirs[8:-10] + own[-10:]).hex()
        in_the_index(home, f"UPDATE vectors SET records = x'{swapped}' WHERE id = {key}")
    put(folder, {"moved/a.md": f"# Car\n\n{GARAGE}\n\n# Night\n\nThe moon"})
    (folder / "a.md").unlink()
    async with home.daemon() as api:
        await settled(api)
        assert [own["text"] for own in await found(api, "Auto")] == ["A soup of barley"]
        (folder / "b.md").unlink()
        await text_becomes(api, "Auto", lambda text: not text)
        counts = "SELECT (SELECT count(*) FROM spare_vectors), sum(count) FROM vectors"

        async def left():
            return in_the_index(home, counts)

        await until(left, [(0, 2)].__eq__)


async def test_a_large_attachment_and_recall_are_searched_by_meaning(meaning, home, world):
    home.tables["evidence"]["max_chars"] = 300
    long = attached("notes.txt", f"{FILLER}\n\n{GARAGE} It took a day or two.\n\n{FILLER}")
    async with home.daemon() as api:
        await api.ask("Who did fix the car ?", attachments=[long], webSearch=False)
        assert GARAGE in world.prompts("chat")[-1]

        told = await api.ask("Our workforce is 47.", webSearch=False)
        (source,) = (await api.ask("/recall staff")).found["sources"]
        assert source["file"] == f"/s/{told.session}"


async def test_an_index_of_release_0_2_serves_until_it_is_upgraded(meaning, home):
    put(folder := home.path / "papers", {"lease.md": RENT.replace("940", "990"), "car.txt": GARAGE})
    put(
        home.data,
        {"index.db": gzip.decompress(Path(__file__).with_name("index-1.db.gz").read_bytes())},
    )
    moved = f"CAST('{home.path}' || CAST(path AS TEXT) AS BLOB)"
    in_the_index(home, f"UPDATE files SET path = {moved}")
    home.tables["library"] = {"folders": [str(folder)]}
    with contextlib.ExitStack() as held:
        held.enter_context(owning(str(home.data / "index.db")))  # So that the upgrade must wait.
        async with home.daemon() as api:
            reply = await api.send("library/search", query="rent")
            assert "940" in reply["passages"][0]["text"] and "has changed" in str(reply["notices"])
            held.close()
            await settled(api)
            assert "990" in (await found(api, "rent"))[0]["text"]
            assert (await found(api, "Auto"))[0]["text"] == GARAGE
            assert "80" not in str(await found(api, "Garage 80 crowns fee")).replace(
                str(home.path), ""
            )
    in_the_index(home, "INSERT INTO chunk_words (chunk_words) VALUES ('integrity-check')")


def test_status_waits_for_meaning_without_a_daemon(meaning, home):
    put(home.path, {"papers/b.txt": GARAGE})
    home.command("library", "add", "~/papers")
    assert "by words" not in home.command("library", "status", "--wait").stdout
    assert GARAGE in home.command("library", "search", "Auto").stdout


@pytest.mark.model
async def test_the_real_embedder_finds_half_remembered_letters(hub, home, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", home.environ["XDG_CACHE_HOME"])
    home.tables["evidence"] = {"reader": "off", "checker": "off", "recogniser": "off"}
    assert home.command("models", "pull", "embedder", timeout=900).returncode == 0
    async with home.daemon() as api:
        await shelve(api, home, {f"{n}.txt": text for n, text in enumerate(PAPERS)})
        await settled(api)
        firsts = [
            text in [own["text"] for own in (await found(api, query))[:3]]
            for text, queries in PAPERS.items()
            for query in queries
        ]
    assert sum(firsts) >= 23
