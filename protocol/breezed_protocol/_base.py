from typing import Annotated, Literal

import msgspec

ThinkingLevel = Literal["off", "minimal", "low", "medium", "high", "xhigh", "max"]
Mode = Literal["agent", "plan", "harness"]
Widgets = Literal["auto", "on", "off"]
Depth = Literal["quick", "auto", "deep"]
Name = Annotated[str, msgspec.Meta(min_length=1, max_length=500)]


class Wire(msgspec.Struct, rename="camel", omit_defaults=True):
    """A field at its default is left out, so a field that must always be sent has none."""
