"""Whole documents, budgets and follow-ups."""

import re

import pytest
import trio

from breezed.evidence import rank
from tests.documents.pdfs import pdf
from tests.rig import attached, soon
from tests.world import HANG, looks_up, one_by_one, refusal, uses, writes

FACT = "The Varnholt bridge toll for cars is 47 crowns."
BESIDE = "Work on the deck ended in 1902, after nine years of storms and strikes."
REPORT = pdf(
    *(
        "\n".join(f"Minute K{page}Q{n} records a talk about paint and gulls." for n in range(40))
        for page in range(1, 30)
    )
)


def minutes(count):
    return [
        f"Minute {n} records a talk about paint, gulls and item K{n}Q, and supper."
        for n in range(count)
    ]


def fees(count):
    return "town,kind,fee\n" + "".join(
        f"Town {n},{('port', 'farm')[n % 2]},{n}\n" for n in range(count)
    )


def ask_about(api, question, name, content, **fields):
    return api.ask(question, webSearch=False, attachments=[attached(name, content)], **fields)


async def test_a_summary_covers_every_page_and_is_checked_against_the_document_itself(api, world):
    claim = "Minute K29Q7 records a talk about paint and gulls"
    world.models["chat"] = lambda seen: writes(
        f"{claim} [1]." if seen.json.get("stream") else "NOTES"
    )(seen)

    frames = await ask_about(api, "Summarise this", "report.pdf", REPORT)

    *sections, last = world.calls_to("chat")
    assert len(set(re.findall(r"K\d+Q\d+", " ".join(seen.prompt for seen in sections)))) == 29 * 40
    assert last.prompt.count("NOTES") == len(sections) > 1
    (source,), (citation,) = frames.found["sources"], frames.found["citations"]
    assert source["extent"] == "all 29 pages" and "NOTES" not in " ".join(source["passages"])
    assert (citation["verdict"], citation["quote"]) == ("supported", f"{claim}.")
    assert any(
        "section 2 of" in frame["state"].get("message", "") for frame in frames.only("state")
    )


async def test_a_section_that_fails_costs_only_itself_and_the_answer_says_so(api, world):
    world.models["chat"] = one_by_one(writes("Notes"), refusal(400), writes("Notes"))

    frames = await ask_about(api, "Summarise this", "report.pdf", REPORT)

    coverage = frames.found["sources"][0]["coverage"]
    assert re.search(r"leaves out pages \d+–\d+", frames.notices)
    assert coverage["of"] / 2 < coverage["read"] < coverage["of"]


async def test_stop_ends_the_reading_of_sections(api, world):
    world.models["chat"] = HANG
    async with api.turn(
        "Summarise this", webSearch=False, attachments=[attached("a.pdf", REPORT)]
    ) as reading:
        session = (await reading.until("start")).session
        await soon(lambda: world.calls_to("chat"))
        await api.send("chat/abort", sessionId=session)
        assert (await reading.until("done")).message["stopReason"] == "aborted"
    assert len(world.calls_to("chat")) == 1


async def test_a_list_too_long_for_one_prompt_loses_no_item(api, world):
    world.models["chat"] = lambda seen: writes("\n".join(re.findall(r"K\d+Q", seen.prompt)))(seen)

    frames = await ask_about(api, "List every item", "a.txt", "\n\n".join(minutes(4000)))

    assert len(set(re.findall(r"K\d+Q", frames.text))) == 4000


async def test_past_the_limit_the_user_is_told_before_any_model_is_called(api, world):
    frames = await ask_about(api, "Summarise this", "a.txt", "\n\n".join(minutes(30_000)))

    assert "2,000,000" in frames[-1]["message"] and not world.calls_to("chat")


async def test_a_total_over_a_table_that_does_not_fit_is_computed_and_run_is_offered(api, world):
    world.models["chat"] = writes("The total fee is 12497500 [1].")

    frames = await ask_about(
        api, "What is the total fee, and that of each farm?", "a.csv", fees(5000)
    )

    prompt = world.calls_to("chat")[0].prompt
    assert "| fee | 5000 | 12497500 |" in prompt and "| fee | 2500 | 6250000 |" in prompt
    assert "/run" in frames.notices and "of 5,000 rows" in frames.found["sources"][0]["extent"]
    assert frames.found["citations"][0]["verdict"] == "supported"


async def test_what_a_total_leaves_out_is_told_to_the_user(api):
    rows = "".join(f"Item {n},{101 + n}\n" for n in range(20))
    frames = await ask_about(api, "What is the total?", "a.csv", f"what,cost\n{rows}X,n/a\n,2210")
    assert "row 23 (2210)" in frames.notices and "row 22 (n/a)" in frames.notices


async def test_this_file_is_the_newest_and_versions_are_told_apart(api, world):
    session = (await ask_about(api, "Keep this", "lease.txt", "The rent is 940.")).session

    newest = await ask_about(
        api, "Summarise this file", "lease.txt", "The rent is 990.", sessionId=session
    )
    both = await api.ask(
        "What changed between the two versions?", sessionId=session, webSearch=False
    )

    assert [source["passages"] for source in newest.found["sources"]] == [["The rent is 990."]]
    assert {source["title"]: source["passages"][0] for source in both.found["sources"]} == {
        "lease.txt (version 2, the newest)": "The rent is 990.",
        "lease.txt (version 1)": "The rent is 940.",
    }


