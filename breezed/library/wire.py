"""What the daemon and the indexer exchange."""

import msgspec


class Orders(msgspec.Struct):
    """Sent once. For other folders, the indexer is started again."""

    index: str
    folders: list[str]
    private: list[str]  # breezed's own data and config, which are never read.
    recognises: bool  # The recogniser is not turned off.
    follows_a_death: bool = False


class Progress(msgspec.Struct):
    pending: int
    problems: dict[str, str] = {}  # With a whole folder, by its path.
    scans: int = 0  # Files that wait for the recogniser, beside those that are pending.
