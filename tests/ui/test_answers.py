import json
import threading

import pytest
from playwright.sync_api import expect

from tests.documents.pdfs import pdf
from tests.ui.conftest import ask, say, serious_faults
from tests.world import data, looks_up, one_by_one, refusal, uses, writes

pytestmark = pytest.mark.browser
FACT = "The Zorvath lighthouse is 47 m tall."
HOSTILE = "<img src=http://far.invalid/x onerror=alert(1)><script>alert(1)</script>\"'"


def fenced(widget):
    return f"\n\n```breeze-ui\n{json.dumps(widget)}\n```\n\n"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_sources_come_first_and_each_chip_shows_its_verdict(visitor, world, scheme):
    url, gate = (
        world.site("Zorvath", FACT, "Its keeper retired to the mainland in 1986."),
        threading.Event(),
    )
    world.models["decide"] = looks_up("Zorvath height")
    world.models["chat"] = writes(
        gate,
        "It is 47 m tall [1]. The keeper retired to the mainland in 1968. It is 74 m tall"
        " [1]. It is pink [9]. "
        "The keeper retired to the mainland in 1986.",
    )
    page = visitor.open()
    page.emulate_media(color_scheme=scheme)
    say(page, "How tall is it?")
    expect(page.locator(".card")).to_contain_text("Zorvath")
    expect(page.locator("summary").first).to_contain_text("Zorvath height")
    gate.set()
    expect(page.locator(".cite")).to_have_class(
        [
            "cite supported",
            "cite contradicted",
            "cite contradicted",
            "cite unknown-source",
            "cite added",
        ]
    )
    assert (
        page.locator(".cite.supported")
        .get_attribute("href")
        .startswith(f"{url}#:~:text=The%20Zorvath")
    )
    assert page.locator(".cite.unknown-source").get_attribute("href") is None
    page.locator(".cite.contradicted").first.focus()
    expect(page.get_by_role("tooltip")).to_contain_text("1986")
    page.locator(".cite.contradicted").last.focus()
    expect(page.get_by_role("tooltip")).to_contain_text(FACT)
    assert not serious_faults(page)


def test_a_chip_shows_the_table_with_its_cell_marked_and_a_button_asks_the_model(visitor, world):
    world.models["chat"] = writes("Net sales were $14,082 million in 2022 [1].")
    table = "Item ($ million),2022,2021\nNet sales,14189,14082\n<b>Costs</b>,9683,9019"
    page = visitor.open()
    file = {"name": "report.csv", "mimeType": "text/csv", "buffer": table.encode()}
    page.locator("#picker").set_input_files(file)
    ask(page, "What were the sales?")

    page.locator(".cite.contradicted").focus()
    popup = page.get_by_role("tooltip")
    expect(popup.locator("table mark")).to_have_text("14189")
    expect(popup.locator("tr").last).to_contain_text("<b>Costs</b>")
    assert not serious_faults(page)

    page.keyboard.press("Escape")
    world.models["chat"] = writes('{"verdicts": [{"claim": 1, "verdict": "not-stated"}]}')
    page.get_by_role("button", name="Have chat check it").click()
    expect(page.locator(".cite")).to_have_class(["cite unsupported"])
    expect(page.get_by_text("A language model has judged them.")).to_be_visible()
    expect(page.get_by_role("button", name="Have chat check it")).to_have_count(0)


def test_a_readers_place_and_selection_outlast_more_text_and_the_verdicts(visitor, world):
    world.site("Zorvath", FACT)
    gate, paragraphs = (
        threading.Event(),
        "It is 47 m tall [1]. It is **74 m** tall [1]. So they say.\n\n" * 40,
    )
    world.models["chat"] = writes(paragraphs, gate, paragraphs)
    page = visitor.open()
    say(page, "/search Zorvath")
    expect(page.locator(".cite.supported")).to_have_count(40)
    page.evaluate("document.getElementById('scroller').scrollTop = 200")
    page.evaluate("getSelection().selectAllChildren(document.querySelectorAll('.prose p')[3])")
    selected = page.evaluate("getSelection().toString()")
    gate.set()

    expect(page.locator(".cite.supported")).to_have_count(80)
    assert (
        selected.endswith("So they say.") and page.evaluate("getSelection().toString()") == selected
    )
    assert page.evaluate("document.getElementById('scroller').scrollTop") == 200


