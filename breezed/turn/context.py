"""What a turn is given."""

from collections.abc import Awaitable, Callable
from typing import Protocol, TypeVar

import msgspec

from breezed.config.effective import Effective
from breezed.evidence.document import Evidence
from breezed.models.base import Image
from breezed.models.registry import Models
from breezed.search.reader import Reader
from breezed.search.searcher import Searcher
from breezed.service.tracing import Trace
from breezed.store.records import Research
from breezed.turn.history import History
from breezed.turn.output import Output
from breezed_protocol import Mode, ThinkingLevel, Widgets
from breezed_protocol.parts import Answer, KernelOutput, Question

T = TypeVar("T")


class Ask(msgspec.Struct, frozen=True):
    text: str
    mode: Mode = "agent"
    plan_action: str | None = None
    web_search: bool = True
    forced_query: str | None = None
    widgets: Widgets = "off"
    thinking: ThinkingLevel | None = None  # None: as the session or the settings have it.
    model: str | None = None  # Writes the answer, whatever the roles say.
    instructions: str = ""
    documents: tuple[Evidence, ...] = ()
    images: tuple[Image, ...] = ()
    images_are_earlier: bool = False  # From past messages, so a model that cannot see goes without them.


class Workers(Protocol):
    async def submit(self, owner: str, job: Callable[[], Awaitable[T]]) -> T: ...


class Services(msgspec.Struct, frozen=True):
    models: Models
    searcher: Searcher
    reader: Reader
    workers: Workers


class SessionHost(Protocol):
    """What only a stored session can do for its turn."""

    @property
    def research(self) -> Research | None: ...
    @property
    def runs_without_asking(self) -> bool: ...
    def allow_runs(self) -> None: ...
    async def save_research(self, research: Research) -> None: ...
    async def save_summary(self, message_id: str, summary: str) -> None: ...
    async def ask_user(self, question: Question) -> Answer: ...
    async def run_python(self, code: str) -> KernelOutput: ...


class Turn(msgspec.Struct, frozen=True):
    ask: Ask
    history: History
    config: Effective
    services: Services
    out: Output
    trace: Trace
    session: SessionHost | None = None
