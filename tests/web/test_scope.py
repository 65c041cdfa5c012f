"""Where breezed looks, with a search engine that ignores all of it."""

from datetime import date, timedelta

import pytest

from tests.tables.staff import COLUMN, plans, reads
from tests.world import Answer, data, looks_up, one_by_one, page, uses, writes

QUESTION = "What is the Varnholt bridge toll for cars?"
HERE, ELSEWHERE = "127.0.0.1", "localhost"


def toll(crowns):
    return f"The Varnholt bridge toll for cars is {crowns} crowns, the council has confirmed."


def ago(days):
    return str(date.today() - timedelta(days))


@pytest.fixture(autouse=True)
def two_sites(home, world):
    home.tables["fetch"]["allow_hosts"].append(f"{ELSEWHERE}:{world.port}")
    world.models["decide"] = looks_up("Varnholt toll")


def elsewhere(world, *paragraphs, **options):
    url = world.site("Other", *paragraphs, **options).replace(HERE, ELSEWHERE)
    world.results[-1] = ("Other", url, toll(90))
    return url


def urls(turn):
    return [own["url"] for part in turn.parts("Sources") for own in part["output"]["sources"]]


async def test_too_little_is_searched_for_once_more_and_then_told(api, world):
    elsewhere(world, toll(90))
    turn = await api.ask(QUESTION, scope={"only": [HERE]})
    assert not urls(turn) and not world.at("/site")
    first, second = (seen.form["q"] for seen in world.at("/ddg"))
    assert first == f"Varnholt toll site:{HERE}" and second != first
    assert f"No page was found within your scope (only {HERE})" in turn.notices
    assert (await api.messages(turn.session))[0]["scope"] == {"only": [HERE]}


async def test_what_the_second_search_finds_is_used(api, world):
    elsewhere(world, toll(90))
    only_the_other = world.routes["/ddg"](None)
    trusted = [world.site("Tolls", toll(47)), world.site("Cars", f"Cars cross. {toll(47)} Yes.")]
    world.routes["/ddg"] = one_by_one(only_the_other, world.routes["/ddg"])
    turn = await api.ask(QUESTION, scope={"never": [ELSEWHERE]})
    assert urls(turn) and set(urls(turn)) <= set(trusted) and "scope" not in turn.notices


@pytest.mark.parametrize("by", ["header", "meta"])
async def test_a_redirect_out_of_the_scope_is_not_followed_nor_taken_from_the_cache(api, world, by):
    target = elsewhere(world, toll(90))
    world.results.clear()
    refresh = f'<meta http-equiv="refresh" content="0; url={target}">'
    moved = Answer(status=302, headers={"Location": target})
    answer = moved if by == "header" else Answer(refresh, kind="text/html")
    url = world.site("Tolls", answer=answer, snippet=toll(90))
    scope = {"never": [ELSEWHERE]}
    assert not urls(await api.ask(QUESTION, scope=scope))
    assert not [seen for seen in world.at("/site") if ELSEWHERE in seen.headers["host"]]
    assert urls(await api.ask(QUESTION)) == [url]
    turn = await api.ask(QUESTION, scope=scope)
    assert not urls(turn) and f"it leads to {ELSEWHERE}" in str(turn.parts("WebFetch"))


async def test_pages_are_held_to_their_own_dates_and_one_with_none_is_marked(api, world):
    world.site("Old", toll(30), date=ago(900), snippet=toll(30))
    world.site("Late", toll(60), date=ago(1))
    recent, undated = world.site("New", toll(47), date=ago(30)), world.site("Any", toll(48))
    turn = await api.ask(QUESTION, scope={"after": ago(30), "before": ago(2)})
    marks = {own["url"]: own.get("undated") for own in turn.found["sources"]}
    assert marks == {recent: None, undated: True} and "With no date" in turn.notices
    assert world.at("/ddg")[0].form["df"] == f"{ago(30)}..{ago(2)}"
    prompt = world.prompts("chat")[-1]
    assert f"New ({HERE}, {ago(30)})" in prompt and f"Any ({HERE}, no date)" in prompt


async def test_site_in_a_question_holds_though_the_model_drops_it_or_will_not_search(api, world):
    elsewhere(world, toll(90))
    trusted = world.site("Tolls", toll(47))
    for decision in (looks_up(f"Varnholt toll site:{ELSEWHERE}"), writes("no")):
        world.models["decide"] = decision
        assert urls(await api.ask(f"{QUESTION} site:http://{HERE}/tolls")) == [trusted]
    assert all(ELSEWHERE not in seen.form["q"] for seen in world.at("/ddg"))


async def test_a_banned_site_is_gone_from_follow_ups_scripts_and_the_next_start(home, world):
    other, trusted = elsewhere(world, toll(90)), world.site("Tolls", toll(47))
    async with home.daemon() as api:
        first = await api.ask(QUESTION)
        assert other in urls(first)
        await api.send("scope/never", site=other)
        world.models["decide"] = writes("no")
        assert urls(await api.ask("And what is that toll for cars?", sessionId=first.session)) == [
            trusted
        ]
    async with home.daemon() as api:
        found = await api.send("search", query="toll")
    assert [own["url"] for own in found["results"]] == [trusted] and found["leftOut"] == 1


