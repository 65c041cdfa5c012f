"""A check as a turn: its verdicts arrive, are decided on, are kept and are handed on."""

import csv
import io
import json
import threading

import docx
import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.checking.test_draft_files import LINKED, word
from tests.library.test_library import shelve
from tests.rig import attached, text_of
from tests.world import Answer, looks_up, page, refusal, writes

TOWER, LAMP = "The Zorvath lighthouse is 47 m tall.", "Its lamp was first lit in 1902."
FERRY = "The Varnholt ferry carries 212 passengers on each crossing."
WRONG = FERRY.replace("212", "260")
MORE = "The Varnholt ferry carries 212 passengers on each crossing because the bridge fell down."


@pytest.fixture
def links(world):
    return world.site("Survey", "Gulls nest here.", TOWER, LAMP), world.site("Ferries", FERRY)


@pytest.fixture
def draft(links):
    return f"# Notes\n\n{TOWER} ([Survey]({links[0]})) {WRONG} [Vox]({links[1]}) I hope this helps!"


def verdicts(found):
    return found["citations"] + found.get("doubts", [])


def reasons(found):
    return [own.get("reason", "supported") for own in verdicts(found)]


async def saved(api, text, **choices):
    frames = await api.ask(text, check=choices)
    return {"sessionId": frames.session, "messageId": frames.message["id"]}


async def sheet(api, ref, kind):
    reply = await api.http.get("/api/chat/export", params=ref | {"format": kind, "sheet": "true"})
    assert reply.is_success, reply.text
    return reply.content


async def rows(api, ref):
    return list(csv.DictReader((await sheet(api, ref, "csv")).decode("utf-8-sig").splitlines()))


async def test_a_verdict_does_not_wait_for_another_sentences_page(api, world, links):
    gate = threading.Event()
    slow = world.site(
        "", answer=Answer([gate, page("Ferries", FERRY).body.encode()], kind="text/html")
    )

    async with api.turn(f"{WRONG} ({slow}) {TOWER} ({links[0]})", check={}) as turn:
        frames = await turn.until(lambda frame: '"verdict"' in json.dumps(frame))
        early = frames[-1]["part"]["output"]
        gate.set()
        frames = await turn.until("done")

    assert reasons(early) == ["supported"] and early["checked"]["done"] == 1
    assert reasons(frames.found) == ["contradicted", "supported"]


async def test_a_stopped_check_keeps_its_verdicts_and_its_sheet_says_so(api, world, links):
    slow = world.site("", answer=Answer([gate := threading.Event(), b"."]))
    async with api.turn(f"{TOWER} ({links[0]})\n\n{WRONG} ({slow})", check={}) as turn:
        frames = await turn.until(lambda frame: '"verdict"' in json.dumps(frame))
        await api.send("chat/abort", sessionId=frames.session)
        await turn.until("done")
    gate.set()

    assert reasons(frames.found) == ["supported"]
    assert b"stopped after 1 of 2" in await sheet(api, {"sessionId": frames.session}, "md")


async def test_a_sentence_is_held_to_its_paragraphs_link_and_then_to_the_others(api, world, links):
    text = f"{LAMP} {FERRY} {TOWER} ({links[0]})\n\nIt is red. It is round ({world.url}/gone)."

    reply = await api.send("check", text=text, sources=[{"url": f"{links[1]},{world.url}/a"}])

    assert [(own["n"], own["verdict"]) for own in reply["citations"][:2]] == [
        (3, "supported"),
        (1, "supported"),
    ]
    assert [(own["reason"], "404" in own["cause"]) for own in reply["doubts"]] == [
        ("unchecked", True)
    ]


