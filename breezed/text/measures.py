"""Units of measure: how each is written, and what it is worth in others of its kind."""

import re
from typing import NamedTuple

from breezed.patterns import regex

# Each line is a kind. Each unit has its size in the kind's first unit, and then its spellings, as
# they are after folding: in lower case, and with a Greek mu. A plural in -s needs none of its own.
_KINDS = """\
1 m metre meter 米 м, 1000 km kilometre kilometer 公里 км, .01 cm centimetre centimeter,\
 .001 mm millimetre millimeter, 1e-6 μm micrometre micrometer micron, 1e-9 nm nanometre nanometer,\
 .3048 ft foot feet, 1609.344 mi mile, .0254 inch inches, .9144 yd yard
1 g gram gramme, 1000 kg kilo kilogram 公斤 кг, .001 mg milligram, 1e-6 μg mcg ug microgram,\
 1e-9 ng nanogram, 453.592 lb, 28.3495 oz ounce, 1e6 ton tonne 吨
1 second sec, .001 ms millisecond, 60 minute min 分钟, 3600 hour hr h 小时,\
 86400 day 天, 604800 week,\
 2629800 month, 31557600 year yr, 315576000 decade, 3155760000 century centuries
1 l litre liter, .001 ml millilitre milliliter, .01 cl, .1 dl, 3.78541 gallon,\
 1000 m3 cubic~metre cubic~meter
1 km/h kph kmh kilometres~per~hour kilometers~per~hour,\
 1.609344 mph miles~per~hour, 3.6 m/s, 1.852 knot
1 m2 square~metre square~meter, 1e6 km2 square~kilometre square~kilometer, 1e4 ha hectare,\
 4046.86 acre, .092903 square~feet square~foot sq~ft, 2589988 square~mile sq~mi
1 kb kilobyte, 1e3 mb megabyte, 1e6 gb gigabyte, 1e9 tb terabyte
1 watt w, 1e3 kw kilowatt, 1e6 mw megawatt, 1e9 gw gigawatt
1 wh, 1e3 kwh, 1e6 mwh, 1e9 gwh, 1e12 twh
1 hz, 1e3 khz, 1e6 mhz, 1e9 ghz
1 °c celsius, 1 °f fahrenheit
1 % ٪ percent per~cent
1 percentage~point
1 $ dollar usd, .01 cent
1 € euro eur
1 £ gbp
1 ¥ yen yuan"""


class Measure(NamedTuple):
    name: str
    kind: int
    size: float


MEASURES = {
    spelling.replace("~", " "): Measure(spellings[0], kind, float(size))
    for kind, line in enumerate(_KINDS.split("\n"))
    for size, *spellings in map(str.split, line.split(","))
    for spelling in spellings
}
_SPELLINGS = "|".join(map(re.escape, sorted(MEASURES, key=len, reverse=True)))
# What may follow a figure: " km", "-minute", " degrees Celsius".
MEASURE_AFTER = regex(rf"[ -]?(?:degrees? )?({_SPELLINGS})s?(?![a-zа-я\d])")


def converted(value: float, source: Measure, target: Measure) -> float | None:
    """None between different kinds, and between currencies."""
    if source.kind != target.kind:
        return None
    if (source.name, target.name) == ("°c", "°f"):
        return value * 1.8 + 32
    if (source.name, target.name) == ("°f", "°c"):
        return (value - 32) / 1.8
    return value * source.size / target.size
