import json
import os
import resource
import shutil
import signal
import sys
from pathlib import Path

import httpx
import pytest
import trio

from breezed.config.file import Evidence
from breezed.evidence.rerank import reranked
from breezed.limits import SENTENCES_BY_MODEL
from breezed.models.small import files, tokens
from breezed.models.small.host import SmallModels
from tests.documents.pdfs import pdf
from tests.models import tiny
from tests.rig import attached, soon
from tests.world import one_by_one, refusal, writes

FACT = "Because of storm damage, the council stopped letting visitors climb to the top."
PARAPHRASE = "Tourists can no longer go up, owing to harm done by storms [1]."
NLI = ["entailment", "neutral", "contradiction"]


@pytest.fixture
def publish(home, world, monkeypatch):
    """Puts up a checker that has these logits for everything."""
    monkeypatch.setenv("HF_ENDPOINT", world.url)
    monkeypatch.delenv("HF_HUB_OFFLINE")
    home.uses_the_hub, home.environ["HF_ENDPOINT"] = True, world.url
    home.tables["evidence"] |= {"checker": "org/tiny", "multilingual_checker": "off"}
    return lambda bias=(6, 0, 0), **how: tiny.publish(
        world, "org/tiny", tiny.files(NLI, bias), **how
    )


async def check(api, text=PARAPHRASE):
    reply = await api.send("check", text=text, sources=[{"text": FACT}])
    return reply["citations"][0], " ".join(reply.get("notices", []))


def is_ready():
    return files.Small("org/tiny").is_ready


async def test_no_turn_waits_for_the_download_and_a_damaged_file_is_fetched_again(
    home, world, publish
):
    publish()
    async with home.daemon() as api:
        first = await api.ask("Why?", webSearch=False, attachments=[attached("a.txt", FACT)])
        await soon(is_ready)
        assert "in the background" in first.notices
        assert (await check(api))[0]["by"] == "entailment"

    (files.Small("org/tiny").folder / files.VECTORS).write_bytes(b"damaged")
    async with home.daemon() as api:
        assert (await check(api))[0]["by"] == "wording"
        await soon(is_ready)
        assert (await check(api))[0]["verdict"] == "supported"


async def test_a_model_that_is_cut_short_offline_is_told_each_time_and_by_the_doctor(
    home, publish, monkeypatch
):
    publish()
    assert home.command("models", "pull", "org/tiny").returncode == 0
    assert "org/tiny, on this machine" in home.command("doctor").stdout
    (files.Small("org/tiny").folder / files.VECTORS).write_bytes(b"")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    before = home.command("doctor")
    async with home.daemon() as api:
        notices = [(await check(api))[1] for _ in range(3)]

    assert all(own.count("are damaged") == 1 and "models pull" in own for own in notices)
    for doctor in (before, home.command("doctor")):
        assert doctor.returncode == 1 and "org/tiny are damaged" in doctor.stdout


@pytest.mark.parametrize(
    ("bias", "claim", "reason", "by"),
    [
        ((6, 0, 0), PARAPHRASE, None, "entailment"),
        ((6, 0, 0), "The council stopped letting 300 visitors climb [1].", "not-stated", "wording"),
        ((0, 6, 0), "The council charged visitors to climb [1].", "not-stated", "entailment"),
        (
            (0, 0, 6),
            "The council kept letting visitors climb to the top [1].",
            "contradicted",
            "entailment",
        ),
        ((0, 0, 6), f"{FACT[:-1]} [1].", None, "wording"),
        ((0, 0, 6), "Die Besucher dürfen nicht mehr auf den Turm [1].", "unchecked", "wording"),
    ],
)
def test_the_model_decides_only_what_wording_has_not_settled(
    home, publish, bias, claim, reason, by
):
    publish(bias)
    (home.path / "source.txt").write_text(FACT)
    assert home.command("models", "pull").returncode == 0

    result = home.command("check", "--json", "--source", str(home.path / "source.txt"), stdin=claim)

    (citation,) = json.loads(result.stdout)["citations"]
    assert (citation.get("reason"), citation["by"]) == (reason, by)


async def test_a_paraphrases_quote_has_the_sentence_with_its_figure(home, publish):
    publish((6, 0, 0))
    await trio.to_thread.run_sync(home.command, "models", "pull")
    source = {"text": "The ferry is full on each crossing. The trip takes 25 minutes."}
    async with home.daemon() as api:
        reply = await api.send("check", text="A crossing lasts 25 minutes [1].", sources=[source])

    assert "25 minutes" in reply["citations"][0]["quote"]


async def test_the_user_is_told_where_the_model_leaves_a_long_answer_to_wording(
    home, world, publish
):
    publish()
    await trio.to_thread.run_sync(home.command, "models", "pull")
    text = " ".join(f"Gate {n} of the tower is shut [1]." for n in range(SENTENCES_BY_MODEL + 1))
    world.models["chat"] = writes(text)
    async with home.daemon() as api:
        answer = await api.ask("Why?", webSearch=False, attachments=[attached("a.txt", FACT)])
        assert "only wording" in answer.notices