def test_half_a_marker_or_widget_never_shows(visitor, world):
    world.site("Zorvath", FACT)
    gates = [threading.Event(), threading.Event()]
    world.models["chat"] = writes(
        "Tall [", gates[0], '1].\n\n```breeze-ui\n{"type": "ca', gates[1], 'rd", "text": "Hi"}\n```'
    )
    page = visitor.open()
    say(page, "/search Zorvath")
    expect(page.locator(".prose")).to_have_text("Tall")
    gates[0].set()
    expect(page.locator(".widget")).to_have_text("Drawing…")
    gates[1].set()
    expect(page.locator(".widget")).to_have_text("Hi")


def test_an_unsearched_answer_says_so_and_one_click_searches(visitor, world):
    world.site("Zorvath", "Ada Quill is mayor of Zorvath.")
    page = visitor.open()
    expect(ask(page, "Who is mayor of Zorvath now?")).to_contain_text("used no sources")
    page.get_by_role("button", name="Search the web").click()
    expect(page.locator(".card")).to_be_visible()
    assert world.at("/ddg")[0].form["q"] == "Who is mayor of Zorvath now?"


def test_outside_text_stays_text_wherever_it_is_shown(visitor, world, home):
    world.site(HOSTILE, f"{FACT} {HOSTILE}", snippet=HOSTILE)
    world.site("Broken", answer=refusal(404), snippet=HOSTILE)
    (home.workspace / "<b onclick=x>.md").write_text(HOSTILE)
    widgets = [
        {
            "type": "chart",
            "title": HOSTILE,
            "unit": HOSTILE,
            "labels": [HOSTILE],
            "series": [{"name": HOSTILE, "values": [1]}],
        },
        {"type": "metrics", "items": [{"label": HOSTILE, "value": HOSTILE, "note": HOSTILE}]},
        {"type": "table", "columns": [HOSTILE], "rows": [[HOSTILE]]},
        {"type": "comparison", "items": [{"name": HOSTILE, "pros": [HOSTILE]}]},
        {
            "type": "tabs",
            "tabs": [{"label": HOSTILE, "text": HOSTILE}, {"label": "Two", "text": "Second"}],
        },
        {"type": HOSTILE},
    ]
    text = (
        f"{FACT} [1] {HOSTILE} ![x](http://far.invalid/x.png) [y](javascript:alert(1))"
        f" \\(\\text{{{HOSTILE}}}\\)"
    )
    world.models |= {
        "decide": looks_up(HOSTILE),
        "brief": writes(HOSTILE),
        HOSTILE: refusal(400, HOSTILE),
    }
    world.models["chat"] = writes(f"<think>{HOSTILE}</think>", text, *map(fenced, widgets))
    page = visitor.open()
    page.locator("#picker").set_input_files(
        {"name": HOSTILE, "mimeType": "text/plain", "buffer": HOSTILE.encode()}
    )
    expect(page.locator("#files")).to_contain_text(HOSTILE)
    ask(page, HOSTILE)
    expect(page.locator(".widget")).to_have_count(6)
    page.get_by_role("tab").first.press("ArrowRight")
    expect(page.get_by_role("tabpanel")).to_have_text("Second")
    page.locator(".cite").first.hover()
    assert not serious_faults(page)
    page.get_by_label("Model", exact=True).select_option(f"stub/{HOSTILE}")
    expect(ask(page, "again").locator(".error")).to_contain_text(HOSTILE)
    page.get_by_role("button", name="Workspace").click()
    page.get_by_role("button", name="<b onclick=x>.md").click()
    expect(page.get_by_label("Preview")).to_contain_text(HOSTILE)
    assert (
        page.locator(
            "body :is(script, [onerror], [onclick], img:not([src='/ui/icon.svg']),"
            " [href^=javascript])"
        ).count()
        == 0
    )


def test_files_arrive_by_picker_drop_paste_and_name(visitor, world, home):
    (home.workspace / "tides.md").write_text("High tide is at noon.")
    page = visitor.open()
    page.locator("#picker").set_input_files(
        {"name": "picked.csv", "mimeType": "text/csv", "buffer": b"a;b\n1;2"}
    )
    carried = (
        "const data = new DataTransfer(); data.items.add(new File(['Some text.'], name,"
        " {type: 'text/plain'}));"
    )
    for name, event in {
        "dropped.txt": "new DragEvent('drop', {dataTransfer: data, bubbles: true})",
        "pasted.txt": "new ClipboardEvent('paste', {clipboardData: data})",
    }.items():
        page.evaluate(
            f"name => {{ {carried} document.getElementById('input').dispatchEvent({event}) }}", name
        )
    page.locator("#input").press_sequentially("Read @tid")
    page.get_by_role("option", name="tides.md").click()
    expect(page.locator("#files li")).to_have_count(4)
    page.keyboard.press("Enter")
    page.locator(".meta").wait_for()
    assert all(
        text in world.calls_to("chat")[0].prompt for text in ("a | b", "Some text.", "High tide")
    )


