import contextlib
import gzip
from urllib.parse import quote

import pytest
import trio

from breezed import net
from breezed.errors import UpstreamError
from breezed.web.backends.base import REST_SECONDS, Hit, Query
from breezed.web.cache import Cache
from breezed.web.searcher import CACHE_SECONDS, Searcher
from tests.rig import soon
from tests.world import HANG, Answer, data, looks_up, refusal

URL = "https://zorvath.example/light"
PATHS = {
    "tavily": "/tavily/search",
    "brave": "/brave",
    "searxng": "/searxng/search",
    "duckduckgo": "/ddg",
    "wikipedia": "/wikipedia",
}
CHALLENGE = '<form id="challenge-form"><div class="anomaly-modal__title">Bots</div></form>'
DUCK_PAGE = f"""<div id="links">
<div class="result result--ad"><a class="result__a" href="https://ad.example/">Ad</a></div>
<div class="web-result"><a class="result__a"
 href="//duckduckgo.com/l/?uddg={quote("https://duckduckgo.com/y.js?a=1")}">Ad</a></div>
<div class="web-result"><a class="result__a"
 href="//duckduckgo.com/l/?uddg={quote(URL, safe="")}&amp;rut=1">Light</a>
<div class="result__extras__url">zorvath.example
<span>&nbsp; 2031-03-02T00:00:00.0000000</span></div>
<a class="result__snippet">It's <b>47 m</b>.</a></div></div>"""
ROW = {"title": "Light", "url": URL}
REPLIES = {
    "tavily": data(
        {
            "results": [
                ROW | {"content": "It's 47 m.", "published_date": "Sun, 02 Mar 2031 10:00:00 GMT"}
            ]
        }
    ),
    "brave": data(
        {
            "web": {
                "results": [
                    ROW | {"description": "It&#x27;s 47 m.", "page_age": "2031-03-02T10:00:00"}
                ]
            }
        }
    ),
    "searxng": data(
        {"results": [ROW | {"content": "It's 47 m.", "publishedDate": "2031-03-02T10:00:00"}]}
    ),
    "duckduckgo": Answer(DUCK_PAGE, kind="text/html"),
    "wikipedia": data(
        {"query": {"pages": {"7": {"title": "Light", "fullurl": URL, "extract": "It's 47 m."}}}}
    ),
}