async def test_decisions_and_edits_are_kept_and_only_they_change_the_text(home, world, draft):
    async with home.daemon() as api:
        ref = await saved(api, draft)
        untouched = await api.get("chat/desk", **ref)
        await api.send("chat/decision", **ref, index=1, decision="accepted")
    fetched = len(world.at("/site"))
    async with home.daemon() as api:
        await api.send("chat/edit", **ref, index=0, text="The lighthouse's lamp was lit in 1920.")
        edited = await api.get("chat/desk", **ref)
        await api.send("chat/decision", **ref, index=0, decision=None)
        undone = await api.get("chat/desk", **ref)
        beyond = await api.http.post(
            "/api/chat/decision", json=ref | {"index": 2, "decision": None}
        )
        answer = (await api.messages(ref["sessionId"]))[-1]

    assert untouched["corrected"] == draft and undone["corrected"] == draft.replace(
        "260 p", "212 p"
    )
    assert [own["kind"] for own in edited["sentences"]] == ["contradicted", "corrected"]
    assert verdicts(edited["found"])[0]["edited"]["quote"] == LAMP and "1920" in edited["corrected"]
    assert len(world.at("/site")) == fetched and WRONG in text_of(answer)
    assert beyond.status_code == 400 and "2 verdicts" in beyond.json()["message"]


async def test_a_check_is_named_and_found_by_the_passages_that_it_read(api, draft):
    ref = await saved(api, draft)

    (row,) = (await api.get("chat/sessions", q="gulls"))["sessions"]

    assert (row["id"], row["name"], row["match"]["words"]) == (
        ref["sessionId"],
        "Check: Notes",
        "Gulls",
    )


async def test_checking_again_shows_what_has_changed_or_died_and_keeps_decisions(api, world):
    pages = [world.site(f"Page {n}", "Old news.", FERRY) for n in range(4)]
    text = "\n\n".join(
        f"{WRONG.replace('260', str(260 + n))} ({url})" for n, url in enumerate(pages)
    )
    ref = await saved(api, text)
    for index in (0, 2):
        await api.send("chat/decision", **ref, index=index, decision="dismissed")
    paths = [url.removeprefix(world.url) for url in pages]
    world.routes[paths[1]] = page("Page 1", "New news.", FERRY)
    world.routes[paths[2]] = page("Page 2", FERRY.replace("212", "300"))
    world.routes[paths[3]] = refusal(404)
    asked = (await api.messages(ref["sessionId"]))[0]

    again = await api.ask(text, sessionId=ref["sessionId"], replaces=asked["id"])

    sources = again.found["sources"]
    assert [own.get("change") for own in sources] == [None, "revised", "changed", "died"]
    assert [own.get("decision") for own in verdicts(again.found)] == ["dismissed", None, None, None]
    assert FERRY in sources[3]["passages"][0] and "[4] can no longer be read" in again.notices


@pytest.mark.parametrize(
    ("reply", "suggestion"),
    [
        (FERRY, FERRY),
        (MORE.replace("fell down", "was shut"), None),  # It fails the check.
        ("Gulls follow it all the way.", None),  # It is true, and is another sentence.
        (f"{FERRY} <b>", None),
        (None, None),
    ],
)
async def test_a_models_correction_is_offered_only_if_it_is_small_and_passes(
    api, world, reply, suggestion
):
    world.models["chat"] = writes(json.dumps({"sentence": reply}))
    source = {"text": f"{FERRY} Gulls follow it all the way."}

    checked = await api.send("check", text=f"{MORE} [1] {WRONG} [1]", sources=[source])

    (call,) = world.calls_to("chat")
    assert [own.get("suggestion") for own in checked["citations"]] == [suggestion, FERRY]
    assert MORE in call.prompt and "tools" not in call.json


@pytest.mark.parametrize(("reword", "calls"), [(None, 0), (False, 0), (True, 1)])
async def test_a_model_elsewhere_is_sent_nothing_unless_that_is_allowed(home, world, reword, calls):
    home.tables["models"]["default"], world.models["big:cloud"] = "stub/big:cloud", writes("{}")
    async with home.daemon() as api:
        reply = await api.send("check", text=MORE, sources=[{"text": FERRY}], reword=reword)

    assert len(world.calls_to("big:cloud")) == calls
    assert ("--reword" in "".join(reply.get("notices", []))) == (reword is None)


