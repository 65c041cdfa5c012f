"""What a watch takes for a change, and what it does not."""

from xml.etree import ElementTree

import pytest

from tests.library.test_library import current, put, shelve, until
from tests.rig import soon, text_of
from tests.watches.town import QUESTION, publish, toll, watch
from tests.world import refusal, writes

ATOM = "{http://www.w3.org/2005/Atom}"
REWORDED = "Cars pay a toll of 47 crowns to cross the Varnholt bridge, said spokeswoman Ann Lee."
ASIDE = "The Varnholt bridge, which takes no toll from bicycles, carries 9,000 cars a day."


async def test_a_change_is_checked_cited_and_set_beside_what_was_said(api, world, tolls):
    watched = await watch(api)
    assert not (await watched.row())["unread"]
    publish(world, tolls, toll(52), date="2026-03-01")
    assert await watched.has_changed() and not await watched.has_changed()
    _, first, asked, report = await watched.messages()
    assert "47 crowns" in text_of(first) and "change" not in first and text_of(asked) == QUESTION
    assert "52 crowns" in text_of(report) and "47 crowns" in report["change"]["before"]
    (found,) = (part["output"] for part in report["parts"] if part["type"] == "tool-Sources")
    assert [own["verdict"] for own in found["citations"]] == ["supported"]
    assert (await watched.row())["unread"]
    assert not (await api.send("watches/read", id=watched.id))["watches"][0]["unread"]


async def test_a_rewording_a_copy_or_an_old_page_is_no_change_and_calls_no_model(api, world, tolls):
    publish(world, tolls, toll(47), "Updated at 10:32. Read by 1,204 people.", date="2026-03-01")
    watched = await watch(api)
    calls = len(world.at("/v1/chat"))
    assert not await watched.has_changed()
    publish(world, tolls, toll(47), "Updated at 11:05. Read by 1,377 people.", date="2026-03-01")
    assert not await watched.has_changed()
    publish(world, tolls, REWORDED, date="2026-03-01")
    assert not await watched.has_changed()
    world.site("Copy", toll("forty-seven"), ASIDE, date="2026-04-01")
    world.site("Archive", toll(30), date="2019-01-01")
    assert not await watched.has_changed()
    assert len(world.at("/v1/chat")) == calls == 1 and len(await watched.messages()) == 2
    publish(world, tolls, REWORDED.replace("47", "52"), date="2026-03-01")
    assert await watched.has_changed()


async def test_one_new_page_is_heard_against_old_ones_and_its_copies_are_not(api, world, tolls):
    second = world.site("Cars", f"It is settled. {toll(47)}", date="2026-03-02")
    watched = await watch(api)
    world.site("Rise", toll(52), date="2026-06-01")
    assert await watched.has_changed()
    report = (await watched.messages())[-1]
    assert "52 crowns" in text_of(report) and "47 crowns" not in world.prompts("chat")[-1]
    assert f"is still in {tolls}" in " ".join(report["notices"])
    publish(world, second, toll(52))
    world.site("Late copy", toll(47))
    assert not await watched.has_changed()


async def test_a_page_that_goes_back_has_changed_again(api, world, tolls):
    watched = await watch(api)
    for crowns in (52, 47, 52):
        publish(world, tolls, toll(crowns))
        assert await watched.has_changed()


@pytest.mark.parametrize(
    ("question", "before", "copy", "after"),
    [
        (
            "Who is the mayor of Varnholt?",
            "The mayor of Varnholt is Ilse Quandt, who won 61% of the vote.",
            "Ilse Quandt, 54, is the mayor of Varnholt.",
            "The mayor of Varnholt is Tomas Brell, who won 61% of the vote.",
        ),
        (
            "When does the Varnholt bridge open?",
            "The Varnholt bridge will open on 3 May 2031.",
            "On May 3, 2031, the 800 m Varnholt bridge is to open.",
            "The Varnholt bridge will open on 3 June 2031.",
        ),
        (
            "Is the Varnholt ferry running?",
            "The Varnholt ferry is running as usual.",
            "As usual, the Varnholt ferry is running.",
            "The Varnholt ferry is not running as usual.",
        ),
        (
            "Wie hoch ist die Maut der Varnholter Brücke?",
            "Die Maut der Varnholter Brücke beträgt für Autos 4,70 Euro.",
            "Autos zahlen auf der Varnholter Brücke eine Maut von 4,70 Euro.",
            "Die Maut der Varnholter Brücke beträgt für Autos 5,20 Euro.",
        ),
    ],
)
async def test_a_name_a_date_or_a_denial_is_a_change(
    api, world, tolls, question, before, copy, after
):
    publish(world, tolls, before)
    watched = await watch(api, question)
    world.site("Copy", copy)
    assert not await watched.has_changed()
    publish(world, tolls, after)
    assert await watched.has_changed()


