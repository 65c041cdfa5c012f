import pytest
from playwright.sync_api import expect

from tests.documents.pdfs import pdf
from tests.library.test_library import put
from tests.tables.staff import STAFF, plans, reads, row_of
from tests.ui.conftest import say, serious_faults
from tests.world import HANG

pytestmark = pytest.mark.browser


def test_a_table_fills_is_stopped_carried_on_edited_and_exported(visitor, home, world):
    facts = {firm: f"{firm} employed {n} people in 2030." for firm, n in STAFF.items()}
    put(home.path / "papers", {f"{firm}.pdf": pdf("A report.", own) for firm, own in facts.items()})
    home.tables["library"] = {"folders": [str(home.path / "papers")]}
    world.models["decide"] = plans(["Zorvath", "Varnholt"])
    world.models["chat"] = lambda seen: HANG if row_of(seen) == "Zorvath" else reads(seen)
    page = visitor.open()
    page.get_by_label("Mode", exact=True).select_option("Table")
    say(page, "Staff of Zorvath and Varnholt")
    rows = page.locator("article.assistant tbody tr")

    expect(rows).to_contain_text(["Zorvath…", "Varnholt7,906"], use_inner_text=False)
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