async def test_a_site_that_is_banned_later_is_gone_from_what_goes_on_with_an_answer(api, world):
    target = elsewhere(world, toll(90))
    world.results.clear()
    world.site("Tolls", answer=Answer(status=302, headers={"Location": target}))
    world.models["chat"] = writes("The toll is 90 crowns [1].", finish="length")
    session = (await api.ask(QUESTION)).session
    await api.send("scope/never", site=ELSEWHERE)
    assert "banned" in (await api.ask("", sessionId=session, continues=True))[-1]["message"]
    world.models["decide"] = writes("no")
    for message, is_told in (("Make that shorter.", True), ("And that toll for cars?", False)):
        turn = await api.ask(message, sessionId=session)
        assert not urls(turn) and ("is banned" in turn.notices) == is_told
        assert toll(90) not in world.prompts("chat")[-1]


async def test_a_second_check_names_the_source_that_a_ban_took_from_it(api, world):
    other = elsewhere(world, toll(90))
    first = await api.ask(toll(90), check={"search": True})
    asked = (await api.messages(first.session))[0]["id"]
    await api.send("scope/never", site=ELSEWHERE)
    again = await api.ask(toll(90), sessionId=first.session, replaces=asked)
    assert f"no longer include {other}" in again.notices and not urls(again)


async def test_an_edited_table_keeps_no_cell_from_a_banned_site(api, world):
    other = elsewhere(world, "Kelm employed 640 people in 2030, most of them in its two yards.")
    world.models |= {"decide": plans(["Kelm"]), "chat": reads}
    first = await api.ask("/table Staff of Kelm in 2030")
    await api.send("scope/never", site=ELSEWHERE)
    edit = {"rows": ["Kelm"], "columns": [COLUMN], "keeps": first.message["id"]}
    again = await api.ask("/table Staff of Kelm in 2030", sessionId=first.session, table=edit)
    assert urls(first) == [other] and not urls(again) and "640" not in again.text


async def test_a_query_that_only_looks_like_an_operator_is_searched_as_typed(api, world):
    world.site("Styles", "Some styles.")
    found = await api.send("search", query="css before:hover")
    assert found["results"] and "not applied" in found["notes"][0]
    assert world.at("/ddg")[0].form["q"] == "css before:hover"


async def test_a_project_has_its_own_scope_which_no_message_can_widen(api, home, world):
    other, trusted = elsewhere(world, toll(90)), world.site("Tolls", toll(47))
    (project := home.path / "project").mkdir()
    await api.send("scope", cwd=str(project), scope={"only": [HERE]})
    assert urls(await api.ask(QUESTION, cwd=str(project))) == [trusted]
    assert other in urls(await api.ask(QUESTION))
    searches = len(world.at("/ddg"))
    turn = await api.ask(QUESTION, cwd=str(project), scope={"only": [ELSEWHERE]})
    assert "ruled out" in turn.notices and len(world.at("/ddg")) == searches
    stale = {"cwd": str(project), "scope": {}, "replaces": {}}
    assert (await api.http.post("/api/scope", json=stale)).status_code == 409


async def test_a_repeated_message_and_an_approved_plan_keep_their_scope(api, world):
    elsewhere(world, toll(90))
    trusted = world.site("Tolls", toll(47))
    first = await api.ask(QUESTION, scope={"only": [HERE]})
    asked = (await api.messages(first.session))[0]["id"]
    assert urls(await api.ask(QUESTION, sessionId=first.session, replaces=asked)) == [trusted]
    world.models["decide"] = one_by_one(writes('{"steps": ["Varnholt toll"]}'), looks_up("toll"))
    plan = await api.ask(f"/plan {QUESTION} -site:{ELSEWHERE}")
    assert urls(await api.ask("Go", sessionId=plan.session, planAction="execute")) == [trusted]


async def test_a_link_that_the_user_gives_is_read_wherever_it_is(api, world):
    url = elsewhere(world, answer=page("Other", toll(90)))
    world.models["decide"] = uses("fetch_url", {"url": url})
    turn = await api.ask(f"What does {url} say?", scope={"never": [ELSEWHERE]})
    assert urls(turn) == [url] and "but you gave its address" in turn.notices


async def test_each_backend_is_sent_the_scope_in_its_own_terms(home, world, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", "t")
    monkeypatch.setenv("BRAVE_API_KEY", "b")
    home.tables["search"] |= {
        "backends": ["tavily", "brave", "searxng", "wikipedia"],
        "searxng_url": f"{world.url}/searxng",
        "never_sites": ["https://www.c.a.org/x"],
    }
    for path in ("/tavily/search", "/brave", "/searxng/search"):
        world.routes[path] = data({"results": []})
    async with home.daemon() as api:
        await api.send("search", query="toll", scope={"only": ["a.org", "b.org"], "after": "20d"})
    tavily, brave, searxng = world.seen
    assert (tavily.json["query"], tavily.json["start_date"]) == ("toll", ago(20))
    assert tavily.json["include_domains"] == ["a.org", "b.org"]
    assert tavily.json["exclude_domains"] == ["c.a.org"]
    assert brave.query["q"] == searxng.query["q"] == "toll site:a.org OR site:b.org -site:c.a.org"
    assert brave.query["freshness"] == f"{ago(20)}to{ago(0)}"
    assert searxng.query["time_range"] == "month"


def test_the_flags_of_ask_are_a_scope_and_a_wrong_one_is_refused(home, world):
    other, trusted = elsewhere(world, toll(90)), world.site("Tolls", toll(47))
    shown = home.command("ask", "--not-site", other, "--after", "30d", QUESTION).stdout
    assert trusted in shown and other not in shown and "(no date)" in shown
    refused = home.command("ask", "--before", "3/5/26", QUESTION)
    assert refused.returncode == 1 and "2026-03-31" in refused.stderr
