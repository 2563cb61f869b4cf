"""Whether readings are possible, and so which of several units they are in."""

import math

import pandas as pd

from thalweg.core.durations import DAY, HOUR
from thalweg.core.errors import InputError
from thalweg.core.variables import Variable
from thalweg.files.units import conversion

FEW = 0.05  # of a column's readings may be impossible
ROUND_OFF = 1e-6  # of the mean of a flow, which may be in any unit
FLOOD = 40  # mm a day on average, which is likelier to be another unit


def in_likely_unit(
    values: pd.Series, units: list[str], variable: Variable, step: pd.Timedelta
) -> tuple[str, pd.Series]:
    """The first unit in which the values are plausible, else the last, and them in ours."""
    for unit in units[:-1]:
        if _is_plausible(converted := _converted(values, unit, variable, step), variable, step):
            return unit, converted
    return units[-1], _converted(values, units[-1], variable, step)


def impossible(values: pd.Series, variable: Variable, step: pd.Timedelta) -> pd.Series:
    high = variable.high * (math.sqrt(step / HOUR) if variable.is_total else 1)
    round_off = max(variable.round_off, 0 if variable.unit else ROUND_OFF * values.abs().mean())
    low, readings = variable.low - round_off * (1 + 1e-9), values.to_numpy()
    return pd.Series((readings < low) | (readings > high), values.index)


def is_too_low(values: pd.Series, variable: Variable, step: pd.Timedelta) -> bool:
    return values.max() < variable.least_peak and len(values) * (step / DAY) >= variable.least_days


def _converted(values: pd.Series, unit: str, variable: Variable, step: pd.Timedelta) -> pd.Series:
    if not variable.unit:
        return values
    if (found := conversion(unit, variable.unit, step)) is None:
        examples = " or ".join([variable.unit, *variable.other_units])
        raise InputError(f"{unit!r} is no unit of {variable.title}, such as {examples}")
    return values if found == (1, 0) else found[0] * values + found[1]


def _is_plausible(values: pd.Series, variable: Variable, step: pd.Timedelta) -> bool:
    is_flood = variable.is_total and values.mean() * (DAY / step) > FLOOD
    is_wrong = impossible(values, variable, step).sum() > FEW * values.count()
    return not (is_flood or is_wrong or is_too_low(values, variable, step))
