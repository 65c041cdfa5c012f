import msgspec

PAGE_BREAK = "\f"


class Evidence(msgspec.Struct, frozen=True):
    """Retrieved text, not yet contained. One block a line; `#` starts a heading and ` | ` joins table cells."""

    title: str
    url: str
    text: str
    date: str = ""
    whole: bool = False  # The user pointed at it, so it has a claim on the budget even where no word matches.