def test_a_kernel_run_is_asked_for_and_shows_its_plot(visitor, world):
    code = "import matplotlib.pyplot as plt; plt.plot([1, 2]); print(6 * 7)"
    world.models["decide"] = one_by_one(uses("run_python", {"code": code}), writes("done"))
    page = visitor.open()
    page.get_by_label("Mode", exact=True).select_option("harness")
    expect(page.locator("#kernel")).to_have_text("Python ready")
    say(page, "Plot it")
    page.get_by_role("button", name="Run it").wait_for()
    assert not serious_faults(page)
    page.get_by_role("button", name="Run it").click()
    expect(page.get_by_alt_text("A plot")).to_be_visible(timeout=60_000)
    expect(page.locator(".run")).to_contain_text("42")


def test_a_plan_is_refined_approved_and_reported(visitor, world):
    world.site("Zorvath", FACT)
    plans = one_by_one(
        *(
            writes(json.dumps({"steps": s}))
            for s in (["Zorvath age"], ["Zorvath age", "Zorvath height"])
        )
    )
    world.models["decide"] = lambda seen: (
        plans(seen) if "response_format" in seen.json else data({"choices": [{}]})
    )
    world.models["chat"] = writes("The lighthouse is 47 m tall [1].")
    page = visitor.open()
    page.get_by_label("Mode", exact=True).select_option("plan")
    ask(page, "All about Zorvath")
    assert not serious_faults(page)
    page.get_by_label("What to change").fill("Add the height")
    page.get_by_role("button", name="Refine").click()
    expect(page.get_by_label("Step", exact=True).last).to_have_value("Zorvath height")
    page.get_by_label("Step", exact=True).first.fill("Zorvath lighthouse age")
    assert not world.at("/ddg")
    page.get_by_role("button", name="Start research").click()
    expect(page.locator(".cite.supported").first).to_be_visible()
    expect(page.locator("li.done")).to_have_text(["Zorvath lighthouse age", "Zorvath height"])
    expect(page.get_by_role("button", name="Start research")).to_have_count(0)


def test_a_tap_shows_the_claim_beside_the_source_with_the_difference_marked(visitor, world):
    world.site("Survey", "The Zorvath lighthouse is 47 m tall. It was completed in 1902.")
    world.site("Guide", "The Zorvath lighthouse was completed in 1911.")
    world.models["decide"] = looks_up("Zorvath lighthouse tall")
    world.models["chat"] = writes(
        "The lighthouse is 74 m tall [1]. The lighthouse was completed in 1902 [1]."
        " Der Turm ist nicht mehr offen [1]."
    )
    page = visitor.open()
    answer = ask(page, "How tall is the Zorvath lighthouse?")

    answer.locator(".cite.contradicted").tap()
    expect(page.locator("#passage mark")).to_have_text(["74 m", "47 m"])
    assert len(page.context.pages) == 1 and not serious_faults(page)
    page.keyboard.press("Escape")
    answer.locator(".cite.disputed").focus()
    expect(page.locator("#passage mark")).to_have_text(["1902", "1911"])
    expect(answer.locator(".cite.unchecked")).to_have_count(1)
    page.keyboard.press("Escape")
    answer.get_by_label("Copy").click()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert "The source has “47 m”" in copied and "Sources disagree" in copied


def test_a_pdfs_chip_opens_the_file_at_its_page_and_a_notice_is_shown(visitor, world):
    world.models["decide"] = refusal(429)
    world.models["chat"] = writes("The Zorvath lighthouse is 47 m tall [1].")
    survey = pdf("Gulls.", "The Zorvath lighthouse is 47 m tall.")
    page = visitor.open()
    page.locator("#picker").set_input_files({"name": "a.pdf", "mimeType": "", "buffer": survey})
    page.get_by_label("Remove a.pdf").wait_for()

    answer = ask(page, "How tall is it?")

    expect(answer.locator(".card")).to_contain_text("Read all 2 pages")
    expect(answer.locator(".notice").first).to_contain_text("could not be decided")
    address = answer.locator("a.cite").get_attribute("href")
    assert address.endswith("#page=2") and page.request.get(visitor.url + address).body() == survey
