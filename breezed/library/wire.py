"""What the daemon and the indexer exchange."""

import msgspec

from breezed.models.small.files import Small


class Orders(msgspec.Struct):
    """Sent first. For other folders, the indexer is started again."""

    index: str
    folders: list[str]
    private: list[str]  # breezed's own data and config, which are never read.
    recognises: bool  # The recogniser is not turned off.
    embedder: Small | None
    stays: bool  # Else it watches nothing, and ends when it is done or another one waits.
    follows_a_death: bool = False


class Look(msgspec.Struct):
    """Look for changes at these paths now."""

    paths: list[str]


class Progress(msgspec.Struct):
    """How the index stands."""

    pending: int = 0  # Files whose present text has not been read.
    is_looking: bool = False  # For changes, so that more may be pending.
    problems: dict[str, str] = {}  # Why something is not read, by its path.
    late: dict[str, str] = {}  # Why a change to something is read only after a while.
    resting: int = 0  # Those pending files that keep changing, and are left alone for now.
    scans: int = 0  # Files that wait for the recogniser, beside those that are pending.
    meaning: int = 0  # Files that wait for the embedder.
    is_last: bool = False  # The indexer has ended of its own accord.
