"""The web page in real Chromium: its size, a 10,000-word answer streaming, and a session of 1,000
messages.

python -m benchmarks.page
"""

import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import httpx

from breezed.api.page import UI
from tests.rig import Home
from tests.ui.conftest import Visitor, chromium, say
from tests.world import World, writes

PARAGRAPH = (
    "The **lighthouse** stands on the `northern` cape and guides ships home [1]. " * 4
    + "It is old.\n\n"
)
WATCH = """() => {
  window.tasks = [];
  const note = (list) => tasks.push(...list.getEntries().map((entry) => entry.duration));
  new PerformanceObserver(note).observe({ type: "longtask" });
}"""
READER = "() => [document.getElementById('scroller').scrollTop, getSelection().toString()]"


def main() -> None:
    print(f"files: {sum(file.stat().st_size for file in UI.iterdir()) / 1000:.0f} kB")
    with (
        tempfile.TemporaryDirectory() as folder,
        World().running() as world,
        chromium() as browser,
        ExitStack() as stack,
    ):
        visitor = Visitor(browser, Home(Path(folder), world), stack)
        world.site(
            "Lighthouse", "The lighthouse stands on the northern cape and guides ships home."
        )
        words = (PARAGRAPH * 200).split(" ")[:10_000]
        world.models["chat"] = writes(*(piece for word in words for piece in (f"{word} ", 0.001)))
        page = visitor.open()
        page.evaluate(WATCH)
        say(page, "/search lighthouse")
        page.locator(".prose p").nth(25).wait_for()
        page.evaluate("document.getElementById('scroller').scrollTop = 200")
        page.evaluate("getSelection().selectAllChildren(document.querySelectorAll('.prose p')[3])")
        before = page.evaluate(READER)
        page.locator(".meta").wait_for(timeout=180_000)
        page.locator(".cite.supported").first.wait_for()
        page.wait_for_timeout(1000)
        print(f"10,000 words: tasks over 50 ms: {page.evaluate('tasks')}")
        print(f"scroll position and selection kept: {page.evaluate(READER) == before}")

        world.models["chat"], session = writes(PARAGRAPH), None
        with httpx.Client(base_url=visitor.url, trust_env=False) as http:
            session = http.post("/api/chat/new").json()["session"]["sessionId"]
            for n in range(500):
                http.post(
                    "/api/chat",
                    json={"message": f"Question {n}", "sessionId": session, "webSearch": False},
                )
        began = time.perf_counter()
        page.goto(f"{visitor.url}/s/{session}")
        page.locator("article:last-child .prose p").wait_for()
        print(f"1,000 messages open in {time.perf_counter() - began:.2f} s")


if __name__ == "__main__":
    main()