@pytest.fixture
async def search(home, world, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", "tavily-key")
    monkeypatch.setenv("BRAVE_API_KEY", "brave-key")
    home.tables["search"]["searxng_url"] = f"{world.url}/searxng"
    world.routes |= {PATHS[name]: reply for name, reply in REPLIES.items()}

    async def search(typed, *backends):
        home.tables["search"]["backends"] = backends
        return await searcher.search(home.config(), Query.parse(typed))

    async with contextlib.aclosing(Searcher()) as searcher:
        yield search


@pytest.mark.parametrize("name", PATHS)
async def test_every_backend_gives_a_title_an_address_a_snippet_and_its_date(search, name):
    found = await search("zorvath", name)

    assert found.hits == [
        Hit("Light", URL, "It's 47 m.", "" if name == "wikipedia" else "2031-03-02")
    ]


async def test_recency_and_site_limits_reach_each_backend_that_has_them(search, world):
    for name in PATHS:
        await search("zorvath site:zorvath.example past:week", name)

    tavily, brave, searxng, duck = world.seen  # Wikipedia cannot have a page of that site.
    limited = "zorvath site:zorvath.example"
    assert [tavily.json[key] for key in ("query", "time_range", "include_domains")] == [
        "zorvath",
        "week",
        ["zorvath.example"],
    ]
    assert brave.query == {
        "q": limited,
        "count": "8",
        "freshness": "pw",
        "text_decorations": "false",
    }
    assert searxng.query == {"q": limited, "format": "json", "time_range": "week"}
    assert duck.form == {"q": limited, "kl": "wt-wt", "df": "w"}


async def test_a_key_goes_to_its_own_backend_alone(search, world):
    for name in PATHS:
        await search("zorvath", name)

    keys = [[value for value in seen.headers.values() if "-key" in value] for seen in world.seen]
    assert keys == [["Bearer tavily-key"], ["brave-key"], [], [], []]
    assert world.seen[-1].headers["user-agent"].startswith("breezed/")


async def test_a_backend_without_its_key_is_skipped(search, world, monkeypatch):
    monkeypatch.delenv("TAVILY_API_KEY")

    assert (await search("zorvath", "tavily", "duckduckgo")).notes == []
    with pytest.raises(UpstreamError, match="No backend is set up"):
        await search("zorvath", "tavily")
    assert not world.at("/tavily")


@pytest.mark.parametrize("name", PATHS)
@pytest.mark.parametrize(
    "broken",
    [refusal(500), Answer("<html>Hi</html>"), data([1]), Answer(b"\xff\xfe"), Answer("x", 302)],
)
async def test_any_failure_falls_to_the_next_backend_with_its_reason(search, world, name, broken):
    spare = "wikipedia" if name != "wikipedia" else "brave"
    world.routes[PATHS[name]] = broken

    found = await search("zorvath", name, spare)

    assert found.backend == spare and [note.partition(":")[0] for note in found.notes] == [name]


@pytest.mark.parametrize(
    ("name", "refused", "reason"),
    [
        ("duckduckgo", Answer(CHALLENGE, 202), "blocking"),
        ("duckduckgo", Answer(CHALLENGE), "blocking"),
        ("tavily", data({"detail": {"error": "cap"}}, 432), "out of credits"),
        ("tavily", data({"detail": {"error": "key"}}, 401), "TAVILY_API_KEY"),
        ("tavily", Answer("<html>slow down</html>", 429), "rate limited"),
        ("brave", refusal(422), "BRAVE_API_KEY"),
        ("searxng", refusal(403), "search.formats"),
        ("wikipedia", refusal(429, headers={"Retry-After": "30"}), "rate limited"),
    ],
)
async def test_a_backend_that_refuses_rests_and_is_tried_again_later(
    search, world, mock_clock, name, refused, reason
):
    world.routes[PATHS[name]] = refused
    for query in ("one", "two"):
        with pytest.raises(UpstreamError, match=reason):
            await search(query, name)
    assert len(world.seen) == 1

    world.routes[PATHS[name]] = REPLIES[name]
    mock_clock.jump(REST_SECONDS)
    assert (await search("three", name)).hits


async def test_three_queries_at_once_are_spaced_and_a_challenge_stops_the_rest(
    search, home, world, mock_clock
):
    home.tables["search"]["duckduckgo_interval_s"] = 2
    found = []

    async def ask(query):
        found.append(await search(query, "duckduckgo", "wikipedia"))

    async with trio.open_nursery() as nursery:
        for query in ("one", "two", "three"):
            nursery.start_soon(ask, query)
        while not found:
            await trio.lowlevel.checkpoint()
        mock_clock.jump(1.9)
        await trio.testing.wait_all_tasks_blocked(0.05)
        assert len(world.seen) == 1
        world.routes["/ddg"] = Answer(CHALLENGE, 202)
        mock_clock.jump(0.2)

    assert len(world.at("/ddg")) == 2
    assert [result.backend for result in found] == ["duckduckgo", "wikipedia", "wikipedia"]
    assert all("blocking" in result.notes[0] for result in found[1:])


async def test_a_search_is_cached_for_a_while(search, world, mock_clock):
    await search("zorvath", "brave")
    await search(" zorvath ", "brave")
    assert len(world.seen) == 1

    mock_clock.jump(CACHE_SECONDS)
    await search("zorvath", "brave")
    assert len(world.seen) == 2


async def test_a_full_cache_drops_its_oldest_entry():
    cache = Cache(60, 10)
    for key in "abc":
        cache.put(key, key, 4)
    cache.put("huge", "huge", 11)

    assert [cache.get(key) for key in ("a", "b", "c", "huge")] == [None, "b", "c", None]


async def test_a_silent_backend_is_given_up_on(search, home, world):
    home.tables["search"]["timeout_s"], world.routes["/brave"] = 0.05, HANG

    with pytest.raises(UpstreamError, match=r"brave: no reply in 0\.05 s"):
        await search("zorvath", "brave")
    await soon(lambda: all(seen.left for seen in world.seen))


async def test_no_results_is_not_a_failure_unless_the_engines_failed(search, world):
    world.routes["/ddg"] = Answer(
        '<div class="web-result result--no-result"><div class="no-results">No</div></div>'
    )
    world.routes |= {"/brave": data({}), "/wikipedia": data({"batchcomplete": ""})}
    world.routes["/searxng/search"] = data(
        {"results": [], "unresponsive_engines": [["bing", "CAPTCHA"]]}
    )

    found = await search("zorvath", "searxng", "brave", "duckduckgo", "wikipedia")

    assert (found.hits, found.notes) == ([], ["searxng: its engines failed (bing: CAPTCHA)"])


async def test_a_result_without_a_title_is_named_by_its_host_and_one_without_an_address_goes(
    search, world
):
    rows = [
        {"url": URL, "title": None},
        {"url": URL},
        {"title": "x"},
        {"url": "javascript:x()"},
        {"url": "http://"},
    ]
    world.routes["/searxng/search"] = data({"results": rows})

    assert (await search("zorvath", "searxng")).hits == [Hit("zorvath.example", URL, "")]


async def test_a_bang_is_searched_for_and_not_obeyed(search, world):
    await search("css !important", "duckduckgo")
    await search("css !important", "searxng")

    assert (world.seen[0].form["q"], world.seen[1].query["q"]) == (
        "css '!important'",
        "css important",
    )


async def test_a_compressed_reply_is_read_only_up_to_the_limit(search, world):
    def packed(body, encoding="gzip"):
        world.routes["/brave"] = Answer(
            gzip.compress(body, 1), headers={"Content-Encoding": encoding}
        )

    packed(REPLIES["brave"].body.encode())
    assert (await search("one", "brave")).hits

    packed(b" " * (net.REPLY_BYTES + 1))
    with pytest.raises(UpstreamError, match="too large"):
        await search("two", "brave")

    packed(gzip.compress(b"{}"), "gzip, gzip")
    with pytest.raises(UpstreamError, match="unsupported encoding"):
        await search("three", "brave")


async def test_search_and_pages_use_the_proxy_and_a_loopback_model_never_does(home, world, proxy):
    url = world.site("Zorvath", "The Zorvath lighthouse is 47 m tall.")
    proxy.routes = {world.url + path: answer for path, answer in world.routes.items()}
    world.models["decide"] = looks_up("zorvath")

    async with home.daemon() as api:
        assert not world.seen and not proxy.seen
        await api.ask("How tall is it?")

    assert [seen.path for seen in proxy.seen] == [f"{world.url}/ddg", url]
    assert all(seen.path.startswith("/v1") for seen in world.seen)


async def test_no_proxy_is_honoured(search, world, proxy, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")

    assert (await search("zorvath", "duckduckgo")).hits and not proxy.seen


async def test_a_snippet_that_is_cut_inside_a_character_is_still_a_result(search, world):
    world.routes[PATHS["tavily"]] = data({"results": [ROW | {"content": "Tall \ud83d"}]})

    assert (await search("zorvath", "tavily")).hits[0].snippet == "Tall"


@pytest.mark.parametrize(
    ("status", "told"), [(400, "HTTP 400"), (403, "refused"), (433, "spending"), (429, "for 2 min")]
)
async def test_tavilys_own_explanation_and_wait_are_kept(search, world, status, told):
    world.routes[PATHS["tavily"]] = data(
        {"detail": {"error": "Why"}}, status, {"retry-after": "100"}
    )
    await search("site:zorvath.example", "tavily", "duckduckgo")
    (note,) = (await search("a third", "tavily", "duckduckgo")).notes
    assert told in note and "(Why)" in note
    assert world.seen[0].json["query"] == "zorvath.example"


async def test_searxng_is_sent_the_words_that_it_would_take_for_orders(search, world):
    await search("!g headphones <100 a != b ::before", "searxng")
    assert world.seen[0].query["q"] == "g headphones < 100 a != b ::before"
