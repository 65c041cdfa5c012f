"""Nothing that was typed is lost: not to a reload, another tab, or another box."""

import json

import pytest
from playwright.sync_api import expect

from tests.ui.conftest import ask, choose_folder, say, settings
from tests.world import one_by_one, writes

pytestmark = pytest.mark.browser
FILE = {"name": "keel.txt", "mimeType": "text/plain", "buffer": b"The keel weighs 470 kg."}


@pytest.fixture
def in_project(visitor, home):
    (home.path / "boat").mkdir()
    (home.path / "boat/AGENTS.md").write_text("Use knots.")
    page = visitor.open()
    page.get_by_role("button", name="New project").click()
    choose_folder(page, home.path / "boat")
    return page


def write_a_draft(page):
    page.locator("#picker").set_input_files(FILE)
    page.get_by_label("Remove keel.txt").wait_for()
    page.locator("#input").fill("How heavy is the keel?")


def is_sent_whole(page, world):
    expect(page.locator("#input")).to_have_value("How heavy is the keel?")
    page.locator("#input").press("Enter")
    page.locator(".cards").wait_for()
    page.locator(".meta").wait_for()
    return all(part in world.prompts("chat")[-1] for part in ("470 kg", "Use knots."))


def test_a_reload_keeps_text_file_and_project_together(in_project, world):
    write_a_draft(in_project)
    in_project.reload()

    assert is_sent_whole(in_project, world)
    in_project.reload()
    in_project.locator(".meta").wait_for()
    expect(in_project.get_by_label("Attachments").get_by_role("listitem")).to_have_count(0)


@pytest.mark.parametrize("elsewhere", ["", "The draft of a new chat"])
def test_a_draft_outlives_its_chat_when_another_tab_deletes_that(
    in_project, visitor, world, elsewhere
):
    ask(in_project, "Hello")
    in_project.get_by_role("link", name="New chat").click()
    in_project.locator("#input").fill(elsewhere)
    in_project.go_back()
    in_project.locator(".meta").wait_for()
    write_a_draft(in_project)
    other = visitor.open()
    other.locator(".session button").click()
    other.locator("[popover]:popover-open").get_by_text("Delete").click()
    other.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(in_project.locator("#toast")).to_contain_text("no longer exists")

    assert is_sent_whole(in_project, world)
    in_project.get_by_role("link", name="New chat").click()
    expect(in_project.locator("#input")).to_have_value(elsewhere)


def test_saving_the_memory_keeps_a_line_that_it_has_not_seen(visitor, home):
    editing, other = visitor.open(), visitor.open()
    ask(other, "/remember I row")
    settings(editing, "Memory")
    memory = editing.get_by_role("textbox", name="Memory")
    expect(memory).to_have_value("- I row\n")
    ask(other, "/remember I hate walnuts")
    memory.fill("- I sail\n")
    editing.get_by_role("button", name="Save", exact=True).click()

    expect(memory).to_have_value("- I sail\n- I hate walnuts\n")
    assert (home.data / "memory.md").read_text() == "- I sail\n- I hate walnuts\n"


def test_an_edit_in_a_dialog_outlives_escape_back_and_a_reload_but_not_cancel(visitor):
    page = visitor.open()
    ask(page, "Hello")
    settings(page, "Memory")
    page.get_by_role("textbox", name="Memory").fill("I sail.")
    page.keyboard.press("Escape")
    edit, box = page.get_by_label("Edit", exact=True), page.get_by_label("Your message", exact=True)
    edit.click()
    box.fill("Good day")
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.go_forward()
    page.reload()
    for text in ("Good day", "Hello"):
        edit.click()
        expect(box).to_have_value(text)
        page.get_by_role("button", name="Cancel").click()

    settings(page, "Memory")
    expect(page.get_by_role("textbox", name="Memory")).to_have_value("I sail.")


def test_a_plan_does_not_start_over_a_change_that_was_only_typed(visitor, world):
    world.models["decide"] = writes('{"steps": ["Tolls"]}')
    page = visitor.open()
    ask(page, "/plan What are the tolls?")
    page.get_by_label("What to change").fill("Leave out bikes")
    page.reload()
    page.get_by_role("button", name="Start research").click()

    expect(page.locator("#toast")).to_contain_text("not in the plan yet")
    assert not world.at("/ddg")


def test_an_edited_step_goes_with_a_change_typed_in_the_main_box(visitor, world):
    long = "Find the toll that lorries of more than twelve tonnes pay on the old bridge"
    plans = (writes(json.dumps({"steps": steps})) for steps in (["Tolls"], [long]))
    world.models["decide"] = one_by_one(*plans)
    page = visitor.open()
    page.set_viewport_size({"width": 360, "height": 700})
    ask(page, "/plan What are the tolls?")
    page.get_by_label("Step", exact=True).fill("Tolls in Dunmar")
    ask(page, "Add lorries")

    assert "Tolls in Dunmar" in world.prompts("decide")[1]
    step = page.get_by_label("Step", exact=True)
    expect(step).to_have_value(long)
    assert step.evaluate("s => s.scrollWidth <= s.clientWidth && s.scrollHeight <= s.clientHeight")


def test_a_text_to_check_survives_a_reload_with_its_sources_and_joins_no_project(in_project):
    page = in_project
    page.locator("#open-check").click()
    page.get_by_label("The text").fill("The keel weighs 740 kg.")
    page.locator("#start input[type=file][multiple]").set_input_files(FILE)
    page.get_by_label("Remove keel.txt").wait_for()
    page.reload()
    page.locator("#start").get_by_role("button", name="Check", exact=True).click()

    expect(page.locator("#desk")).to_contain_text("470")
    expect(page.locator("#sessions > .session")).to_have_count(1)


def test_a_file_that_is_named_and_missing_holds_the_message_back_once(visitor, world):
    page = visitor.open()
    say(page, "Sum up @notes/missing.txt")
    expect(page.locator("#toast")).to_contain_text("notes/missing.txt")
    expect(page.locator("#input")).to_have_value("Sum up @notes/missing.txt")
    assert not world.prompts("chat")
    page.keyboard.press("Enter")
    expect(page.locator(".prose")).to_have_text("Hello there.")


def test_a_project_whose_folder_was_renamed_says_so(in_project, home):
    ask(in_project, "Hello")
    (home.path / "boat").rename(home.path / "ship")

    expect(ask(in_project, "And now?")).to_contain_text("is gone or was renamed")
