"""Lays a table's cells out in their columns, with merged cells repeated and empty ones kept."""

import msgspec

MOST_COLUMNS = 100
MOST_SPANNED_ROWS = 1000


class Cell(msgspec.Struct, gc=False):
    text: str
    is_header: bool
    columns: int = 1
    rows: int = 1


class Grid:
    """One table, a row at a time."""

    def __init__(self) -> None:
        self.title = ""
        self.header_rows: list[list[str]] = []
        self.in_head = False
        self.has_body = False
        self.names_its_rows = False  # Its first row is `th` and `td`, as in a list of properties.
        self._from_above: dict[int, tuple[str, int]] = {}  # By column: the text, and rows to go.

    def add(self, cells: list[Cell]) -> tuple[list[str], bool]:
        """The row in its columns, and whether it belongs to the header."""
        row: list[str] = []
        above, self._from_above = self._from_above, {}

        def place(text: str, rows: int) -> None:
            if rows > 1:
                self._from_above[len(row)] = (text, rows - 1)
            row.append(text)

        is_banner = len(cells) == 1 and not above  # One cell across the table names a part of it.
        for cell in cells:
            while len(row) in above:
                place(*above[len(row)])
            for repeat in range(min(cell.columns, MOST_COLUMNS - len(row))):
                place("" if is_banner and repeat else cell.text, min(cell.rows, MOST_SPANNED_ROWS))
        while len(row) <= max(above, default=-1):
            place(*above.get(len(row), ("", 1)))

        all_headers = all(cell.is_header or not cell.text for cell in cells)
        is_header = not self.has_body and (self.in_head or all_headers)
        if is_header and is_banner:
            self.title = f"{self.title} {row[0]}".strip()
        elif is_header:
            self.header_rows.append(row)
        elif not self.has_body:
            self.has_body, self.names_its_rows = True, cells[0].is_header
        return row, is_header
