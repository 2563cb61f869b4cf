"""Units as files write them, and their conversion."""

import math
import re
import unicodedata
from functools import cache, reduce
from operator import mul
from typing import Any

import pandas as pd

# Words, in lower case, that pint does not know or takes for something else.
WORDS = {
    **dict.fromkeys(["c", "oc", "degc", "celsius"], "degC"),
    **dict.fromkeys(["f", "of", "degf", "fahrenheit"], "degF"),
    **dict.fromkeys(["k", "degk"], "kelvin"),
    **dict.fromkeys(["kt", "kts", "kn"], "knot"),
    **dict.fromkeys(["cms", "cumec", "cumecs"], "m**3/s"),
    **{
        word.lower(): word for word in ["W", "kW", "J", "kJ", "MJ", "Wh", "kWh", "Pa", "hPa", "kPa"]
    },
    "in": "inch",
    "hrs": "hour",
    "mb": "mbar",
    "%": "percent",
    "ly": "langley",
    "ml": "megaliter",
    "lps": "liter/s",
    "cfs": "ft**3/s",
    "mgd": "1e6*gallon/day",
    "gpm": "gallon/minute",
    "fraction": "dimensionless",
    "okta": "0.125",
    "oktas": "0.125",
    "tenths": "0.1",
}
# What may end a column's name as its unit, without brackets.
SUFFIXES = (
    r"(mm|cm|m|in|inch(es)?)( ?(/|per )? ?(h|hr|hour|d|day))?|ft|feet|meters?|metres?"
    r"|(°|deg(rees?)?[ .]?)?([cfk]|celsius|fahrenheit|kelvin)"
    r"|percent|%|(decimal)?fraction|pascal|[hk]?pa"
    r"|cfs|cms|mgd|gpm|m3 ?/?s|l ?/?s|(w|mj) ?/?m2|m ?/?s|km ?/?h|mph|knots"
    r"|(millimeter|meter|watt|meters?cubed)per(hour|day|second|metersquared)"
)
# In turn, these bring a unit to the form `0.1 kg/m2 s`.
REWRITES = {
    r"[°^*()]|\b(degrees?|deg|graden)\b\.?|decimal ?(?=fraction)|(?<= )of( an?)? ": "",
    r"(1/10|tenths?\b) *(?=[a-z])": "0.1 ",
    r"^(.+)/10$": r"0.1 \1",
    r"^0,": "0.",
    r"^(1|0-1)$": "fraction",
    r"(meter|watt|cubed|[a-z]m|inch| )per ?(?=[a-z])": r"\1/",
    r"square ([a-z]+)|([a-z]) ?squared": r"\1\g<2>2",
    r"cubic ([a-z]+)|([a-z]) ?cubed": r"\1\g<2>3",
    r"^(mm|in|m3|w|mj|km|[ml](?= ?s)) ?(h|hr|d|day|hour|s|m2)$": r"\1/\2",
    r"\b(w|mj|kg)(?=m-2)|\bm(?=s-1)|\bmm(?=[hd]-1)|\d(?=[a-z])": r"\g<0> ",
}
# Other numbers than a leading fraction or a period, as in mm/15 min, make it a remark: Wind (10 m).
TERM = r"(/ ?(?:([1-9]\d*) )?)?([a-z%]+)(-?[1-3])?(?:[ .·]+|(?=/)|$)"
PER_STEP = ("mm", "mm/day", "m³/s", "W/m²")  # ours that files give as rates or as totals
WATER = "1000 kg/m**3"


@cache
def conversion(
    unit: str, ours: str, step: pd.Timedelta | None = None
) -> tuple[float, float] | None:
    """The factor and the offset from `unit` to `ours`, or None if it is no unit of that kind.
    A rate becomes a total over the `step` or the reverse, and a mass of water a depth."""
    if _plain(unit) == _plain(ours):
        return 1, 0
    if (given := _amount(unit)) is None:
        return None
    units, target = _registry(), _amount(ours).units
    if target == units.degC:
        if not given.is_compatible_with(target):
            return None
        zero, one = (units.Quantity(x, given.units).m_as(target) for x in (0, given.magnitude))
        return one - zero, zero
    given = given.to_base_units()
    seconds = units.Quantity(step.total_seconds(), "s") if step and ours in PER_STEP else 1
    for water in (1, units(WATER)):
        for time in (1, seconds, 1 / seconds):
            if (amount := given * time / water).is_compatible_with(target):
                return float(f"{amount.m_as(target):.12g}"), 0
    return None


def _plain(unit: str) -> str:
    text = unicodedata.normalize("NFKC", unit).casefold().replace("−", "-").replace("_", " ")
    for pattern, replacement in REWRITES.items():
        text = re.sub(pattern, replacement, text.strip())
    return text


def _amount(unit: str) -> Any:
    """None if it is no unit. Pint gets single words only, since it would evaluate any sum."""
    from pint import PintError

    if not (match := re.fullmatch(rf"(0\.\d*[1-9])? *((?:{TERM}){{1,5}})", _plain(unit))):
        return None
    units, factors, is_below = _registry(), [], False
    try:
        for slash, count, word, power in re.findall(TERM, match[2]):
            is_below |= bool(slash)
            one = units(WORDS[word]) if word in WORDS else units.Quantity(1, units.get_name(word))
            factor = units.Quantity(one * int(count) if count else one)
            factors.append(factor ** (-abs(int(power or 1)) if is_below else int(power or 1)))
        amount = reduce(mul, factors)
    except PintError:
        return None
    scale = float(match[1] or 1) * amount.magnitude
    return units.Quantity(scale, amount.units) if 0 < scale < math.inf else None


@cache
def _registry() -> Any:
    import pint  # slow to import

    return pint.UnitRegistry()