@pytest.mark.parametrize(
    ("question", "sentence", "old", "new", "is_a_change"),
    [
        (QUESTION, "The Varnholt bridge toll for cars is {} crowns today.", "47", "47.40", True),
        (QUESTION, "The Varnholt bridge toll for cars is 47 {} today.", "crowns", "euros", True),
        (QUESTION, "The Varnholt bridge toll for cars is {}, and for vans 52.", "47", "52", True),
        (QUESTION, "The Varnholt bridge toll for cars is {} crowns.", "1,200", "1200", False),
        ("When does the ferry leave?", "The Varnholt ferry leaves at {}.", "10:30", "14:45", True),
        (
            "When does it reopen?",
            "The Varnholt bridge will reopen on {}.",
            "Monday",
            "Friday",
            True,
        ),
        ("Latest Zorvath version?", "The latest Zorvath version is {} now.", "3.1", "3.10", True),
        (
            "Is the bridge open?",
            "The old bridge is {} to all heavy traffic.",
            "open",
            "closed",
            True,
        ),
        ("Is the bridge open?", "As of {} May 2026, the old bridge is open.", "3", "4", False),
    ],
)
async def test_an_edit_is_compared_exactly(
    api, world, tolls, question, sentence, old, new, is_a_change
):
    publish(world, tolls, sentence.format(old))
    world.models["chat"] = writes(f"{sentence.format(old)[:-1]} [1].")
    watched = await watch(api, question)
    publish(world, tolls, sentence.format(new))
    assert await watched.has_changed() == is_a_change


async def test_a_figure_beside_the_answer_may_change(api, world, tolls):
    sentence = "The Varnholt bridge toll for cars is {} crowns, paid by {} drivers so far."
    publish(world, tolls, sentence.format(47, "9,120"))
    world.models["chat"] = writes("The Varnholt bridge toll for cars is 47 crowns [1].")
    watched = await watch(api)
    for crowns, drivers, is_a_change in ((47, "9,877", False), (47, 11, False), (52, 12, True)):
        publish(world, tolls, sentence.format(crowns, drivers))
        assert await watched.has_changed() == is_a_change


async def test_a_page_that_only_ever_gives_its_snippet_is_watched_by_that(api, world, tolls):
    world.routes[tolls.removeprefix(world.url)] = refusal(403)
    world.results[0] = ("Tolls", tolls, toll(47))
    watched = await watch(api)
    assert not await watched.has_changed()
    world.results[0] = ("Tolls", tolls, toll(52))
    assert await watched.has_changed()


async def test_what_had_no_answer_gets_one(api, world):
    world.results.clear()
    watched = await watch(api)
    assert "Nothing was found" in text_of((await watched.messages())[-1])
    world.site("Tolls", toll(47))
    assert await watched.has_changed()


async def test_a_change_that_the_model_failed_on_is_not_lost(api, world, tolls):
    watched, working = await watch(api), world.models["chat"]
    publish(world, tolls, toll(52))
    world.models["chat"] = refusal(401, "bad key")
    assert "bad key" in (await api.send("watches/run", id=watched.id))["error"]
    world.models["chat"] = working
    assert await watched.has_changed() and "error" not in await watched.row()


async def test_a_page_that_cannot_be_read_is_a_failure_and_not_a_change(api, world, tolls):
    watched = await watch(api)
    world.results[0] = ("Tolls", tolls, toll(90))
    world.routes[tolls.removeprefix(world.url)] = refusal(503)
    assert "503" in (await api.send("watches/run", id=watched.id))["error"]


async def test_a_link_is_watched_without_a_search(api, world, tolls):
    watched = await watch(api, f"What is the bridge toll for cars at {tolls} ?")
    publish(world, tolls, toll(52))
    assert await watched.has_changed() and not world.at("/ddg")
    await api.send("scope/never", site=tolls)
    assert "never to be used" in (await api.send("watches/run", id=watched.id))["error"]


async def test_ones_own_affairs_are_watched_in_the_library_alone(api, home, world):
    rent = "The rent for my Zorvath flat is {} crowns a month, due on the third."
    folder = await shelve(api, home, {"lease.txt": rent.format(940)})
    watched = await watch(api, "What is the rent for my Zorvath flat?")
    await api.send("chat/settings", "PATCH", switches={"webSearch": False})
    assert not await watched.has_changed()
    put(folder, {"lease.txt": rent.format(990)})
    await until(lambda: api.send("library/search", query="rent"), lambda own: "990" in str(own))
    await current(api)
    assert await watched.has_changed() and not world.at("/ddg")


async def test_the_feed_and_the_desktop_get_the_change_as_text(
    api, home, world, tolls, monkeypatch
):
    (program := home.path / "notify-send").write_text(
        f'#!/bin/sh\nprintf "%s\\n" "$@" >{home.path}/said'
    )
    program.chmod(0o700)
    monkeypatch.setenv("PATH", str(home.path), prepend=":")
    watched = await watch(api, f"-x <b>{QUESTION}\x08")
    publish(world, tolls, toll(52))
    world.models["chat"] = writes(
        "The toll is 99 crowns <script>x</script> ![a](http://a.test) [1]."
    )
    assert await watched.has_changed()
    await soon(lambda: (home.path / "said").exists())
    _, end_of_options, title, body = (home.path / "said").read_text().splitlines()
    assert (end_of_options, title) == ("--", f"-x <b>{QUESTION}")
    assert body.startswith("Not confirmed: ") and "<" not in body
    feed = await api.http.get("/api/watches/feed")
    (entry,) = ElementTree.fromstring(feed.content).findall(f"{ATOM}entry")
    html = entry.findtext(f"{ATOM}content")
    assert (
        "99 crowns" in html and "47 crowns" in html and "<script" not in html and "<img" not in html
    )
    assert entry.find(f"{ATOM}link").get("href").endswith(f"/s/{watched.session}")