async def test_the_library_is_a_source_but_the_draft_in_it_is_not(api, home):
    text = f"{WRONG} Penguins run the ticket office. The pier is made of glass."
    files = {"ferry.txt": FERRY, "draft.md": WRONG, "copy of draft.md": text}
    await shelve(api, home, files)

    reply = await api.send("check", text=text, name="draft.md")
    without = await api.send("check", text=text, library=False)

    assert reply["doubts"][0]["suggestion"] == FERRY and not reply["citations"]
    assert [own["title"] for own in reply["sources"]] == ["papers/ferry.txt"]
    assert set(reasons(without)) == {"unchecked"}


@pytest.mark.parametrize("order", ["Fact-check this against its links", "/check"])
async def test_a_message_may_ask_for_a_check_of_its_file_or_its_text(api, world, draft, order):
    of_file = await api.ask(order, attachments=[attached("draft.md", draft)])
    of_text = await api.ask(f"{order}\n\n{draft}")
    await api.ask("Who designed the Eiffel Tower?", sessionId=of_text.session)

    assert reasons(of_file.found) == reasons(of_text.found) == ["supported", "contradicted"]
    assert not any("Zorvath" in prompt for prompt in world.prompts("decide"))


async def test_a_guessed_check_heeds_the_web_switch_and_needs_a_source(api, world, draft):
    off = await api.ask(f"Fact-check this:\n{draft}", webSearch=False)
    bare = await api.ask("Fact-check this", attachments=[attached("a.txt", TOWER)])

    assert set(reasons(off.found)) == {"unchecked"} and not world.at("/site")
    assert bare.text == "Hello there."


@pytest.mark.parametrize(
    "order", ["Check my insurance claims for duplicates", "Check the grammar, but not the facts"]
)
async def test_another_order_to_check_something_opens_no_link(api, world, draft, order):
    frames = await api.ask(order, attachments=[attached("draft.md", draft)])

    assert frames.text == "Hello there." and not world.at("/site")


async def test_a_decision_stays_with_its_own_place_where_a_sentence_comes_twice(api, links):
    line = f"{WRONG} ({links[1]})"
    ref = await saved(api, text := f"Hi.\n{line}\nHi.\n{line}\nHi.\n{line}")
    await api.send("chat/edit", **ref, index=2, text="")
    asked = (await api.messages(ref["sessionId"]))[0]

    again = await api.ask(text, sessionId=ref["sessionId"], replaces=asked["id"])

    desk = await api.get("chat/desk", **ref | {"messageId": again.message["id"]})
    assert desk["corrected"] == text.removesuffix(line)


async def test_a_second_opinion_leaves_each_place_of_a_sentence_its_decision(api, world, links):
    ref = await saved(api, "\nHi.\n".join(["", *[f"{WRONG} ({links[1]})"] * 2]))
    await api.send("chat/decision", **ref, index=1, decision="dismissed")
    judged = {"verdicts": [{"claim": 1, "quote": FERRY, "verdict": "contradicted"}]}
    world.models["chat"] = writes(json.dumps(judged))

    await api.send("chat/verify", **ref)

    found = verdicts((await api.get("chat/desk", **ref))["found"])
    assert [(own["by"], own.get("decision")) for own in found] == [
        ("model", None),
        ("model", "dismissed"),
    ]


def test_ask_checks_an_attached_draft_and_writes_its_sheet(home, draft):
    (home.path / "draft.md").write_text(draft)
    files = ("--file", str(home.path / "draft.md"), "--report", str(home.path / "sheet.csv"))

    asked = home.command("ask", *files, "Fact-check this against its links")

    sheet = csv.DictReader((home.path / "sheet.csv").read_text("utf-8-sig").splitlines())
    assert f"Suggested: “{FERRY}”" in asked.stdout
    assert [row["verdict"] for row in sheet] == ["supported", "contradicted"]


