"""The library at 2,000 and at 20,000 files, beside the bare cost of reading them into FTS5.

python -m benchmarks.library

Of each hundred files, 86 are Markdown, 10 are HTML, 3 are PDF and 1 is Word. Linux only.
Run `breezed models pull embedder` first. It embeds for a while. The chunks that are left then get
copies of real vectors, which cost a search the same.
"""

import itertools
import random
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

import docx
import httpx

from benchmarks.machine import WITH_THE_MODELS, mib
from benchmarks.scale import ms
from breezed.documents import formats
from breezed.documents.document import Raw
from breezed.documents.writing import as_markdown
from breezed.library import index as library_index
from breezed.library.embedding import CHUNKS_AT_ONCE
from breezed.models.small import records
from tests.documents.pdfs import pdf
from tests.rig import Home
from tests.world import World, page

SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]
WORDS = ["".join(parts) for parts in itertools.product(SYLLABLES, repeat=3)][::7]
ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
EMBEDDING_SECONDS = 20
chance = random.Random(1)


def sentence(words: int = 14) -> str:
    return " ".join(chance.choices(WORDS, cum_weights=ZIPF, k=words)).capitalize() + "."


def write_files(folder: Path, count: int) -> None:
    for n in range(count):
        (shelf := folder / f"shelf {n // 100}").mkdir(parents=True, exist_ok=True)
        title, path = sentence(3)[:-1], shelf / str(n)
        paragraphs = [" ".join(sentence() for _ in range(4)) for _ in range(12)]
        if n % 100 < 86:
            path.with_suffix(".md").write_text("\n\n".join([f"# {title}", *paragraphs]))
        elif n % 100 < 96:
            path.with_suffix(".html").write_text(page(title, *paragraphs).body)
        elif n % 100 < 99:
            pages = (text.replace(". ", ".\n") for text in paragraphs)
            path.with_suffix(".pdf").write_bytes(pdf(*pages))
        else:
            word = docx.Document()
            for text in paragraphs:
                word.add_paragraph(text)
            word.save(path.with_suffix(".docx"))


def bare(folder: Path, index: Path) -> None:
    """Each file's text as one row, and one commit for each file."""
    with closing(sqlite3.connect(index)) as db:
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        db.execute("CREATE VIRTUAL TABLE files USING fts5(text, tokenize = 'porter')")
        for path in folder.glob("*/*"):
            text = as_markdown(formats.read(Raw(path.read_bytes(), path.name)).blocks)
            with db:
                db.execute("INSERT INTO files VALUES (?)", (text,))


def fill_with_copies(path: Path) -> int:
    """Returns how many chunks had been embedded."""
    with closing(sqlite3.connect(path)) as db, db:
        rows = db.execute("SELECT length(records) / count, records FROM vectors").fetchall()
        real = [own[at : at + size] for size, own in rows for at in range(0, len(own), size)]
        for file_id, start in db.execute("SELECT * FROM unembedded").fetchall():
            last = library_index.chunk_ids(file_id)[1]
            keys = list(library_index.chunks_in(db, start, last, CHUNKS_AT_ONCE))
            copies = records.joined(chance.choices(real, k=len(keys)), keys, ["en"] * len(keys))
            db.execute("INSERT INTO vectors VALUES (?, ?, ?)", (start, len(keys), copies))
        db.execute("DELETE FROM unembedded")
    return len(real)


def measure(count: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as top, World().running() as world:
        home, folder = Home(Path(top), world), Path(top) / "papers"
        home.environ |= WITH_THE_MODELS
        write_files(folder, count)
        figures = {"bare indexing, s": ms(lambda: bare(folder, Path(top) / "bare.db"), 1) / 1000}
        http = httpx.Client(base_url=f"http://127.0.0.1:{home.port}/api", trust_env=False)

        def first_token() -> None:
            with http.stream("POST", "/chat", json={"message": "Hi", "webSearch": False}) as reply:
                next(line for line in reply.iter_lines() if '"delta"' in line)

        def until_current() -> list[float]:
            waits = []
            while http.get("/library").json()["pending"]:
                time.sleep(0.2)
                waits.append(ms(first_token, 1))
            return waits

        def search(chars: int) -> None:
            asked = {"query": sentence(8), "maxChars": chars}
            assert http.post("/library/search", json=asked).json()["passages"]

        def searches(name: str, pid: int, chars: int) -> None:
            times = sorted(ms(lambda: search(chars), 1) for _ in range(40))
            figures[f"{name}, median, ms"], figures[f"{name}, 95th, ms"] = times[20], times[38]
            figures[f"{name}: the daemon, MiB"] = mib(pid)

        with home.process():
            at_rest = [time.sleep(0.2) or ms(first_token, 1) for _ in range(15)]
            began = time.perf_counter()
            http.post("/library", json={"path": str(folder)}).raise_for_status()
            meanwhile = until_current()
            figures["indexing, s"] = time.perf_counter() - began
            figures["first token at rest, ms"] = median(at_rest)
            figures["first token while indexing, ms"] = median(meanwhile)
            assert http.get("/library").json()["files"] == count
            until, meanwhile = time.monotonic() + EMBEDDING_SECONDS, []
            while time.monotonic() < until:
                meanwhile.append(time.sleep(0.2) or ms(first_token, 1))
            figures["first token while embedding, ms"] = median(meanwhile)
        figures["chunks a second"] = fill_with_copies(home.data / "index.db") / EMBEDDING_SECONDS
        with home.process() as daemon:
            figures["a start with nothing changed, s"] = ms(until_current, 1) / 1000
            searches(
                "a search", daemon.pid, 200_000
            )  # All that is found fits, so none is reranked.
            searches("with reranking", daemon.pid, 6000)
        home.tables["evidence"]["embedder"] = "off"
        with home.process() as daemon:
            until_current()
            searches("by words alone", daemon.pid, 200_000)
        figures["the index, MB"] = sum(p.stat().st_size for p in home.data.glob("index.db*")) / 1e6
        figures["the files, MB"] = sum(p.stat().st_size for p in folder.glob("*/*")) / 1e6
        return figures


if __name__ == "__main__":
    usual, large = measure(2000), measure(20_000)
    print(f"{'files':36}{2000:9}{20_000:9}")
    for row in usual:
        print(f"{row:36}{usual[row]:9.1f}{large[row]:9.1f}")
