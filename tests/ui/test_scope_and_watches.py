import re

import pytest
from playwright.sync_api import expect

from tests.ui.conftest import ask, say, serious_faults
from tests.watches.town import QUESTION, publish, retells, toll
from tests.world import Answer, looks_up

pytestmark = pytest.mark.browser


def test_a_scope_is_typed_mended_used_once_and_a_site_is_banned_from_its_card(visitor, world):
    world.site("Tolls", toll(47))
    world.models |= {"decide": looks_up("Varnholt toll"), "chat": retells}
    page = visitor.open()
    page.get_by_label("Answer options").click()
    page.get_by_role("button", name="Where to look…").click()
    page.get_by_label("Only these sites").first.fill("http://127.0.0.1/tolls")
    page.get_by_label("From").first.fill("3/5/26")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("2026-03-31")
    assert not serious_faults(page)
    page.get_by_label("From").first.fill("30d")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#scope")).to_have_text("only 127.0.0.1; from 30 days ago")
    page.reload()
    answer = ask(page, QUESTION)
    expect(answer.locator(".card")).to_contain_text("no date")
    expect(page.locator("article.user")).to_contain_text("only 127.0.0.1")
    expect(page.locator("#scope li")).to_have_count(0)
    answer.get_by_label("Never use this site: 127.0.0.1").click()
    expect(page.locator("#toast")).to_contain_text("will not be used again")
    assert not serious_faults(page)
    expect(ask(page, QUESTION)).to_contain_text("No page was found within your scope")


def test_a_refused_search_leads_to_the_field_for_a_key(visitor, world):
    world.routes["/ddg"], world.models["decide"] = Answer(status=202), looks_up("Varnholt toll")
    page = visitor.open()
    ask(page, QUESTION).get_by_role("button", name="Set up search").click()
    expect(page.get_by_label("Key (or set TAVILY_API_KEY)")).to_be_focused()
    expect(page.get_by_role("link", name="Get a free key")).to_be_visible()


def test_a_watch_is_unread_until_its_chat_is_opened(visitor, world):
    url = world.site("Tolls", toll(47))
    world.models["chat"] = retells
    page = visitor.open()
    page.get_by_label("Mode", exact=True).select_option("watch")
    say(page, QUESTION)
    expect(page.locator("article.assistant").last).to_contain_text("47 crowns")
    expect(page.locator("#where")).to_have_attribute("title", re.compile("DuckDuckGo.*unattended"))
    page.get_by_role("button", name="Look now").click()
    expect(page.locator("#toast")).to_have_text("Nothing has changed.")
    page.get_by_role("link", name="New chat").click()
    publish(world, url, toll(52))
    (watch,) = page.request.get(f"{visitor.url}/api/watches").json()["watches"]
    page.request.post(f"{visitor.url}/api/watches/run", data=watch)
    expect(page.locator(".session .unread")).to_be_visible()
    page.locator(".session a").click()
    expect(page.locator(".before")).to_contain_text("47 crowns")
    expect(page.locator("article.assistant").last.locator(".prose")).to_contain_text("52 crowns")
    expect(page.locator(".session .unread")).to_have_count(0)
    assert not serious_faults(page)
    page.get_by_role("button", name="Stop watching").click()
    page.get_by_role("dialog").get_by_role("button", name="Stop", exact=True).click()
    expect(page.locator("#watch")).to_be_hidden()
