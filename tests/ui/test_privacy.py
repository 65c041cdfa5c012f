"""What must never be sent by mistake."""

import pytest
from playwright.sync_api import expect

from tests.ui.conftest import ask, say, serious_faults
from tests.world import data, looks_up, refusal, writes

pytestmark = pytest.mark.browser


def test_a_switch_flipped_in_one_tab_shows_and_holds_in_another(visitor, world):
    world.models["decide"] = looks_up("secret")
    old, new = visitor.open(), visitor.open()
    new.get_by_label("Answer options").click()
    new.get_by_label("Web search").uncheck()
    expect(old.get_by_placeholder("web search is off")).to_be_visible()
    ask(old, "What is the secret?")
    assert not world.at("/ddg")


def test_a_picked_model_stays_picked_when_its_server_is_down_at_start_up(visitor, home, world):
    home.tables["providers.desk"] = {"base_url": f"{world.url}/desk"}
    world.routes["/desk/models"] = data({"data": [{"id": "mine"}]})
    page = visitor.open()
    page.locator("#model").select_option("desk/mine")
    visitor.process.terminate()
    visitor.process.wait()
    world.routes["/desk/models"] = refusal(502)
    visitor.start()

    page.reload()
    expect(page.locator("#model option:checked")).to_have_text("mine (unreachable)")
    say(page, "My diagnosis is private")

    expect(page.locator("article.assistant .note.error")).to_be_visible()
    assert not world.prompts("chat")


def test_what_was_kept_off_the_web_says_so_and_one_click_looks_anyway(visitor, world):
    world.models["decide"] = looks_up("ferry timetable")
    page = visitor.open()
    answer = ask(page, "Improve this: the Zorvath ferry timetable for winter")
    expect(answer).to_contain_text("The web was not searched")
    assert not world.at("/ddg") and not serious_faults(page)

    page.get_by_role("button", name="Search anyway").click()

    expect(page.locator("article.assistant")).to_contain_text("Searched “ferry timetable”")


def test_a_mistyped_command_and_a_tap_beside_the_drawer_send_nothing(visitor, world):
    page = visitor.open()
    say(page, "/lunhc my private words")
    expect(page.get_by_role("alert")).to_contain_text("no command /lunhc")
    page.set_viewport_size({"width": 390, "height": 700})
    page.get_by_label("Message", exact=True).fill("A draft")
    send = page.get_by_label("Send").bounding_box()
    page.get_by_role("button", name="History", exact=True).click()
    page.touchscreen.tap(send["x"] + send["width"] / 2, send["y"] + send["height"] / 2)
    expect(page.locator("#sidebar")).to_be_hidden()
    ask(page, "Hello there")
    assert not any("private" in text or "draft" in text for text in world.prompts("chat"))


def test_typing_beside_a_waiting_plan_changes_it_and_searches_nothing(visitor, world):
    world.models["decide"] = writes('{"title": "Tolls", "steps": ["Find the toll"]}')
    page = visitor.open()
    ask(page, "/plan What are the tolls?")
    answer = ask(page, "Add a step about my tunnel")
    expect(answer.get_by_role("group", name="Research plan")).to_be_visible()
    assert not world.at("/ddg")


def test_a_picked_file_stays_with_its_chat(visitor):
    page = visitor.open()
    ask(page, "Hi")
    file = {"name": "pay.txt", "mimeType": "text/plain", "buffer": b"My pay"}
    page.locator("#picker").set_input_files(file)
    expect(page.get_by_label("Remove pay.txt")).to_be_visible()

    page.get_by_role("link", name="New chat").first.click()
    expect(page.get_by_label("Remove pay.txt")).to_have_count(0)
    page.go_back()
    expect(page.get_by_label("Remove pay.txt")).to_be_visible()
