"""How long a chat's earlier files keep the first token waiting.

python -m benchmarks.attachments DOCUMENTS.jsonl.gz

Ten text files of 4 MB are made of these documents, each of which has a `text`.
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import trio

from benchmarks.sets import rows_of
from tests.rig import Home, attached
from tests.world import World

FILES, CHARS = 10, 4_000_000
MESSAGES = ("thanks", "Who won the Super Bowl in Las Vegas?")


async def main(documents: str) -> None:
    rows = [row for row in rows_of(documents) if row.get("url")]
    text = "\n".join(row["text"] for row in rows).replace("\n", "\n\n")
    text *= 1 + 2 * CHARS // len(text)
    with tempfile.TemporaryDirectory() as folder, World().running() as world:
        async with Home(Path(folder), world).daemon() as api:
            fields = {"webSearch": False, "sessionId": None}

            async def first_token(message: str) -> float:
                began = time.perf_counter()
                async with api.turn(message, **fields) as reading:
                    await reading.until("delta")
                    seconds = time.perf_counter() - began
                    await reading.until("done")
                return seconds

            for count in range(1, FILES + 1):
                file = attached(f"{count}.txt", text[count * CHARS // FILES :][:CHARS])
                kept = await api.ask("Keep this.", attachments=[file], **fields)
                fields["sessionId"] = kept.session
                for message in MESSAGES if count in (1, FILES) else ():
                    seconds = median([await first_token(message) for _ in range(3)])
                    print(f"{count:2} files, {message!r}: {seconds:.2f} s", file=sys.stderr)


if __name__ == "__main__":
    trio.run(main, sys.argv[1])
