"""Patterns that are compiled when first used. Compiling them all would add a fifth to the start."""

import re
from typing import AnyStr, cast


class _Uncompiled:
    def __init__(self, text: str | bytes, flags: int) -> None:
        self.pattern, self._flags = text, flags

    def __getattr__(self, name: str) -> object:
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)  # Later uses find it without coming here.
        return value


def regex(text: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """As `re.compile`. Use its own methods: the functions of `re` do not take it."""
    return cast(re.Pattern[AnyStr], _Uncompiled(text, flags))
