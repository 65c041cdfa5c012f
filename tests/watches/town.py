"""A town whose news a test can change, and a model that retells what it is given."""

import re

from tests.library.test_library import until
from tests.world import page, writes

QUESTION = "What is the Varnholt bridge toll for cars?"


def toll(crowns):
    return f"The Varnholt bridge toll for cars is {crowns} crowns, the council has confirmed."


def retells(seen):
    block = seen.json["messages"][-1]["content"]
    first = re.search(r"\[1\] [^\n]*\n(?:(?:[#(][^\n]*)?\n)*(.*?)\.(?:\s|$)", block)
    return writes(f"{first[1]} [1]." if first else "I do not know.")(seen)


def publish(world, url, *paragraphs, date=None):
    world.routes[url.removeprefix(world.url)] = page("Tolls", *paragraphs, date=date)


class Watched:
    def __init__(self, api, row):
        self.api, self.id, self.session = api, row["id"], row["sessionId"]

    async def row(self):
        return next(
            own for own in (await self.api.get("watches"))["watches"] if own["id"] == self.id
        )

    async def looked_since(self, row=None):
        """Its row, once a later look than that row's has ended."""
        last = row and row.get("lastRun")
        return await until(
            self.row, lambda now: now.get("lastRun") != last and "looking" not in now
        )

    async def has_changed(self):
        looked = await self.api.send("watches/run", id=self.id)
        assert "error" not in looked, looked
        return looked["changed"]

    async def messages(self):
        return await self.api.messages(self.session)


async def watch(api, question=QUESTION, **fields):
    """Once it has had its first look."""
    watched = Watched(api, (await api.send("watches", question=question, **fields))["watch"])
    await watched.looked_since()
    return watched
