"""Reading PDFs and recognising scans, each beside its peer in one run.

    python -m benchmarks.files pdfs FOLDER [--peer PYTHON] [--earlier CHECKOUT]
    python -m benchmarks.files scans FOLDER [--peer PYTHON]

PYTHON is an interpreter that has pymupdf4llm or rapidocr, neither of which breezed depends on.
Each reader runs in a process of its own. Its time is that of all files, after one to warm up, and
the best of `--rounds`.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

BREEZED_PDFS = """
from breezed.documents import formats
from breezed.documents.document import Raw
read = lambda path: formats.read(Raw(open(path, "rb").read(), "a.pdf"))
"""
PYMUPDF = """
import pymupdf4llm
read = lambda path: pymupdf4llm.to_markdown(path, use_ocr=False)
"""
BREEZED_SCANS = """
from breezed.documents.document import Document
from breezed.recognition import engine, files, results, scans
files.fetch()
own = engine.Engine()
page = lambda path: scans.recognise(own, open(path, "rb").read(), 1, is_one_of_many=True)
read = lambda path: results.with_pages(Document([], scans=(1,)), [page(path)])
"""
RAPIDOCR = """
import rapidocr
read = rapidocr.RapidOCR()
"""
TIMING = """
import resource, sys, time
rounds, *paths = sys.argv[1:]
read(paths[0])
times = []
for _ in range(int(rounds)):
    cpu, wall = time.process_time(), time.perf_counter()
    for path in paths:
        read(path)
    times.append((time.process_time() - cpu, time.perf_counter() - wall))
print(*(own / len(paths) for own in min(times)), resource.getrusage(0).ru_maxrss / 1024)
"""


def measured(python: str, code: str, paths: list[Path], rounds: int, checkout: Path) -> list[float]:
    """Processor seconds and seconds for one file, and the peak of memory in MiB."""
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "1", "PYTHONPATH": str(checkout)}
    command = [python, "-P", "-c", code + TIMING, str(rounds), *map(str, paths)]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return [float(number) for number in done.stdout.splitlines()[-1].split()]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("kind", choices=["pdfs", "scans"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer")
    parser.add_argument("--earlier", type=Path, help="a checkout of another release, for PDFs")
    parser.add_argument("--rounds", type=int, default=1)
    options, here = parser.parse_args(), Path(__file__).parent.parent
    is_pdfs = options.kind == "pdfs"
    paths = sorted(options.folder.glob("*.pdf" if is_pdfs else "*"))
    readers = {"breezed": (sys.executable, BREEZED_PDFS if is_pdfs else BREEZED_SCANS, here)}
    if options.earlier and is_pdfs:
        readers["the earlier release"] = sys.executable, BREEZED_PDFS, options.earlier
    if options.peer:
        name, code = ("pymupdf4llm", PYMUPDF) if is_pdfs else ("RapidOCR", RAPIDOCR)
        readers[name] = options.peer, code, here
    print(f"{len(paths)} files. For each:      CPU s   wall s   peak MiB   CPU beside breezed")
    own = 0.0
    for name, (python, code, checkout) in readers.items():
        rounds = 1 if python == options.peer else options.rounds
        cpu, wall, memory = measured(python, code, paths, rounds, checkout)
        own = own or cpu
        print(f"{name:22}{cpu:9.3f}{wall:9.3f}{memory:11.0f}{cpu / own:12.2f}", flush=True)


if __name__ == "__main__":
    main()
