import csv
import re

import pytest
from playwright.sync_api import expect

from tests.checking.test_desk import FERRY, LAMP, TOWER, WRONG
from tests.ui.conftest import ask, serious_faults
from tests.world import looks_up, refusal, writes

pytestmark = pytest.mark.browser
PASTE = """([html, plain]) => {
  const data = new DataTransfer();
  data.setData("text/html", html);
  data.setData("text/plain", plain);
  const event = new ClipboardEvent("paste", { clipboardData: data, cancelable: true });
  document.activeElement.dispatchEvent(event);
}"""


def at_the_desk(visitor, world):
    tower, ferry = world.site("Survey", TOWER, LAMP), world.site("Ferries", "Gulls <b>.", FERRY)
    html = (
        f'<p>{TOWER} Its lamp was first lit in 1920. <a href="{tower}">Survey</a></p>'
        f'<p><b>{WRONG}</b> <a href="{ferry}">Port News</a> Penguins sell the tickets.</p>'
    )
    page = visitor.open()
    if page.get_by_label("History", exact=True).last.is_visible():
        page.get_by_label("History", exact=True).last.click()
    page.get_by_role("button", name="Check a text").click()
    expect(page.get_by_role("textbox", name="The text")).to_be_focused()
    page.evaluate(PASTE, [html, "It has no links."])
    expect(page.get_by_role("textbox", name="The text")).to_have_value(re.compile("Port News"))
    page.keyboard.press("Escape")
    page.reload()
    assert not serious_faults(page)
    page.get_by_role("button", name="Check", exact=True).click()
    expect(page.locator(".tally")).to_have_text("1 supported · 2 contradicted · 1 not found")
    return page, ferry


def test_a_pasted_text_is_worked_through_by_keyboard_and_its_sheet_exported(visitor, world):
    page, ferry = at_the_desk(visitor, world)
    expect(page.locator(".source .quoted mark")).to_have_text("1902")

    page.keyboard.press("e")
    page.get_by_label("Your wording").fill("Its lamp was lit in 1902.")
    page.keyboard.press("Enter")
    expect(page.locator(".in-hand .verdict")).to_contain_text("Found in the source")
    for key in "jajd":
        page.keyboard.press(key)
    expect(page.locator(".tally")).to_have_text("1 supported · 2 corrected · 1 dismissed")
    page.reload()
    page.locator(".sentence", has_text="212 passengers").click()
    expect(page.locator(".source blockquote")).to_contain_text("Gulls <b>.")
    assert not serious_faults(page)
    page.get_by_role("button", name="Copy text").click()
    assert f"{FERRY} [Port News]({ferry})" in page.evaluate("navigator.clipboard.readText()")
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Evidence sheet as CSV").click()

    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [(row["verdict"], row["decision"]) for row in rows] == [
        ("supported", ""),
        ("contradicted", "edited"),
        ("supported", "new wording"),
        ("contradicted", "accepted"),
        ("not-stated", "dismissed"),
    ]


def test_on_a_phone_flags_are_tapped_and_a_second_check_shows_a_dead_source(visitor, world):
    visitor.context.on("page", lambda page: page.set_viewport_size({"width": 390, "height": 800}))
    page, ferry = at_the_desk(visitor, world)

    page.get_by_label("Next flag").tap()
    page.get_by_role("button", name="Accept").dblclick()
    expect(page.locator(".tally")).to_contain_text("1 contradicted · 1 not found · 1 corrected")
    world.routes[ferry.removeprefix(world.url)] = refusal(404)
    page.get_by_role("button", name="Check again").tap()

    expect(page.locator(".source", has_text="Ferries")).to_contain_text("has died")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_an_answer_has_its_correction_beside_it_and_a_selection_keeps_its_verdicts(visitor, world):
    world.site("Ferries", FERRY, "It sails again on March 20.")
    world.models["decide"] = looks_up("ferry")
    world.models["chat"] = writes(f"{WRONG[:-1]} [1]. It sails again on March 20 [1].")
    page = visitor.open()
    answer = ask(page, "How many passengers does the Varnholt ferry carry?")

    expect(answer.locator(".correction")).to_have_text("Suggested: 260 212")
    answer.locator(".prose").select_text()
    page.keyboard.press("Control+c")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert "[1: contradicted by the source]" in copied and "March 20 [1: found" in copied
    answer.get_by_label("Go through it at the desk").click()
    page.get_by_role("button", name="Accept").click()
    page.get_by_role("button", name="Chat", exact=True).click()

    expect(answer.locator(".prose")).to_contain_text("260 passengers")
    expect(answer.locator(".correction")).to_contain_text("Corrected")
