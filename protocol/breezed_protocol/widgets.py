"""What a fenced `breeze-ui` block may hold."""

from typing import Annotated, Literal

from msgspec import Meta

from ._base import Wire

Cell = str | int | float | bool | None
Number = Annotated[float, Meta(ge=-1e18, le=1e18)]


class _Titled(Wire, kw_only=True):
    title: str = ""


class Series(Wire):
    values: Annotated[list[Number | None], Meta(min_length=1, max_length=200)]
    name: str = ""


class Chart(_Titled, tag="chart"):
    labels: Annotated[list[str | int | float], Meta(min_length=1, max_length=200)]
    series: Annotated[list[Series], Meta(min_length=1, max_length=6)]
    kind: Literal["bar", "line", "area", "pie"] = "bar"
    unit: str = ""

    def __post_init__(self) -> None:
        if any(len(series.values) != len(self.labels) for series in self.series):
            raise ValueError("each series needs one value for each label")
        shares = [value or 0 for value in self.series[0].values]
        if self.kind == "pie" and (min(shares) < 0 or not any(shares)):
            raise ValueError("a pie needs positive values")


class Metric(Wire):
    label: str
    value: Cell
    note: str = ""


class Metrics(_Titled, tag="metrics"):
    items: Annotated[list[Metric], Meta(min_length=1, max_length=24)]


class Card(_Titled, tag="card"):
    text: str


class Table(_Titled, tag="table"):
    columns: Annotated[list[str], Meta(min_length=1, max_length=30)]
    rows: Annotated[list[list[Cell]], Meta(max_length=500)]


class Contender(Wire):
    name: str
    pros: list[str] = []
    cons: list[str] = []


class Comparison(_Titled, tag="comparison"):
    items: Annotated[list[Contender], Meta(min_length=1, max_length=8)]


class Tab(Wire):
    label: str
    text: str


class Tabs(_Titled, tag="tabs"):
    tabs: Annotated[list[Tab], Meta(min_length=1, max_length=12)]


Widget = Chart | Metrics | Card | Table | Comparison | Tabs
