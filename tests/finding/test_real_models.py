"""What only the real reader and checker can tell."""

import httpx
import pytest

from tests.finding.regatta import FACT, QUESTION, RIGHT, SAID, stock
from tests.world import writes

EXPECTED = f"{RIGHT} was expected to win the 2031 Zorvath regatta, but a storm ended the race."
# A page, the model's text, and whether breezed stands behind that.
CASES = [
    (FACT, SAID, True),
    (FACT, f"{RIGHT}.", True),
    (FACT, f"Nobody won. {RIGHT} only came to watch.", False),
    (EXPECTED, f"{EXPECTED[:-1]} [1].", False),
    (FACT.replace("won", "did not win"), f"{RIGHT} did not win [1].", False),
]


@pytest.mark.model
def test_a_name_that_is_only_mentioned_is_no_answer(home, hub, world):
    home.tables["evidence"] = {}
    assert home.command("models", "pull", timeout=900).returncode == 0
    url = f"http://127.0.0.1:{home.port}/api/ask"

    def is_answered(page, text):
        world.results.clear()
        stock(world, page)
        world.models["chat"] = writes(text)
        with home.process():  # Each has its own, since a search is remembered.
            reply = httpx.post(url, json={"question": QUESTION}, trust_env=False, timeout=120)
        (found,) = (own for own in reply.json()["parts"] if own["type"] == "tool-Sources")
        return found["output"]["finding"]["status"] == "answered"

    assert [(page, text, is_answered(page, text)) for page, text, _ in CASES] == CASES
