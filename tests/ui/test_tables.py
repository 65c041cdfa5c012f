import pytest
from playwright.sync_api import expect

from tests.documents.pdfs import pdf
from tests.library.test_library import put
from tests.tables.staff import STAFF, plans, reads
from tests.ui.conftest import say, serious_faults
from tests.world import HANG, one_by_one

pytestmark = pytest.mark.browser


def test_a_table_fills_is_stopped_carried_on_edited_and_exported(visitor, home, world):
    facts = {firm: f"{firm} employed {n} people in 2030." for firm, n in STAFF.items()}
    put(
        home.path / "papers",
        {
            f"{firm}.pdf": pdf("This is the report.", f"The year was good. {own}")
            for firm, own in facts.items()
        },
    )
    home.tables["library"] = {"folders": [str(home.path / "papers")]}
    world.models["decide"] = plans(["Zorvath", "Varnholt"])
    world.models["chat"] = one_by_one(reads, HANG)
    page = visitor.open()
    page.get_by_label("Mode", exact=True).select_option("Table")
    say(page, "Staff of Zorvath and Varnholt")
    rows = page.locator("article.assistant tbody tr")

    expect(rows.locator(".cite")).to_have_count(1)
    expect(rows.get_by_text("…")).to_have_count(1)
    page.get_by_role("button", name="Stop").click()
    world.models["chat"] = reads
    page.get_by_role("button", name="Carry on").click()
    expect(rows.first.locator("a.cite.supported[href$='Zorvath.pdf#page=2']")).to_be_visible()

    page.get_by_role("button", name="Edit rows and columns").click()
    page.get_by_role("button", name="Remove this row").first.click()
    for name in ("Osterkamp", "Kelm"):
        page.get_by_role("button", name="Add a row").click()
        page.keyboard.type(name)
    assert not serious_faults(page)
    page.get_by_role("button", name="Fill it").click()
    expect(rows).to_contain_text(["7,906", "2,587", "not found"])

    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert 'Osterkamp,"2,587"' in download.value.path().read_text()
    assert not serious_faults(page)
