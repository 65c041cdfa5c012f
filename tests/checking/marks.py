"""The cases of marks.txt."""

from pathlib import Path
from typing import NamedTuple


class Case(NamedTuple):
    source: str
    question: str
    claim: str
    mark: str

    def is_met_by(self, marks):
        allowed = ("contradicted", "not-stated") if self.mark == "flagged" else (self.mark,)
        return len(marks) == 1 and marks[0] in allowed


def cases():
    source = question = ""
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        mark, _, rest = line.partition(" ")
        if mark == "==":
            source, question = rest.replace("\\n", "\n"), ""
        elif mark == "?":
            question = rest
        elif mark not in ("", "#"):
            yield Case(source, question, rest.strip(), mark)
