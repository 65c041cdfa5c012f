"""A spreadsheet's value as its user sees it, from the cell's number format."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal

# The digits of a format such as #,##0.00 or 000, and any commas after them that scale by 1,000.
_DIGITS = re.compile(r"(?P<whole>[#0?](?:[#0?,]*[#0?])?)(?:\.(?P<decimals>[#0?]*))?(?P<scale>,*)")
# "text", \c, a currency such as [$€-407], other brackets, padding, and a bare sign.
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|([$€£¥%() +-])')
_NOT_DIGITS = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]|[_*].')
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)  # As Excel rounds, for any float.


def shown(value: object, number_format: str) -> str:
    """A date is given as year-month-day, whatever its format, so that none can be misread."""
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case datetime():
            return value.isoformat(" ", "seconds").removesuffix(":00").removesuffix(" 00:00")
        case date():
            return value.isoformat()
        case time():
            return value.isoformat("seconds").removesuffix(":00")
        case timedelta():
            minutes, seconds = divmod(round(value.total_seconds()), 60)
            return f"{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if seconds else "")
        case int() | float():
            return _number(value, number_format)
    return str(value)


def in_full(value: object) -> str:
    """A number with all the digits that a spreadsheet keeps. Empty for any other value."""
    is_a_number = isinstance(value, int | float) and not isinstance(value, bool)
    return f"{value:.15g}" if is_a_number else ""


def is_a_date(number_format: str) -> bool:
    return re.search("[dy]|mmm", _NOT_DIGITS.sub("", number_format), re.I) is not None


def shown_as_date(days: float) -> str:
    """A date that is stored as a count of days."""
    return shown(datetime(1899, 12, 30) + timedelta(days), "")


def _number(value: float, number_format: str) -> str:
    general = f"{value:.15g}"
    # Only the part for positive numbers: a minus is plainer than red or brackets.
    section = number_format.partition(";")[0]
    masked = _NOT_DIGITS.sub(lambda found: " " * len(found[0]), section)
    digits = _DIGITS.search(masked)
    if not digits or re.search(r"[Ee/#0?]", masked[digits.end() :]):  # Scientific, a fraction.
        return general
    scaled = Decimal(general) * (100 if "%" in masked else 1) / 1000 ** len(digits["scale"])
    decimals = digits["decimals"] or ""
    rounded = abs(_ROUNDING.quantize(scaled, Decimal(1).scaleb(-len(decimals))))
    grouping = "," if "," in digits["whole"] else ""
    whole, _, fraction = f"{rounded:{grouping}f}".partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    written = whole.zfill(digits["whole"].count("0")) + (f".{fraction}" if fraction else "")
    before, after = (
        "".join("".join(found) for found in _LITERAL.findall(part))
        for part in (section[: digits.start()], section[digits.end() :])
    )
    sign = "-" if value < 0 and rounded else ""
    return sign + f"{before}{written}{after}".strip()
