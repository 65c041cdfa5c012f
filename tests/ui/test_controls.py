"""A control does what it showed when the hand moved to it, and the focus is never lost."""

import pytest
from playwright.sync_api import expect

from tests.ui.conftest import ask, say, settings
from tests.world import HANG, Answer, looks_up, one_by_one, refusal, writes

pytestmark = pytest.mark.browser


def click_twice(page, control, between):
    """A double click so slow that the page has changed under the pointer."""
    control.hover()
    page.mouse.down()
    page.mouse.up()
    between()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)


def answering(visitor, world, *later):
    world.models["chat"] = one_by_one(writes("One", HANG), *later)
    page = visitor.open()
    say(page, "first")
    expect(page.locator(".prose")).to_have_text("One")
    return page


def test_the_second_click_of_two_never_lands_on_another_button(visitor, world):
    page = answering(visitor, world)
    page.set_viewport_size({"width": 360, "height": 700})
    waiting, place = page.locator("#queue li"), page.locator("#send").bounding_box()["x"]
    for count, text in enumerate(("uno", "dos"), 1):
        page.locator("#input").fill(text)
        assert page.locator("#send").bounding_box()["x"] == place
        click_twice(page, page.locator("#send"), lambda n=count: expect(waiting).to_have_count(n))
    last = page.get_by_label("Withdraw the waiting message").last
    click_twice(page, last, lambda: expect(waiting).to_have_count(1))
    say(page, "tres")

    expect(waiting).to_contain_text(["uno", "tres"])
    assert not world.calls_to("chat")[0].left


def test_escape_in_the_search_box_only_clears_it(visitor, world):
    page = answering(visitor, world)
    page.get_by_label("Search history").fill("otter")
    page.keyboard.press("Escape")
    expect(page.get_by_label("Search history")).to_have_value("")
    say(page, "later")

    expect(page.get_by_label("Waiting messages")).to_contain_text("later")
    assert not world.calls_to("chat")[0].left


def test_continue_stays_after_a_stop_with_a_message_waiting(visitor, world):
    page = answering(visitor, world, writes("two"), writes("Later"))
    say(page, "later")
    expect(page.get_by_label("Waiting messages")).to_contain_text("later")
    page.get_by_label("Stop").click()
    page.get_by_role("button", name="Answer it now").wait_for()
    page.get_by_role("button", name="Continue").click()

    expect(page.locator(".prose")).to_have_text("One two")
    page.get_by_role("button", name="Answer it now").click()
    expect(page.locator(".prose")).to_have_text(["One two", "Later"])
    expect(page.locator(".bubble")).to_have_text(["first", "later"])


def test_continue_stays_while_the_model_is_down_and_its_error_is_said_once(visitor, world):
    down = refusal(400, "Out of order")
    world.models["chat"] = one_by_one(writes("One", finish="length"), down, writes("two"), down)
    page = visitor.open()
    ask(page, "Count").get_by_role("button", name="Continue").click()
    expect(page.locator("article.assistant")).to_contain_text("Out of order")
    page.get_by_role("button", name="Continue").click()
    expect(page.locator(".prose")).to_have_text("One two")

    world.models["decide"] = down
    say(page, "How tall is the Zorvath lighthouse?")
    page.get_by_role("button", name="Try again").wait_for()
    assert page.locator("article.assistant").last.inner_text().count("Out of order") == 1


def test_a_popup_waits_for_the_pointer_and_gives_its_title_once(visitor, world):
    fact = "The Zorvath lighthouse is 47 m tall."
    html = f"<title>Survey</title><h1>Survey</h1><p>{fact}"
    world.site("Survey", answer=Answer(html, kind="text/html"))
    world.models["decide"] = looks_up("Zorvath")
    world.models["chat"] = writes("It is 47 m tall [1].")
    page = visitor.open()
    page.clock.install()
    answer, popup = ask(page, "How tall is it?"), page.locator("#passage")
    answer.locator(".cite").hover()
    page.clock.pause_at("2100-01-01")
    page.locator("#title").hover()  # On its way, the pointer is on neither of the two.
    expect(popup).to_be_visible()
    popup.hover()
    page.clock.run_for(5000)
    expect(popup).to_be_visible()
    page.locator("#title").hover()
    page.clock.run_for(5000)
    expect(popup).to_be_hidden()

    answer.locator(".card").hover()
    expect(popup).to_contain_text(fact)
    assert popup.inner_text().count("Survey") == 1 and "#" not in popup.inner_text()


def test_the_keyboard_never_loses_its_place(visitor, world):
    page = visitor.open()
    ask(page, "Hello").get_by_label("Regenerate").click()
    page.get_by_label("Previous version").press("Enter")
    expect(page.locator("article.assistant")).to_contain_text("1 / 2")
    expect(page.get_by_label("Next version")).to_be_focused()

    expect(page.locator(".session")).to_have_text("A title")
    page.locator(".session button").press("Enter")
    for key, name in (("ArrowDown", "Fork"), ("End", "Delete"), ("ArrowDown", "Rename")):
        page.keyboard.press(key)
        expect(page.get_by_role("button", name=name, exact=True)).to_be_focused()
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    expect(page.locator(".session > button")).to_be_focused()

    settings(page, "Search")
    page.get_by_label("Use Wikipedia").click()
    page.get_by_label("Try Wikipedia earlier").click()
    expect(page.get_by_label("Use Wikipedia")).to_be_focused()


def test_the_first_screen_leads_to_a_check_a_folder_and_a_table(visitor, world):
    page = visitor.open()
    page.get_by_role("button", name="Fill a table").click()
    expect(page.get_by_label("Mode", exact=True)).to_have_value("table")
    expect(page.locator("#input")).to_be_focused()
    page.get_by_role("button", name="Ask your files").click()
    expect(page.get_by_role("tabpanel", name="Library")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Check a draft").click()
    expect(page.get_by_label("The text")).to_be_focused()


def test_at_a_phones_width_no_list_is_cut_off_and_no_switch_is_stretched(visitor):
    page = visitor.open()
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_role("button", name="History", exact=True).click()
    page.locator("#open-check").click()
    switches = page.locator("#start").get_by_role("switch")
    switches.first.wait_for()
    sizes = {(box["width"], box["height"]) for box in (s.bounding_box() for s in switches.all())}
    page.get_by_role("button", name="History", exact=True).click()
    settings(page, "Models")

    assert page.get_by_label("Images model").bounding_box()["width"] > 250
    assert len(sizes) == 1 and all(width < 2 * height for width, height in sizes)