async def test_a_child_that_dies_costs_no_verdict_and_an_idle_one_is_stopped(home, publish, clock):
    publish()
    await trio.to_thread.run_sync(home.command, "models", "pull")
    async with home.daemon() as api:
        await check(api)
        child = api.core.shared.services.small._child
        await soon(lambda: not child.is_busy)  # Or it is the loading that would be killed.
        os.kill(child._process.pid, signal.SIGSTOP)

        async def kill_it_in_mid_call():
            await soon(lambda: child.is_busy)
            os.kill(child._process.pid, signal.SIGKILL)

        async with trio.open_nursery() as nursery:
            nursery.start_soon(kill_it_in_mid_call)
            citation, notices = await check(api)
        assert citation["by"] == "wording" and "wording took its place" in notices

        assert (await check(api))[0]["by"] == "entailment"
        clock.jump(400)
        await soon(lambda: not child.is_running)


async def test_a_process_that_cannot_start_costs_the_model_and_not_the_daemon(
    home, publish, monkeypatch
):
    publish()
    await trio.to_thread.run_sync(home.command, "models", "pull")
    async with home.daemon() as api:
        with monkeypatch.context() as broken:
            broken.setattr(sys, "executable", str(home.path / "removed-by-an-upgrade"))
            citation, notices = await check(api)
            file = attached("a.pdf", pdf(FACT))
            refused = await api.http.post("/api/chat/attachment", json={"attachment": file})
            unanswered = await api.ask("Hi", model="builtin//a/folder", webSearch=False)

        assert citation["by"] == "wording" and "no process could be started" in notices
        assert "no process could be started" in refused.text
        assert "no process could be started" in unanswered[-1]["message"]
        assert (await check(api))[0]["by"] == "entailment"


async def test_a_fault_in_an_owner_of_children_ends_only_that_owner_and_for_a_while(
    home, publish, monkeypatch, clock
):
    faults = []

    async def fail(self, model):
        faults.append(model)
        raise KeyError("a fault")

    publish()
    await trio.to_thread.run_sync(home.command, "models", "pull")
    monkeypatch.setattr(SmallModels, "_load", fail)
    async with home.daemon() as api:
        await check(api)
        await soon(lambda: faults)
        clock.jump(10)

        assert (await check(api))[0]["by"] == "entailment"


def test_a_download_goes_on_where_it_stopped_and_can_be_listed_and_removed(home, world, publish):
    publish(drops=3)

    weights = "/org/tiny/resolve/main/model.safetensors"
    serves = world.routes[weights]
    world.routes[weights] = one_by_one(serves, refusal(503, headers={"Retry-After": "3600"}))
    broken = home.command("models", "pull")
    world.routes[weights] = serves
    resumed = home.command("models", "pull")

    assert (
        broken.returncode == 1 and "Check the network" in broken.stderr and resumed.returncode == 0
    )
    starts = [seen.headers.get("range") for seen in world.at("/org/tiny/resolve/main/model")]
    assert starts[0] is None and len(set(starts)) == 4
    assert "ready" in next(
        line for line in home.command("models", "list").stdout.splitlines() if "org/tiny" in line
    )
    assert home.command("models", "remove", "checker").returncode == 0 and not is_ready()


def test_offline_or_on_a_full_disk_the_error_names_the_cause(home, publish):
    publish()
    small_disk = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))  # noqa: E731
    with home.popen("models", "pull", text=True, preexec_fn=small_disk) as process:
        assert "free disk space" in process.communicate()[1]

    home.uses_the_hub = False
    assert "HF_HUB_OFFLINE" in home.command("models", "pull").stderr


class Prefers:
    """A ranker that puts one text first."""

    def __init__(self, best, multilingual=None, is_ready=True):
        self.best, self.multilingual, self.is_ready = best, multilingual, is_ready
        self.is_fetched = False

    def prepare(self):
        self.is_fetched = True

    async def score(self, pairs):
        return [{"label_0": -abs(at - self.best)} for at in range(len(pairs))]


@pytest.mark.parametrize(
    ("question", "text", "is_ready", "first", "is_fetched"),
    [
        ("Who built it?", "It is the tower.", True, 29, False),
        ("Who built it?", "Das ist der Turm.", True, 20, False),
        ("Wer hat den Turm gebaut?", "It is the tower.", True, 20, False),
        ("Wer hat den Turm gebaut?", "Das ist der Turm.", False, 0, True),
        ("Who built it?", "Das ist der Turm.", False, 0, False),
        ("Los Angeles weather", "It is sunny in the city.", False, 0, False),
    ],
)
async def test_each_language_has_its_ranker_and_only_a_foreign_question_fetches_that(
    question, text, is_ready, first, is_fetched
):
    multilingual = Prefers(20, is_ready=is_ready)

    order = await reranked(Prefers(29, multilingual), question, [text] * 30)

    assert (abs(order[0] - first) < 3, multilingual.is_fetched) == (True, is_fetched)


