"""The address bar, a paired phone, and the settings of MCP servers."""

import socket
import sys

import pytest
from playwright.sync_api import expect

from tests.mcp.test_client import QUESTION, SERVER
from tests.ui.conftest import ask, say, serious_faults
from tests.world import Answer, uses

pytestmark = pytest.mark.browser


def test_a_typed_address_asks_and_a_link_on_another_site_does_not(visitor, world):
    page = visitor.open(f"{visitor.url}/?q=Typed+question")
    expect(page.locator("article.assistant .meta")).to_be_visible()

    visitor.hosts += (world.url,)
    link = f'<a href="{visitor.url}/?q=Planted">go</a>'
    page.goto(world.site("Other", answer=Answer(link, kind="text/html")))
    page.get_by_role("link").click()
    expect(page.get_by_label("Message", exact=True)).to_have_value("Planted")
    page.reload()
    ask(page, "A later one")
    assert not any("Planted" in prompt for prompt in world.prompts("chat"))
    assert (
        f"{visitor.url}/?q={{searchTerms}}"
        in page.request.get(f"{visitor.url}/opensearch.xml").text()
    )


def test_a_phone_pairs_asks_and_is_revoked(visitor, home, world):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    home.tables["remote"] = {"port": port, "url": (remote := f"http://127.0.0.1:{port}")}
    visitor.hosts += (remote,)
    desk = visitor.open()
    desk.get_by_role("button", name="Settings").click()
    desk.get_by_role("tab", name="Devices").click()
    desk.get_by_role("button", name="Pair a device").click()
    phone, refused = visitor.context.new_page(), []
    phone.set_viewport_size({"width": 375, "height": 700})
    phone.goto(desk.locator(".invitation pre").inner_text())
    phone.get_by_role("button", name="Pair").click()
    phone.locator("#where").wait_for()
    expect(desk.get_by_role("button", name="Revoke")).to_be_visible()
    expect(desk.locator(".invitation")).to_be_empty()
    phone.on("response", lambda reply: reply.status >= 400 and refused.append(reply.url))
    phone.reload()
    phone.locator("#where").wait_for()
    phone.get_by_label("Answer options").click()
    phone.get_by_label("Web search").uncheck()

    ask(phone, "What is the toll?")
    phone.goto(f"{remote}/?q=What+is+the+fare")
    expect(phone.locator("article.assistant .meta")).to_be_visible()
    expect(phone.get_by_placeholder("web search is off")).to_be_visible()

    assert not refused and not world.prompts("decide") and not serious_faults(phone)
    assert "phone, paired" in home.command("pair", "list").stdout
    assert home.command("pair", "revoke", "phone").returncode == 0
    unpaired = phone.get_by_role("heading", name="This device is not paired")
    expect(unpaired).to_be_visible()
    phone.goto(remote)
    expect(unpaired).to_be_visible()
    expect(phone.locator("#input")).to_be_hidden()
    assert not serious_faults(phone)


def test_a_server_is_added_and_its_call_is_approved(visitor, home, world):
    (home.path / "description").write_text("Tides.")
    world.models["decide"] = uses("tides__high_tide", {"harbour": "<b>Zorvath</b>"})
    page = visitor.open()
    page.get_by_role("button", name="Settings").click()
    page.get_by_role("tab", name="Tools").click()
    tab = page.get_by_role("tabpanel", name="Tools")
    tab.get_by_label("Name").fill("tides")
    tab.get_by_label("Command or address").fill(f"{sys.executable} {SERVER}")
    tab.get_by_role("button", name="Add and test").click()
    expect(tab).to_contain_text("Tools: high_tide")
    assert not serious_faults(page)
    page.keyboard.press("Escape")

    say(page, QUESTION)
    expect(page.locator(".run")).to_contain_text("<b>Zorvath</b>")
    page.get_by_role("button", name="Run it").click()
    expect(page.locator(".cards")).to_contain_text("tides: high_tide")
