"""The second step of each job: another tab, a double click, a change of mind, a phone."""

import json

import pytest
from playwright.sync_api import expect

from tests.finding import regatta
from tests.ui.conftest import ask, new_server_form, say, serious_faults
from tests.world import HANG, looks_up, one_by_one, refusal, uses, writes

pytestmark = pytest.mark.browser
PHONE, DESKTOP = {"width": 390, "height": 760}, {"width": 1280, "height": 800}


def test_another_tab_follows_the_privacy_chip_and_the_history(visitor, world):
    world.models["big:cloud"] = writes("Far")
    old, new = visitor.open(), visitor.open()
    ask(new, "About otters")
    expect(old.locator(".session")).to_have_count(1)
    new.locator(".session button").click()
    new.locator("[popover]:popover-open").get_by_text("Delete").click()
    new.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(old.locator(".session")).to_have_count(0)
    new.get_by_role("button", name="Settings").click()
    new.get_by_label("Default model").select_option("stub/big:cloud")
    expect(old.locator("#where")).to_have_text("Cloud model")


def test_a_double_click_acts_once(visitor, world):
    world.models["chat"] = one_by_one(writes("One", finish="length"), writes("two"), writes("New"))
    page = visitor.open()
    ask(page, "Count").get_by_role("button", name="Continue").dblclick()
    expect(page.locator(".prose")).to_have_text("One two")
    page.get_by_label("Regenerate").dblclick()
    expect(page.locator(".prose")).to_have_text("New")
    expect(page.locator("article.assistant")).to_contain_text("2 / 2")
    assert len(world.calls_to("chat")) == 3


def test_a_waiting_message_is_edited_or_withdrawn(visitor, world):
    world.models["chat"] = writes("One", HANG)
    page = visitor.open()
    say(page, "first")
    expect(page.locator(".prose")).to_have_text("One")
    say(page, "later")
    page.get_by_label("Edit the waiting message").click()
    expect(page.locator("#input")).to_have_value("later")
    page.keyboard.press("Enter")
    page.get_by_label("Withdraw the waiting message").click()
    page.get_by_label("Stop").click()
    expect(page.get_by_role("button", name="Continue")).to_be_visible()
    expect(page.locator(".bubble")).to_have_text(["first"])


def test_a_server_is_tested_when_it_is_added_and_again_when_it_is_fixed(visitor, world):
    world.routes["/other/models"] = refusal(401, "bad key")
    page = visitor.open()
    form = new_server_form(page, "我的服务器", f"{world.url}/other")
    form.get_by_role("button", name="Add").dblclick()
    added = page.locator("details.provider", has_text="我的服务器")
    expect(added.get_by_role("status")).to_contain_text("key")
    expect(added).to_contain_text("failing")
    added.get_by_label("Address").fill(f"{world.url}/v1")
    added.get_by_role("button", name="Save").click()
    expect(added.get_by_role("status")).to_contain_text("It lists 3 models")


def test_a_mention_attaches_only_what_was_named_in_full(visitor, world, home):
    (home.workspace / "2024").mkdir()
    (home.workspace / "2024/budget.txt").write_text("The budget is 47 euros.")
    (home.workspace / "johnson-salary.txt").write_text("He earns a secret.")
    page = visitor.open()
    page.keyboard.type("who is @john")
    expect(page.get_by_role("option", name="johnson")).to_be_visible()
    page.keyboard.press("Enter")
    page.locator(".meta").wait_for()
    ask(page, "What is in @2024/budget.txt?")
    assert "47 euros" in world.prompts("chat")[1] and "secret" not in str(world.prompts("chat"))


def test_a_search_of_the_history_lands_on_the_message_even_on_another_branch(visitor, world):
    world.models["chat"] = one_by_one(writes("A Luftschiff flew."), writes("Other."))
    page = visitor.open()
    ask(page, "What flew?").get_by_label("Regenerate").click()
    expect(page.locator(".prose")).to_have_text("Other.")
    page.get_by_role("link", name="New chat").click()
    page.get_by_label("Search history").fill("schiff")
    page.locator(".session mark").click()
    expect(page.locator("article.found")).to_contain_text("A Luftschiff flew.")
    expect(page.locator("article.found")).to_be_in_viewport()


