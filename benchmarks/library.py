"""The library at 2,000 and at 20,000 files, beside the bare cost of reading them into FTS5.

python -m benchmarks.library

Of each hundred files, 86 are Markdown, 10 are HTML, 3 are PDF and 1 is Word. Linux only.
"""

import itertools
import random
import re
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

import docx
import httpx

from benchmarks.scale import ms
from breezed.documents import formats
from breezed.documents.document import Raw
from breezed.documents.writing import as_markdown
from tests.documents.pdfs import pdf
from tests.rig import Home
from tests.world import World, page

SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]
WORDS = ["".join(parts) for parts in itertools.product(SYLLABLES, repeat=3)][::7]
ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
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


def measure(count: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as top, World().running() as world:
        home, folder = Home(Path(top), world), Path(top) / "papers"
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

        def search() -> None:
            assert http.post("/library/search", json={"query": sentence(8)}).json()["passages"]

        def mib(pid: int) -> float:
            return (
                int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024
            )

        with home.process() as daemon:
            at_rest = [time.sleep(0.2) or ms(first_token, 1) for _ in range(15)]
            began = time.perf_counter()
            http.post("/library", json={"path": str(folder)}).raise_for_status()
            meanwhile = until_current()
            figures["indexing, s"] = time.perf_counter() - began
            figures["first token at rest, ms"] = median(at_rest)
            figures["first token while indexing, ms"] = median(meanwhile)
            assert http.get("/library").json()["files"] == count
            searches = sorted(ms(search, 1) for _ in range(100))
            figures["a search, median, ms"] = searches[50]
            figures["a search, 95th percentile, ms"] = searches[95]
            figures["the daemon, MiB"] = mib(daemon.pid)
        with home.process():
            figures["a start with nothing changed, s"] = ms(until_current, 1) / 1000
        figures["the index, MB"] = sum(p.stat().st_size for p in home.data.glob("index.db*")) / 1e6
        figures["the files, MB"] = sum(p.stat().st_size for p in folder.glob("*/*")) / 1e6
        return figures


if __name__ == "__main__":
    usual, large = measure(2000), measure(20_000)
    print(f"{'files':36}{2000:9}{20_000:9}")
    for row in usual:
        print(f"{row:36}{usual[row]:9.1f}{large[row]:9.1f}")
