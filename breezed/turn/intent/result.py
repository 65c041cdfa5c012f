"""The Intent: all that the steps of a turn know of what its message means."""

from typing import Literal, NamedTuple

import msgspec
import structlog

from breezed.evidence.need import Fact, Need
from breezed.web.bounds import Operators

Kind = Literal["talk", "question", "task", "own-text", "whole", "table", "check"]
Whole = Literal["summary", "list", "comparison"]

log = structlog.get_logger()


class Grid(NamedTuple):
    """The rows and the columns of a table."""

    rows: tuple[str, ...]
    columns: tuple[str, ...]
    # In place of rows: each file of the folder that has this name. Empty for "this folder".
    folder: str | None = None


class Intent(msgspec.Struct, frozen=True, kw_only=True):
    """What one message asks for."""

    kind: Kind
    by: Literal["choice", "model", "embedder", "wording"] = "wording"  # What settled the kind.
    language: str = ""
    need: Need  # What passages are ranked by, with the question's time and the places it names.
    fact: Fact | None = None  # Where it seeks a single one, in English.
    follows_up: bool = False  # It leans on what was said before, as a pronoun does.
    follows_a_search: bool = False  # And that was answered from one.
    # What the user's own folders and tools are asked, the likeliest wording first.
    subjects: tuple[str, ...] = ()
    sides: tuple[str, ...] = ()  # The question once for each thing that it compares.
    grid: Grid | None = None  # For a table: as much of it as the message's shape tells.
    text_to_check: str = ""  # Empty where that is an attachment.
    is_personal: bool = False  # It speaks of its writer.
    operators: Operators | None = None  # Where it names sites or dates, as with `site:`.

    whole: Whole | None = None  # Answering takes all of a document.
    is_about_a_file: bool = False  # If only as "this".
    named_files: frozenset[str] = frozenset()  # The titles of the attachments that it names.
    needs_length: bool = False  # A sentence or three would be too few.
    wants_widget: bool = False
    unknown_command: str | None = None

    links: tuple[str, ...] = ()  # Never those within the user's own text: opening may use one up.
    has_unopened_links: bool = False
    is_about_its_links: bool = False  # They are not just part of something that it quotes.
    # For a model that cannot be trusted to write a query: the message's own words that may be sent.
    # There are none unless it is recognisably one question, and tells nothing of its writer.
    queries: tuple[str, ...] = ()
    surely_needs_web: bool = False  # So that such a model need not be asked.

    @property
    def is_a_pleasantry(self) -> bool:
        """Whether it has no word but a greeting or thanks, and so nothing to look for."""
        return self.kind == "talk" and not self.subjects

    @property
    def need_standing_alone(self) -> Need:
        """The Need as it reads without the chat: a follow-up's has its subject."""
        text = self.fact.question if self.fact else next(iter(self.subjects), "")
        return msgspec.structs.replace(self.need, text=text) if self.follows_up else self.need

    def with_whole(self, whole: Whole | None) -> "Intent":
        """This Intent, once the acquire model has said whether all of a file must be read."""
        if not whole:
            return self
        changes = {"whole": whole, "is_about_a_file": True, "needs_length": True}
        return msgspec.structs.replace(self, kind="whole", by="model", **changes)

    def record(self, kept_off_web: str | None = None) -> None:
        """Write it to the log, where its words are private."""
        facts = {
            "language": self.language,
            "time": self.need.recency,
            "whole": self.whole,
            "follows_up": self.follows_up,
            "links": len(self.links),
            "kept_off_web": kept_off_web,
        }
        given = {name: value for name, value in facts.items() if value}
        question = next(iter(self.queries or self.subjects), "")
        log.info("turn.intent", kind=self.kind, by=self.by, **given, private={"question": question})
