"""What was read, with its structure. These structs are stored, so add only optional fields."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from breezed.errors import UpstreamError
from breezed_protocol.parts import SourceOrigin as Origin


class _Block(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """Where a block stands. A field is 0 or empty where its format has no such thing."""

    page: int = 0
    slide: int = 0
    sheet: str = ""  # Or a notebook's cell.
    line: int = 0  # The first one, in a text file.


class Heading(_Block, frozen=True, tag="heading"):
    """Level 1 is the highest."""

    text: str
    level: int = 1


class Paragraph(_Block, frozen=True, tag="paragraph"):
    """Prose. It may hold line breaks."""

    text: str


class Items(_Block, frozen=True, tag="list"):
    """A list."""

    items: list[str]  # Each with its bullet or number, indented as it is nested.


class Table(_Block, frozen=True, tag="table"):
    """Cells hold no line breaks."""

    header: list[str]  # Empty when the rows name themselves, as in a list of properties.
    rows: list[list[str]]  # An empty cell is kept, so that the columns stay in place.
    title: str = ""
    # Of the rows, as a spreadsheet shows them. Otherwise they count from 1.
    numbers: list[int] = []
    levels: list[list[str]] = []  # For each column, its header's lines, where any has several.
    # A spreadsheet's numbers in full, row by row. Empty for a cell that holds none.
    values: list[list[str]] = []
    continues: bool = False  # It is the rest of the table before it, whose head it repeats.

    @property
    def row_numbers(self) -> Sequence[int]:
        return self.numbers or range(1, len(self.rows) + 1)

    def part(self, start: int, end: int) -> "Table":
        """These rows under the same head, each with its number."""
        rows, numbers = self.rows[start:end], list(self.row_numbers[start:end])
        return replace(self, rows=rows, numbers=numbers, values=self.values[start:end])


class Code(_Block, frozen=True, tag="code"):
    """Source code, settings or a log."""

    text: str  # Verbatim.
    language: str | None = None  # None for a whole file. A sample within prose has one, or "".


Block = Heading | Paragraph | Items | Table | Code


class Document(msgspec.Struct, frozen=True, omit_defaults=True):
    """A page, a file or a tool's output. Its text is not contained yet."""

    blocks: list[Block]
    title: str = ""
    date: str = ""
    origin: Origin = "web"
    url: str = ""
    path: str = ""  # Of a library file.
    original: str = ""  # The digest under which an attachment's bytes are stored.
    route: str = ""  # Where the daemon shows a library file, or a chat.
    size: int = 0  # Of all of it in characters, where these blocks are only a part.
    pages: int = 0
    notes: tuple[str, ...] = ()  # What was left out of it, and why.
    is_snippet: bool = False  # A search result's few words, where its page was not read.
    remarks: tuple[str, ...] = ()  # How it was read, where that took a guess.
    scans: tuple[int, ...] = ()  # The pages that are pictures, and have not been recognised yet.
    is_cut: bool = False  # It went on past the limit on text, or a page of it is damaged.
    recognised: bool = False  # Some of its text came from pictures.
    links: tuple[str, ...] = ()  # The addresses that its text has anchors for, if any were kept.
    redirects: tuple[str, ...] = ()  # The addresses that `url` led to, which a scope may rule out.
    is_undated: bool = False  # It was kept though a range of dates was asked for.

    @property
    def notices(self) -> tuple[str, ...]:
        """All that its reader is told of how it was read."""
        return (*self.notes, *self.remarks)


class Raw(msgspec.Struct, frozen=True):
    """Bytes to be read, and what is known of them."""

    data: bytes
    name: str = ""
    media_type: str = ""
    is_file: bool = True  # The user's own, and not from the web.
    as_source: bool = False  # The user asks about its markup, and not about what that shows.
    depth: int = 0  # How many mails it lies within.
    with_links: bool = False  # It is to be checked, so its links and footnotes are kept.
    address: str = ""  # What its relative links start from.
    is_fragment: bool = False  # HTML that was selected, so none of it is a menu.

    @property
    def suffix(self) -> str:
        return self.name.lower().rpartition(".")[2] if "." in self.name else ""


class Request(msgspec.Struct, frozen=True):
    """What the process that reads binary formats is sent."""

    raw: Raw
    for_a_model: bool = False  # It is a picture that a model will be shown too.


class Read(msgspec.Struct, frozen=True):
    """That process's reply."""

    document: Document | None
    picture: bytes = b""  # As a JPEG that models take, unless they take it as it is.
    problem: str = ""


class Unreadable(UpstreamError):
    """The message completes "Cannot read NAME: "."""


class Moved(Unreadable):
    """The page only sends its reader on to another."""

    def __init__(self, address: str) -> None:
        super().__init__("it only redirects to another page")
        self.address = address