async def test_a_later_turn_is_told_of_a_correction_unless_it_was_dismissed(api, world, links):
    world.models |= {"decide": looks_up("ferry"), "chat": writes(f"{WRONG[:-1]} [1].")}
    world.results[:] = world.results[1:]
    first = await api.ask("How many passengers does the Varnholt ferry carry?")
    ref = {"sessionId": first.session, "messageId": first.message["id"]}
    world.models["chat"] = writes("Yes.")

    await api.ask("Thanks!", sessionId=first.session)
    await api.send("chat/decision", **ref, index=0, decision="dismissed")
    await api.ask("Thanks!", sessionId=first.session)

    told, untold = world.prompts("chat")[1:]
    assert f"Correct is: “{FERRY}”" in told and "contradicts" not in untold
    assert "260" in first.text and (await rows(api, ref))[0]["decision"] == "dismissed"


async def test_text_stays_text_in_every_form_of_the_sheet(api, world):
    sly = '=HYPERLINK("x") <img src=x> | ![a](b) \x07'
    url = world.site(sly, f"+1 {FERRY}", date="2031-05-04")
    ref = await saved(api, f"@{WRONG} ({url})")
    await api.send("chat/edit", **ref, index=0, text=FERRY)

    old, new = await rows(api, ref)
    html = LexborHTMLParser(await sheet(api, ref, "html"))
    table = docx.Document(io.BytesIO(await sheet(api, ref, "docx"))).tables[0]
    markdown = (await sheet(api, ref, "md")).decode()

    assert [old[name][:2] for name in ("claim", "quote", "source")] == ["'@", "'+", "'="]
    assert (old["verdict"], old["decision"], old["published"]) == (
        "contradicted",
        "edited",
        "2031-05-04",
    )
    assert (new["claim"], new["verdict"], new["decision"]) == (FERRY, "supported", "new wording")
    assert not html.css("img") and html.css("td")[5].text() == table.cell(1, 5).text
    assert "<img" not in markdown and "![" not in markdown and table.cell(1, 6).text == url


async def test_a_text_past_a_limit_is_refused_before_anything_is_kept(api):
    reply = await api.http.post("/api/check", json={"text": "a" * 200_001, "save": True})

    assert reply.status_code == 413 and not (await api.get("chat/sessions"))["sessions"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_fix_keeps_every_other_byte_of_a_file(home, draft, encoding):
    typed = f"{draft}\n\nThe café’s crème brûlée – déjà vu.\n".replace("\n", "\r\n")
    (path := home.path / "draft.md").write_bytes(typed.encode(encoding))

    with home.popen("check", "--fix", "--no-reword", str(path)) as process:
        fixed, _ = process.communicate()

    assert fixed == typed.replace("260 p", "212 p").encode(encoding)


def test_the_command_saves_reports_and_checks_again(home, world):
    (home.path / "draft.docx").write_bytes(word(LINKED.replace(' r:id="x"', "")))
    (home.path / "survey.txt").write_text("The tower is 74 m tall.")
    first, second = (str(home.path / name) for name in ("first.html", "second.md"))
    given = ("--source", str(home.path / "survey.txt"), str(home.path / "draft.docx"))

    with home.process():
        checked = home.command("check", "--save", "--report", first, *given)
        session = checked.stdout.split()[-1]
        again = home.command("check", "--again", session)
        taken = home.command("check", "--report", first, *given)
    home.command("sessions", "export", session, "--report", second)

    assert "Suggested: “The tower is 74 m tall.”" in checked.stdout and checked.returncode == 3
    assert "no source has changed" in again.stdout and "never overwritten" in taken.stderr
    assert all("survey.txt" in (home.path / name).read_text() for name in (first, second))
