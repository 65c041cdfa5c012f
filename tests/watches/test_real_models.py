"""What only the real reader and checker can tell from a change."""

import httpx
import pytest

from tests.watches.town import publish

STRIKE = (
    "The Varnholt ferry strike goes on, and talks between the union and the owners have failed."
)
CASES = {
    "Who won the Zorvath regatta?": [
        ("The Zorvath regatta starts on Sunday, with twelve crews taking part.", False),
        ("Ilse Quandt won the Zorvath regatta on Sunday, ahead of Tomas Brell.", True),
        ("Victory in the Zorvath regatta went to Quandt, 34, before 9,000 onlookers.", False),
    ],
    "What is happening with the Varnholt ferry strike?": [
        (STRIKE, False),
        ("Negotiations have broken down, so the strike on the Varnholt ferry continues.", False),
        ("The Varnholt ferry strike has ended after the union accepted an offer.", True),
    ],
}


@pytest.mark.model
def test_a_paraphrase_is_no_change_and_a_new_answer_is_one(home, hub, world, tolls):
    home.tables["evidence"] = {}
    assert home.command("models", "pull", timeout=900).returncode == 0
    api = httpx.Client(base_url=f"http://127.0.0.1:{home.port}/api", trust_env=False, timeout=120)
    with home.process(), api:
        for question, days in CASES.items():
            del world.results[1:]
            publish(world, tolls, days[0][0])
            watch, told = api.post("/watches", json={"question": question}).json()["watch"], []
            for text, _ in days:
                if told:
                    world.site("News", text)
                told.append((text, api.post("/watches/run", json=watch).json()))
            assert told == [(text, {"changed": is_new}) for text, is_new in days]
