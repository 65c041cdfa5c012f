"""What a turn is given. Only `run`, `wiring` and a watch see all of it."""

from pathlib import Path
from typing import Protocol

import msgspec

from breezed.documents.document import Document
from breezed.documents.reader import Reader
from breezed.kernel.client import Show
from breezed.library.host import Library
from breezed.mcp.host import McpServers
from breezed.models.base import Image
from breezed.models.registry import Models
from breezed.models.small.host import SmallModels
from breezed.recognition.host import Recogniser, Recognition
from breezed.store.records import Ask, Research
from breezed.tools.base import Web
from breezed.turn.history import History
from breezed.turn.output import Output
from breezed.turn.roles import Roles
from breezed.web.bounds import Bounds
from breezed_protocol.parts import KernelOutput, SourcesOutput


class Services(msgspec.Struct, frozen=True):
    """What all turns share."""

    models: Models
    web: Web
    files: Reader
    recogniser: Recogniser
    small: SmallModels
    library: Library
    mcp: McpServers


class SessionHost(Protocol):
    """What only a stored session can do for its turn."""

    @property
    def cwd(self) -> str: ...
    async def name(self, name: str) -> None: ...
    async def past_messages(self, most: int) -> dict[tuple[int, str], str]: ...
    async def past_chats(self, question: str, nearest: list[tuple[int, str]]) -> list[Document]: ...
    def sources_of(self, message_id: str) -> SourcesOutput | None: ...
    @property
    def research(self) -> Research | None: ...
    async def save_research(self, research: Research) -> None: ...
    async def save_summary(self, message_id: str, summary: str) -> None: ...
    async def watch(self, typed: str) -> str: ...
    def keep_page(self, page: Document) -> None: ...
    async def original(self, digest: str) -> bytes | None: ...
    async def save_document(self, document: Document) -> None: ...
    async def approve(self, question: str, identity: str) -> bool: ...
    async def place_files(self) -> list[Path]: ...
    async def run_python(self, code: str, show: Show) -> KernelOutput: ...


class Material(msgspec.Struct, frozen=True):
    """What the session holds before anything is looked up."""

    files: list[Document] = []  # Of this message.
    earlier_files: list[list[Document]] = []  # By message, the newest first.
    pages: dict[str, Document] = {}  # That recent answers have read, by URL.
    images: tuple[Image, ...] = ()
    images_are_earlier: bool = False  # Then a model that cannot see goes without them.
    originals: dict[str, bytes] = {}  # Of scans, by digest, where no session keeps them.

    @property
    def all_files(self) -> list[Document]:
        """The files of all messages, the newest first."""
        return [*self.files, *(file for files in self.earlier_files for file in files)]


class Turn(msgspec.Struct, frozen=True):
    """One message to be answered."""

    text: str
    ask: Ask
    instructions: str
    material: Material
    history: History
    roles: Roles
    services: Services
    out: Output
    session: SessionHost | None = None
    recognition: Recognition | None = None  # Its files and its links share one limit on pages.
    cwd: str | None = None  # Without one, it has no library.
    bounds: Bounds = Bounds()
