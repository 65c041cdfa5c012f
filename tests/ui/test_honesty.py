"""The page says what really happened, and what it has really tested."""

import json
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.library.test_library import RENT, put
from tests.mcp.test_client import QUESTION, SERVER
from tests.ui.conftest import ask, choose_folder, new_server_form, say, settings
from tests.world import data, refusal, uses, writes

pytestmark = pytest.mark.browser


def add_server(page, command):
    tab = page.get_by_role("tabpanel", name="Tools")
    tab.get_by_label("Name").fill("tides")
    tab.get_by_label("Command or address").fill(command)
    tab.get_by_role("button", name="Add and test").click()
    return tab


def test_a_server_is_replaced_only_when_asked_and_an_export_tells_of_a_denied_call(
    visitor, home, world
):
    (home.path / "description").write_text("Tides.")
    world.models["decide"] = uses("tides__high_tide", {"harbour": "Zorvath"})
    page = visitor.open()
    settings(page, "Tools")
    expect(add_server(page, f"{sys.executable} {SERVER}")).to_contain_text("Tools: high_tide")
    add_server(page, "other --flag")
    question = page.get_by_role("dialog", name="Replace the server")
    expect(question.locator("pre")).to_have_text([f"{sys.executable} {SERVER}", "other --flag"])
    page.keyboard.press("Escape")
    page.keyboard.press("Escape")

    say(page, QUESTION)
    page.get_by_role("button", name="Do not run").click()
    page.locator(".meta").wait_for()
    page.locator(".session button").click()
    with page.expect_download() as download:
        page.get_by_text("Export as Markdown").click()
    exported = Path(download.value.path()).read_text()
    assert "gave nothing" in exported and "Used tides" not in exported


def test_a_key_is_not_called_good_because_models_are_listed(visitor, world):
    page = visitor.open()
    form = new_server_form(page, "Open list", f"{world.url}/v1")
    form.get_by_label("Key").fill("sk-wrong")
    form.get_by_role("button", name="Add").click()

    added = page.locator("details.provider", has_text="Open list")
    expect(added.get_by_role("status")).to_contain_text("the key is not proven")
    expect(added.locator(".good")).to_have_count(0)

    page.get_by_role("tab", name="Search").click()
    page.locator("summary", has_text="Brave").click()
    advice = page.locator("details.provider", has_text="Brave").get_by_text("Switch it on above")
    expect(advice).to_be_visible()
    page.get_by_label("Use Brave Search").click()
    expect(advice).to_be_hidden()


def test_a_report_says_that_the_search_was_down(visitor, world):
    world.routes["/ddg"] = refusal(500)
    world.models["decide"] = lambda seen: (
        writes('{"steps": ["Tolls"]}')(seen) if "response_format" in seen.json else data({})
    )
    page = visitor.open()
    ask(page, "/plan What are the tolls?")
    page.get_by_role("button", name="Start research").click()

    expect(page.locator("article.assistant").last).to_contain_text("the search failed")
    expect(page.get_by_text("found nothing")).to_have_count(0)


def test_a_stopped_run_is_not_asked_for_again(visitor, world):
    world.models["decide"] = uses("run_python", {"code": "print(1)"})
    page = visitor.open()
    say(page, "/run wipe the disk")
    page.get_by_role("button", name="Do not run").wait_for()
    page.get_by_label("Stop").click()
    expect(page.get_by_text("Stopped.")).to_be_visible()
    say(page, "/run add up")
    page.get_by_role("button", name="Do not run").wait_for()

    assert "The user stopped this request" in world.prompts("decide")[-1]


def test_the_link_to_a_file_that_was_renamed_says_so_in_words(visitor, home, world):
    put(home.path, {"papers/lease.txt": RENT})
    world.models["chat"] = writes("The rent is 940 crowns a month [1].")
    page = visitor.open()
    settings(page, "Library")
    page.get_by_role("button", name="Add a folder", exact=True).click()
    choose_folder(page, home.path / "papers")
    expect(page.get_by_role("tabpanel", name="Library")).to_contain_text("1 file read.")
    page.keyboard.press("Escape")
    link = ask(page, "What is the Zorvath rent?").locator("a.cite").get_attribute("href")
    (home.path / "papers/lease.txt").rename(home.path / "papers/old.txt")
    page.goto(visitor.url + link)

    expect(page.locator("body")).to_contain_text("may have been renamed")
    expect(page.locator("body")).not_to_contain_text("{")


def test_imported_chats_appear_and_a_search_keeps_its_signs(visitor, home, tmp_path):
    chats = [
        {"uuid": text, "name": text, "chat_messages": [{"sender": "human", "text": text}]}
        for text in ("Is C++ hard?", "Can a cat do C?")
    ]
    (tmp_path / "chats.json").write_text(json.dumps(chats))
    page = visitor.open()
    page.get_by_text("Your chats will be here.").wait_for()
    assert home.command("sessions", "import", str(tmp_path / "chats.json")).returncode == 0
    expect(page.locator(".session")).to_have_count(2)

    page.get_by_label("Search history").fill("C++")
    expect(page.locator(".session")).to_contain_text(["Is C++ hard?"])
    expect(page.locator(".session")).to_have_count(1)


def test_an_empty_edit_is_refused_in_a_persons_words(visitor):
    page = visitor.open()
    ask(page, "Hello")
    page.get_by_label("Edit", exact=True).click()
    page.get_by_label("Your message", exact=True).fill("")
    page.get_by_role("dialog").get_by_role("button", name="Send").click()

    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("The message is blank")
