"""Units as files write them, and their conversion."""

import re
from functools import cache
from typing import Any

import pandas as pd

# Words, in lower case, that pint does not know or takes for something else.
WORDS = {
    **dict.fromkeys(["c", "degc", "celsius"], "degC"),
    **dict.fromkeys(["f", "degf", "fahrenheit"], "degF"),
    **dict.fromkeys(["k", "degk"], "kelvin"),
    **dict.fromkeys(["kt", "kts", "kn"], "knot"),
    **dict.fromkeys(["cms", "cumec", "cumecs"], "(m**3/s)"),
    **{
        word.lower(): word for word in ["W", "kW", "J", "kJ", "MJ", "Wh", "kWh", "Pa", "hPa", "kPa"]
    },
    "in": "inch",
    "hrs": "hour",
    "mb": "mbar",
    "cfs": "(ft**3/s)",
    "mgd": "(1e6*gallon/day)",
    "gpm": "(gallon/minute)",
    "fraction": "dimensionless",
    "okta": "0.125",
    "oktas": "0.125",
    "tenths": "0.1",
}
# What may end a column's name as its unit, without brackets.
SUFFIXES = (
    r"(mm|cm|m|in|inch(es)?)( ?(/|per )? ?(h|hr|hour|d|day))?|ft|feet|meters?|metres?"
    r"|(°|deg ?)?[cfk]|celsius|fahrenheit|kelvin|percent|%|(decimal)?fraction|pascal|[hk]?pa"
    r"|cfs|cms|mgd|gpm|m3 ?/?s|l/s|w ?/?m2|m/s|km/h|mph|knots"
    r"|(millimeter|meter|watt|meters?cubed)per(hour|day|second|metersquared)"
)
WATER = "1000 kg/m**3"


def conversion(
    unit: str, ours: str, step: pd.Timedelta | None = None
) -> tuple[float, float] | None:
    """The factor and the offset from `unit` to `ours`, or None if it is no unit of that kind.
    A rate becomes a total over the `step` or the reverse, and a mass of water a depth."""
    if _plain(unit) == _plain(ours):
        return 1, 0
    units = _registry()
    try:
        scale, given = _parsed(unit)
        target = _parsed(ours)[1]
        if target == units.degC:
            zero, one = (units.Quantity(x, given).to(target).magnitude for x in (0, scale))
            return one - zero, zero
        seconds = [units.Quantity(step.total_seconds(), "s") ** n for n in (1, -1)] if step else []
        for water in (1, units(WATER)):
            for time in (1, *seconds):
                if (amount := units.Quantity(scale, given) * time / water).is_compatible_with(
                    target
                ):
                    return amount.to(target).magnitude, 0
    except Exception:  # pint evaluates the text, and fails on other words in many ways
        return None
    return None


def _plain(unit: str) -> str:
    text = unit.casefold().translate(str.maketrans("²³⁻¹−", "23-1-", "°º^*()")).strip()
    text = re.sub(r"\b(degrees?|deg|graden|decimal|of( an?)?)(\b|_|(?=fraction))", "", text)
    text = re.sub(
        r"(meter|watt|cubed|[a-z]m|inch)per(?=[a-z])", r"\1/", text.replace("1/10", "0.1")
    )
    text = re.sub(r"(?<=[a-z]) ?squared", "2", re.sub(r"(?<=[a-z]) ?cubed", "3", text))
    text = re.sub(r"^(mm|in|m3|w|km) ?/?(h|hr|d|day|hour|s|m2)$", r"\1/\2", text.strip())
    words = (WORDS.get(word, word) for word in re.split(r"([a-z]+)", text))
    return re.sub(r"(?<=[a-zA-Z])(-?\d)\b", r"**\1", "".join(words)).replace("%", "percent")


def _parsed(unit: str) -> tuple[float, Any]:
    """A leading number, as in 0.1 mm, and the rest."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?)? *([^\d]*(?:\*\*-?\d[^\d]*|1e6[^\d]*)*)", _plain(unit))
    assert match and match.group(0)
    rest = _registry().Quantity(1, match[2]) if "deg" in match[2] else _registry()(match[2] or "1")
    rest = _registry().Quantity(rest)
    return float(match[1] or 1) * rest.magnitude, rest.units


@cache
def _registry() -> Any:
    import pint  # slow to import

    return pint.UnitRegistry()
