import pytest
from playwright.sync_api import expect

from tests.documents.pdfs import pdf
from tests.library.test_library import RENT, put
from tests.ui.conftest import ask, choose_folder, serious_faults
from tests.world import writes

pytestmark = pytest.mark.browser


def test_a_folder_is_added_cited_at_its_page_and_switched_off(visitor, home, world):
    put(home.path, {"papers/lease.pdf": pdf("A lease.", RENT), "papers/<b>.docx": "No."})
    world.models["chat"] = writes("The rent is 940 crowns a month [1].")
    page = visitor.open()
    page.get_by_role("button", name="Settings").click()
    page.get_by_role("tab", name="Library").click()
    page.get_by_role("button", name="Add a folder", exact=True).click()
    choose_folder(page, home.path / "papers")
    expect(page.get_by_role("tabpanel", name="Library")).to_contain_text("1 file read.")
    expect(page.get_by_role("tabpanel", name="Library")).to_contain_text("<b>.docx")
    assert not serious_faults(page)
    page.keyboard.press("Escape")

    chip = ask(page, "What is the Zorvath rent?").locator("a[href$='#page=2']")
    assert page.request.get(visitor.url + chip.get_attribute("href")).body().startswith(b"%PDF")

    page.get_by_label("Answer options").click()
    page.get_by_label("Your folders").uncheck()
    page.get_by_role("link", name="New chat").click()
    expect(page.locator("#welcome")).to_be_visible()
    expect(ask(page, "What is the Zorvath rent?").locator(".cards")).to_have_count(0)


def test_a_project_groups_its_chats_and_the_memory_is_edited(visitor, home, world):
    (home.path / "boat").mkdir()
    page = visitor.open()
    page.get_by_role("button", name="Settings").click()
    page.get_by_role("tab", name="Memory").click()
    page.get_by_role("textbox", name="Memory").fill("I sail.")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="New project").click()
    choose_folder(page, home.path / "boat")
    page.get_by_label("Instructions for boat").click()
    page.get_by_label("Instructions", exact=True).fill("Use knots.")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("dialog")).to_have_count(0)

    ask(page, "How fast is it?")

    assert "Use knots." in world.prompts("chat")[0] and "I sail." in world.prompts("chat")[0]
    expect(page.get_by_role("group", name="Project boat").get_by_role("link")).to_have_count(1)
    assert not serious_faults(page)
