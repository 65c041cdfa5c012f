import threading

import pytest
from playwright.sync_api import expect

from tests.ui.conftest import ask, say, serious_faults
from tests.world import HANG, one_by_one, writes

pytestmark = pytest.mark.browser


def test_a_first_visit_leads_to_an_answer_by_keyboard_alone(visitor, world):
    page = visitor.open()
    expect(page.locator("#where")).to_have_text("On this machine")
    assert not serious_faults(page)
    page.keyboard.type("Hello")
    page.keyboard.press("Enter")
    expect(page.locator(".prose")).to_have_text("Hello there.")
    expect(page.locator(".meta")).to_contain_text("chat")
    expect(page.get_by_label("Context used")).to_be_visible()
    assert "/s/" in page.url
    page.locator("article.assistant").get_by_label("Copy").press("Enter")
    expect(page.locator("#toast")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == "Hello there."


def test_the_switches_are_remembered_and_take_effect(visitor, world):
    page = visitor.open()
    page.get_by_label("Answer options").click()
    expect(page.get_by_label("Web search")).to_be_checked()
    assert not serious_faults(page)
    page.get_by_label("Web search").uncheck()
    page.get_by_label("Widgets").select_option("on")
    expect(page.locator("#input")).to_have_attribute(
        "placeholder", "Ask anything (web search is off)"
    )
    page = visitor.open()
    ask(page, "What is new?")
    assert not world.calls_to("decide") and "breeze-ui" in world.calls_to("chat")[0].prompt


def test_a_turn_can_be_queued_steered_stopped_and_continued(visitor, world):
    world.models["chat"] = one_by_one(
        writes("One", HANG), writes("Steered"), writes("Queued", HANG), writes("Rest")
    )
    page = visitor.open()
    say(page, "first")
    expect(page.locator(".prose")).to_have_text("One")
    say(page, "later")
    expect(page.get_by_label("Waiting messages")).to_contain_text("later")
    say(page, "now", "Control+Enter")
    expect(page.locator(".prose")).to_have_text(["One", "Steered", "Queued"])
    page.get_by_label("Stop").click()
    page.get_by_role("button", name="Continue").click()
    expect(page.locator(".prose")).to_have_text(["One", "Steered", "Queued Rest"])


def test_escape_stops_from_anywhere_and_a_message_left_waiting_says_so(visitor, world):
    world.models["chat"] = one_by_one(writes("One", HANG), writes("Two"))
    page = visitor.open()
    say(page, "first")
    expect(page.locator(".prose")).to_have_text("One")
    say(page, "later")
    expect(page.get_by_label("Waiting messages")).to_contain_text("later")
    page.locator(".prose").click()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Answer it now").click()
    expect(page.locator(".prose")).to_have_text(["One", "Two"])
    expect(page.get_by_label("Previous version")).to_have_count(0)


def test_reload_needs_no_chat_a_copy_has_its_sources_and_fork_asks_where(visitor, world):
    url = world.site("Zorvath", "The Zorvath lighthouse is 47 m tall.")
    page = visitor.open()
    say(page, "/reload")
    expect(page.locator("#toast")).to_have_text("Reloaded.")
    ask(page, "/search Zorvath").get_by_label("Copy").click()
    expect(page.locator("#toast")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == f"Hello there.\n\n[1] Zorvath {url}"
    say(page, "/fork")
    page.get_by_role("dialog").get_by_role("button", name="/search Zorvath").click()
    expect(page.locator("#input")).to_have_value("/search Zorvath")


def test_editing_and_regenerating_keep_every_branch(visitor, world):
    world.models["chat"] = one_by_one(writes("A"), writes("B"), writes("C"))
    page = visitor.open()
    ask(page, "original").get_by_label("Regenerate").click()
    expect(page.locator(".prose")).to_have_text("B")
    page.get_by_label("Edit").click()
    page.get_by_label("Your message", exact=True).fill("changed")
    page.get_by_role("dialog").get_by_role("button", name="Send").click()
    expect(page.locator(".prose")).to_have_text("C")
    expect(page.locator("article.assistant")).to_contain_text("3 / 3")
    for earlier in "BA":
        page.get_by_label("Previous version").click()
        expect(page.locator(".prose")).to_have_text(earlier)
    expect(page.locator(".bubble")).to_have_text("original")


def test_slash_commands_complete_and_run(visitor, world, home):
    (home.workspace / ".breezed/prompts").mkdir(parents=True)
    (home.workspace / ".breezed/prompts/haiku.md").write_text("A haiku on $ARGUMENTS")
    page = visitor.open()
    page.keyboard.type("/hai")
    expect(page.get_by_role("listbox").get_by_role("option")).to_have_count(1)
    assert not serious_faults(page)
    page.keyboard.press("Tab")
    page.keyboard.type("rain\n")
    page.locator(".meta").wait_for()
    assert "A haiku on rain" in world.calls_to("chat")[0].prompt
    say(page, "/name Poems")
    expect(page.locator("#title")).to_have_text("Poems")


def test_a_reload_and_a_second_tab_show_every_word_once(visitor, world):
    words, gates = [f"w{n} " for n in range(200)], [threading.Event(), threading.Event()]
    world.site("Page", "All the words from w0 to w199 are listed on this page.")
    world.models["chat"] = writes(
        "<think>hm</think>", *words[:50], gates[0], *words[50:120], gates[1], *words[120:]
    )
    first = visitor.open()
    say(first, "/search words")
    expect(first.locator(".prose")).to_contain_text("w49")
    first.reload()
    gates[0].set()
    expect(first.locator(".prose")).to_contain_text("w119")
    second = visitor.open(first.url)
    for tab in (first, second):
        for shown in (
            tab.get_by_label("Stop"),
            tab.locator(".card"),
            tab.locator("summary", has_text="Thinking"),
        ):
            expect(shown).to_be_visible()
    gates[1].set()
    for tab in (first, second):
        expect(tab.locator(".prose")).to_have_text("".join(words))


def test_a_restart_heals_by_itself_and_a_message_that_failed_is_kept(visitor, world):
    page = visitor.open()
    ask(page, "before")
    visitor.process.kill()
    visitor.process.wait()
    expect(page.locator("#offline")).to_be_visible()
    say(page, "during")
    expect(page.locator("#toast")).to_contain_text("not answering")
    visitor.start()
    expect(page.locator("#offline")).to_be_hidden()
    page.keyboard.press("Enter")
    expect(page.locator(".bubble")).to_have_text(["before", "during"])
