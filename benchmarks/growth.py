"""Times everything that reads outside text on long runs of one thing, and on ten times as much.

Work in step with the input takes ten times as long, and work that grows with its square a hundred.

python -m benchmarks.growth [MOST_RATIO]
"""

import sys
import time
from collections.abc import Callable

from tests.readers import READERS, RUNS, in_a_sentence

CHARS = 5000
NOISE_MS = 4  # Below this, a ratio says nothing.


def ms(reader: Callable[[str], object], run: str, chars: int) -> float:
    text, began = in_a_sentence(run, chars), time.process_time()
    reader(text)
    return (time.process_time() - began) * 1000


def ratio(times: tuple[float, float]) -> float:
    return times[1] / max(times[0], NOISE_MS)


def main(most_ratio: str = "inf") -> None:
    print(f"{'its steepest run, ms':28}{'':12}{CHARS:9,}{CHARS * 10:9,}{'slowest':>9}")
    too_steep = []
    for name, reader in READERS.items():
        reader("Its imports are not counted.")
        times = {run: (ms(reader, run, CHARS), ms(reader, run, CHARS * 10)) for run in RUNS}
        steepest = max(times, key=lambda run: ratio(times[run]))
        small, large = times[steepest]
        slowest = max(large for _, large in times.values())
        print(f"{name:28}{steepest!r:12}{small:9.1f}{large:9.1f}{slowest:9.1f}", flush=True)
        too_steep += [(name, run) for run in RUNS if ratio(times[run]) > float(most_ratio)]
    if too_steep:
        sys.exit(f"Over {most_ratio} times as long: {too_steep}")


if __name__ == "__main__":
    main(*sys.argv[1:])
