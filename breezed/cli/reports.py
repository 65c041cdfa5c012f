"""`--report`, which writes an evidence sheet."""

from collections.abc import Callable
from pathlib import Path

from breezed_protocol import Message


def writer(named: str | None) -> Callable[[Message, str], None]:
    """What writes an answer's sheet under a title. A name that will not do is refused at once."""
    if not named:
        return lambda answer, title: None
    from breezed.render import sheet
    from breezed.store.exports import require_writable, write_new

    path, kind = Path(named), sheet.kind_of_file(named)
    require_writable(path)
    return lambda answer, title: write_new(path, sheet.written(answer, title, kind))
