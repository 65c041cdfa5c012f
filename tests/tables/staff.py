"""Three firms' reports, and models that plan a table of them and read its cells."""

import json
import re

from tests.world import writes

STAFF = {"Zorvath": "4,311", "Varnholt": "7,906", "Osterkamp": "2,587"}
COLUMN = "people employed in 2030"
FILLER = "\n\n".join(f"Note {n} concerns paint, gulls and the weather." for n in range(60))
REPORTS = {
    f"{firm}.md": f"{FILLER}\n\n{firm} employed {n} people in 2030.\n\n{FILLER}"
    for firm, n in STAFF.items()
}


def plans(rows, columns=(COLUMN,)):
    return writes(json.dumps({"rows": list(rows), "columns": list(columns)}))


def gives(value):
    return writes(json.dumps({"value": value}))


def row_of(seen):
    return re.match(r"Row: (.*)\. Column", seen.prompt.rpartition("\n")[2])[1]


def reads(seen):
    stated = re.search(rf"{row_of(seen).removesuffix('.md')} employed ([\d,]+)", seen.prompt)
    return gives(stated[1] if stated and "employed" in seen.prompt.rpartition("\n")[2] else None)(
        seen
    )


def values(turn):
    table = turn.found["table"]
    return {table["rows"][cell["row"]]: cell.get("value", cell["state"]) for cell in table["cells"]}
