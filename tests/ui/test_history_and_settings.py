from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from playwright.sync_api import expect

from tests.ui.conftest import ask, serious_faults
from tests.world import data, refusal

pytestmark = pytest.mark.browser


def test_history_is_searched_renamed_exported_forked_and_deleted(visitor, world):
    world.models["brief"] = refusal(500)
    page = visitor.open()
    ask(page, "About quokkas")
    page.get_by_role("link", name="New chat").click()
    expect(page.locator("#welcome")).to_be_visible()
    ask(page, "About otters")
    page.get_by_label("Search history").fill("quok")
    expect(page.locator(".session")).to_contain_text(["About quokkas"])

    def choose(action):
        page.locator(".session button").first.click()
        page.locator("[popover]:popover-open").get_by_text(action).click()

    choose("Rename")
    page.get_by_label("Name", exact=True).fill("Marsupials")
    page.keyboard.press("Enter")
    expect(page.locator(".session")).to_contain_text(["Marsupials"])
    with page.expect_download() as download:
        choose("Export as Markdown")
    assert "About quokkas" in Path(download.value.path()).read_text()
    choose("Fork")
    expect(page.locator(".session")).to_have_count(2)
    choose("Delete")
    assert not serious_faults(page)
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.locator(".session")).to_have_count(1)


def open_provider(page, name):
    page.get_by_role("button", name="Settings").click()
    page.get_by_role("tab", name="Providers").click()
    page.locator("summary", has_text=name).click()
    return page.locator("details.provider[open]")


def test_a_saved_server_survives_a_kill_and_says_where_its_address_came_from(visitor, world, home):
    world.routes["/api/tags"] = data({"models": [{"name": "tiny"}]})
    page = visitor.open()
    form = open_provider(page, "Ollama")
    form.get_by_label("Address").fill(world.url)
    form.get_by_role("button", name="Save").click()
    expect(form).to_contain_text("1 model: tiny")
    assert not serious_faults(page)
    for environ, origin in (
        ({}, "saved here"),
        ({"OLLAMA_HOST": f"{world.url}/other"}, "from the environment"),
    ):
        page.close()
        visitor.process.kill()
        visitor.process.wait()
        home.environ = environ
        visitor.start()
        page = visitor.open()
        address = open_provider(page, "Ollama").get_by_label(f"Address ({origin})")
        expect(address).to_have_value(environ.get("OLLAMA_HOST", world.url))


def test_a_login_finishes_by_its_callback(visitor, world, home):
    home.tables["providers.openrouter"] = {"base_url": f"{world.url}/v1"}
    world.routes["/v1/auth/keys"] = data({"key": "sk-granted"})
    page = visitor.open()
    form = open_provider(page, "OpenRouter")
    form.get_by_role("button", name="Log in").click()
    address = form.get_by_role("link", name="Open the login page").get_attribute("href")
    httpx.get(
        parse_qs(urlsplit(address).query)["callback_url"][0], params={"code": "c"}, trust_env=False
    )
    expect(form.get_by_label("Key (saved here)")).to_be_visible()


def test_a_cloud_model_in_any_role_is_shown_and_backends_are_chosen(visitor, world):
    world.models["big:cloud"] = refusal(500)
    page = visitor.open()
    page.get_by_role("button", name="Settings").click()
    page.get_by_label("Summaries model").select_option("stub/big:cloud")
    expect(page.locator("#where")).to_have_text("Cloud model")
    assert not serious_faults(page)
    page.get_by_role("tab", name="Search").click()
    page.get_by_label("Use Wikipedia").click()
    page.get_by_label("Try Wikipedia earlier").click()
    expect(page.get_by_role("tabpanel").locator(".setting").first).to_have_text("Wikipedia")
    assert not serious_faults(page)


def test_the_workspace_can_be_changed_at_phone_width(visitor, home):
    (home.workspace / "inner").mkdir()
    (home.workspace / "inner/note.txt").write_text("Inside.")
    page = visitor.open()
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("button", name="History").click()
    for name in ("Workspace", "Change folder", "inner/", "Use this folder", "note.txt"):
        page.get_by_role("button", name=name).click()
        if name == "inner/":
            expect(page.get_by_label("Folder", exact=True)).to_have_value(
                str(home.workspace / "inner")
            )
    expect(page.get_by_label("Preview")).to_contain_text("Inside.")
    assert not serious_faults(page)