async def test_a_follow_up_has_the_cited_passage_and_its_neighbours_under_the_same_number(
    home, world
):
    home.tables["evidence"]["max_chars"] = 700
    world.site(
        "Cars", "Varnholt bridge toll: cars pay the Varnholt bridge toll at the gate, in crowns."
    )
    url = world.site("Tolls", *minutes(200), FACT, BESIDE, *minutes(400)[200:])
    world.models |= {"decide": looks_up("Varnholt bridge toll cars"), "chat": writes(FACT)}
    async with home.daemon() as api:
        first = await api.ask("What is the Varnholt bridge toll for cars?")
    world.models["decide"], requests = writes("no"), len(world.at("/site") + world.at("/ddg"))

    async with home.daemon() as api:
        second = await api.ask("When was it finished?", sessionId=first.session)
        other = await api.ask("Write a limerick about the moon", sessionId=first.session)
        await api.http.delete("/api/chat/session", params={"sessionId": first.session})
        kept = await api.core.shared.store.read(
            lambda db: db.execute("SELECT * FROM pages").fetchall()
        )

    before, after = (
        {s["url"]: s["n"] for s in frames.found["sources"]} for frames in (first, second)
    )
    assert after[url] == before[url] and FACT in world.calls_to("chat")[1].prompt
    assert BESIDE in world.calls_to("chat")[1].prompt and not other.parts("Sources")
    assert len(world.at("/site") + world.at("/ddg")) == requests and not kept


async def test_the_budget_follows_the_window_and_then_the_speed_that_was_seen(home, world, clock):
    home.tables["providers.stub"]["context_window"] = 128_000
    world.site("Minutes", *minutes(2000))
    world.models["decide"] = looks_up("paint gulls")
    waited = []

    async def slow(seen):
        await soon(lambda: waited)
        return writes("So.")(seen)

    async def wait_a_minute():
        await soon(lambda: world.calls_to("chat"))
        clock.jump(60)
        waited.append(True)

    world.models["chat"] = slow
    async with home.daemon() as api, trio.open_nursery() as nursery:
        nursery.start_soon(wait_a_minute)
        for _ in range(2):
            await api.ask("What of paint and gulls?")

    first, second = (len(seen.prompt) for seen in world.calls_to("chat"))
    assert 50_000 < first < 63_000 and first / 7 < second < first / 5


async def test_a_section_that_overflows_is_read_in_halves(api, world):
    def lists(seen):
        items = re.findall(r"K\d+Q", seen.prompt)
        is_the_first = len(world.calls_to("chat")) == 1
        return refusal(400, "context length") if is_the_first else writes("\n".join(items))(seen)

    world.models["chat"] = lists

    frames = await ask_about(api, "List every item", "a.txt", "\n\n".join(minutes(600)))

    assert len(set(re.findall(r"K\d+Q", frames.text))) == 600 and not frames.notices


async def test_a_capable_model_can_say_that_all_of_a_file_is_needed(api, world):
    world.models["decide"] = uses("read_whole_file", {"purpose": "summary"})

    frames = await api.ask("Tiivistä tämä", attachments=[attached("a.pdf", REPORT)])

    assert frames.found["sources"][0]["extent"] == "all 29 pages"
    assert len(world.calls_to("decide")) == 1 and "Minute" not in world.prompts("decide")[0]


async def test_the_first_of_many_files_is_still_there_when_a_question_names_it(api, world):
    session = None
    for n in range(1, 23):
        file = f"bill-{n}.txt", f"The amount due is {n}00 crowns."
        session = (await ask_about(api, "Keep this", *file, sessionId=session)).session

    summary = await api.ask("Summarise bill-1", sessionId=session, webSearch=False)
    asked = await api.ask("What is due in bill-1.txt?", sessionId=session, webSearch=False)

    assert [source["title"] for source in summary.found["sources"]] == ["bill-1.txt"]
    assert "is 100 crowns" in world.prompts("chat")[-1] and not asked.notices


async def test_of_large_earlier_files_only_what_has_the_questions_words_is_ranked(
    api, world, monkeypatch
):
    text = "\n\n".join([*minutes(9000), FACT, *minutes(3000)])
    session = (await ask_about(api, "Keep this", "a.txt", text)).session
    await ask_about(api, "And this", "b.csv", fees(40_000), sessionId=session)
    ranked, score = [], rank.score
    monkeypatch.setattr(rank, "score", lambda *given: ranked.append(given[1]) or score(*given))

    toll = await api.ask("What is the Varnholt toll?", sessionId=session, webSearch=False)
    town = await api.ask("What kind is Town 31007?", sessionId=session, webSearch=False)
    await api.ask("What is the total fee?", sessionId=session, webSearch=False)

    assert sum(unit.cost for unit in ranked[0].units) < len(text) / 2
    (source,) = (source for source in toll.found["sources"] if source["title"] == "a.txt")
    at = next(at for at, passage in enumerate(source["passages"]) if FACT in passage)
    first, _, last = source["locators"][at].split()[-1].partition("–")
    assert int(first) <= 18_001 <= int(last or first)
    assert source["coverage"]["of"] == pytest.approx(len(text), rel=0.03)
    assert "| Town 31007 | farm |" in world.prompts("chat")[-2] and town.found["sources"]
    assert "| fee | 40000 | 799980000 |" in world.prompts("chat")[-1]