@pytest.mark.parametrize(("scheme", "size"), [("light", DESKTOP), ("dark", PHONE)])
def test_every_screen_passes_axe_and_fits_the_width(visitor, world, scheme, size):
    def look():
        assert not serious_faults(page)
        assert page.evaluate("document.documentElement.scrollWidth") == size["width"]

    def from_the_drawer(name):
        if size is PHONE and not page.get_by_role("button", name=name, exact=True).is_visible():
            page.get_by_role("button", name="History", exact=True).click()
            look()
        page.get_by_role("button", name=name, exact=True).click()
        page.locator("dialog, #start form").wait_for()

    chart = {
        "type": "chart",
        "kind": "bar",
        "labels": ["A"],
        "series": [{"name": "m", "values": [47]}],
    }
    world.site("Zorvath", "The Zorvath lighthouse is 47 m tall.")
    world.models["decide"] = looks_up("Zorvath")
    world.models["chat"] = writes(
        "It is 47 m tall [1]. It is 74 m tall [1].\n\n$$" + " + ".join(["x^2"] * 40) + "$$\n\n",
        "```python\nprint('a')  # b\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n",
        f"```breeze-ui\n{json.dumps(chart)}\n```",
    )
    page = visitor.open()
    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    page.set_viewport_size(size)
    look()
    ask(page, "How tall is it?").locator(".cite.contradicted").tap()
    look()
    page.keyboard.press("Escape")
    world.models["decide"] = writes('{"title": "Tolls", "steps": ["Find the toll"]}')
    ask(page, "/plan What are the tolls?")
    world.models["decide"] = uses("run_python", {"code": "print(1)"})
    say(page, "/run add up")
    page.get_by_role("button", name="Do not run").wait_for()
    look()
    from_the_drawer("Settings")
    for tab in page.get_by_role("tab").all():
        tab.click()
        expect(page.get_by_role("tabpanel")).not_to_be_empty()
        look()
    for name in ("Workspace", "Check a text"):
        page.keyboard.press("Escape")
        from_the_drawer(name)
        look()


def test_the_short_answer_is_on_screen_before_the_first_word_and_stays_text(visitor, world, reader):
    fact = "The Zorvath lighthouse is 47 metres tall, says the <b>keeper</b>."
    reader("47 metres")
    world.site("Zorvath", fact)
    world.models["decide"] = looks_up("Zorvath lighthouse")
    world.models["chat"] = writes(HANG)
    page = visitor.open()
    say(page, "How tall is the Zorvath lighthouse?")
    expect(page.locator(".standing")).to_have_text("Answered by 1 source.")
    expect(page.locator(".lead .short")).to_have_text("47 metres")
    expect(page.locator(".lead blockquote")).to_have_text(fact)
    expect(page.locator(".lead").get_by_role("link")).to_have_text("Zorvath")
    assert not serious_faults(page)


def test_under_a_doubt_no_chip_is_filled_and_a_copy_leads_with_the_doubt(visitor, world, reader):
    reader(regatta.WRONG)
    regatta.stock(world, regatta.EARLIER)
    world.models["chat"] = writes(f"{regatta.WRONG} won the Zorvath regatta [1].")
    line = "Unsure: the only source speaks of 2029, not 2031."
    page = visitor.open()
    say(page, regatta.QUESTION)
    expect(page.get_by_text("That does not make this the answer")).to_be_visible()
    expect(page.locator(".standing")).to_have_text(line)
    expect(page.locator(".lead")).to_have_count(0)
    expect(page.locator(".cite.supported")).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    page.get_by_role("article", name="Answer").get_by_role("button", name="Copy").click()
    assert page.evaluate("navigator.clipboard.readText()").startswith(line)
    assert not serious_faults(page)