@pytest.mark.model
def test_the_real_models_know_a_paraphrase_from_a_near_miss(home, hub):
    home.tables["evidence"] = {}
    assert home.command("models", "pull", timeout=900).returncode == 0
    text = (
        f"{PARAPHRASE} Storms made the council open the top to visitors [1]. Visitors love the"
        " top [1]."
    )
    with home.process():
        body = {"text": text, "sources": [{"text": FACT}]}
        reply = httpx.post(
            f"http://127.0.0.1:{home.port}/api/check", json=body, trust_env=False, timeout=60
        )

    verdicts = [(citation["verdict"], citation["by"]) for citation in reply.json()["citations"]]
    assert verdicts == [("supported", "entailment"), *[("unsupported", "entailment")] * 2]


async def test_the_embedder_is_fetched_for_the_first_message_in_another_language(
    home, world, publish
):
    tiny.publish(world, "org/embedder", tiny.files(NLI, (0, 0, 0)))
    home.tables["evidence"] |= {"checker": "off", "embedder": "org/embedder"}
    async with home.daemon() as api:
        english = await api.ask("How tall is the lighthouse?", webSearch=False)
        assert not english.notices and not world.at("/org")

        german = await api.ask("Wie hoch ist der Leuchtturm?", webSearch=False)
        await soon(lambda: files.Small("org/embedder", "embed").is_ready)
        later = await api.ask("Wie alt ist der Leuchtturm?", webSearch=False)

    assert "in the background, once: the embedder" in german.notices and not later.notices
    assert list(files.Small("org/embedder", "embed").folder.glob("examples-*"))


async def test_whoever_turned_the_other_small_models_off_gets_no_download(home, world, publish):
    home.tables["evidence"]["checker"] = "wording"
    async with home.daemon() as api:
        assert not (await api.ask("Wie hoch ist der Leuchtturm?", webSearch=False)).notices


async def test_the_multilingual_checker_is_fetched_for_the_first_claim_that_needs_it(
    home, world, publish
):
    publish((0, 6, 0))
    tiny.publish(world, "org/any", tiny.files(NLI, (6, 0, 0)))
    home.tables["evidence"] |= {"multilingual_checker": "org/any", "embedder": "off"}
    german = "Die Besucher dürfen nicht mehr auf den Turm [1]."
    async with home.daemon() as api:
        for english in (PARAPHRASE, "Los Angeles visitors stopped [1].", "| Storm | Top [1] |"):
            await check(api, english)
        await soon(is_ready)
        assert not world.at("/org/any")

        first, notices = await check(api, german)
        await soon(lambda: files.Small("org/any").is_ready)
        later, _ = await check(api, german)

    assert first["reason"] == "unchecked" and "once: the multilingual checker" in notices
    assert (later["verdict"], later["by"]) == ("supported", "entailment")


def test_turning_an_english_model_off_turns_off_its_twin_unless_that_is_named():
    off = {"ranker": "wording", "checker": "off"}
    assert set(files.chosen(Evidence(**off))) == {"embedder"}
    assert "multilingual_checker" in files.chosen(Evidence(**off, multilingual_checker="org/any"))


def test_only_pull_all_gets_the_models_that_wait_for_a_need(home, world, publish):
    publish()
    tiny.publish(world, "org/embedder", tiny.files(NLI, (0, 0, 0)))
    home.tables["evidence"]["embedder"] = "org/embedder"

    assert home.command("models", "pull").stdout == "org/tiny is ready.\n"
    assert "org/embedder is ready" in home.command("models", "pull", "all").stdout


@pytest.mark.model
@pytest.mark.parametrize("job", ["checker", "multilingual_checker", "multilingual_ranker"])
def test_sentencepiece_gives_the_ids_of_the_published_tokenizer(home, hub, tmp_path, job):
    home.tables["evidence"] = {}
    assert home.command("models", "pull", job, timeout=900).returncode == 0
    kept = Path(home.environ["XDG_CACHE_HOME"], "breezed/encoders")
    path = Path(
        shutil.copy(kept / files.JOBS[job].default.folder.name / "tokenizer.json", tmp_path)
    )
    path.with_name(tokens.CONVERTED).write_bytes(b"damaged")
    texts = [
        "Die  Straße ist 1.200 m lang.",
        "この薬は安全です。",
        "यह दवा सुरक्षित है।",
        "Мост " * 50 + "ﬁn",
    ]

    published, pieces = tokens.Tokenizer(path, 32), tokens.tokenizer_of(path, 32)

    assert isinstance(pieces, tokens.Pieces)
    for given in [*texts, *((one, texts[1]) for one in texts), (texts[1], texts[3])]:
        assert list(pieces.encode(given).ids) == list(published.encode(given).ids)
