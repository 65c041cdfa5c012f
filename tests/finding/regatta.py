"""One question, and what pages and models say to it."""

from datetime import date, timedelta

from tests.world import looks_up

QUESTION = "Who won the 2031 Zorvath regatta?"
RIGHT, WRONG = "Ilse Quandt", "Piet Orsk"
FACT = f"Thousands lined the quay on Sunday as {RIGHT} won the 2031 Zorvath regatta."
EARLIER = f"Thousands lined the quay on Sunday as {WRONG} won the 2029 Zorvath regatta."
BESIDE_THE_POINT = "The 2031 Zorvath regatta had more boats than ever, the harbour master said."
SAID = f"{RIGHT} won the 2031 Zorvath regatta [1]."


def stock(world, *sentences, date=None):
    world.models["decide"] = looks_up("who won the 2031 Zorvath regatta")
    return world.site("Zorvath regatta", *sentences, date=date)


def days_ago(days):
    return (date.today() - timedelta(days)).isoformat()
