import shutil
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.conftest import REAL_ENVIRON

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
NO_NAMES = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    path = REAL_ENVIRON.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    assert path, "Install Chromium, or name it in $CHROMIUM."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=[*QUIET, NO_NAMES])


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


class Visitor:
    """One person's browser, and the daemon that it visits."""

    def __init__(self, browser, home, stack):
        self.home, self.url, self._stack = home, f"http://127.0.0.1:{home.port}", stack
        self.context = browser.new_context(
            permissions=["clipboard-read", "clipboard-write"], has_touch=True
        )
        self.context.set_default_timeout(15_000)
        self.faults, self.process, self.hosts = [], None, (self.url, "data:")
        self.context.on("weberror", lambda error: self.faults.append(str(error.error)))
        self.context.on(
            "request", lambda r: r.url.startswith(self.hosts) or self.faults.append(r.url)
        )
        self.context.on(
            "console", lambda m: "Content Security" in m.text and self.faults.append(m.text)
        )

    def start(self):
        self.process = self._stack.enter_context(self.home.process())

    def open(self, url=None):
        if not self.process:
            self.start()
        page = self.context.new_page()
        page.goto(url or self.url)
        page.locator("#where").wait_for()
        return page


@pytest.fixture
def visitor(browser, home):
    """Any script error, policy violation or request to another host fails the test."""
    from playwright.sync_api import expect

    expect.set_options(timeout=15_000)
    with ExitStack() as stack:
        visitor = Visitor(browser, home, stack)
        yield visitor
        visitor.context.close()
    assert not visitor.faults


def say(page, text, key="Enter"):
    page.get_by_label("Message", exact=True).fill(text)
    page.get_by_label("Message", exact=True).press(key)


def ask(page, text):
    """Send a message, and wait for the whole answer."""
    before = page.locator("article.assistant").count()
    say(page, text)
    answer = page.locator("article.assistant").nth(before)
    answer.locator(".meta").wait_for()
    answer.locator(".prose[aria-busy=true]").wait_for(state="detached")  # Its last verdicts.
    return answer


def settings(page, tab):
    page.get_by_role("button", name="Settings").click()
    page.get_by_role("tab", name=tab).click()


def new_server_form(page, name, address):
    settings(page, "Providers")
    page.get_by_text("Add an OpenAI-compatible server").click()
    form = page.locator("details.provider[open]")
    form.get_by_label("Name", exact=True).fill(name)
    form.get_by_label("Address").fill(address)
    return form


def choose_folder(page, folder):
    page.get_by_label("Folder", exact=True).fill(str(folder))
    page.get_by_role("button", name="Use this folder").click()
    page.get_by_label("Folder", exact=True).wait_for(state="hidden")


def serious_faults(page):
    page.evaluate(AXE.read_text())
    found = page.evaluate("axe.run()")["violations"]
    return [
        (v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")
    ]
