"""Joins the variables of any number of files by time, on one step."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.files import steps
from thalweg.files.options import Reading, for_file
from thalweg.files.series import Series
from thalweg.files.table import announce
from thalweg.files.times import zone_of

BRIEF = 0.1  # of a variable's record, for which a longer step does not set that of the whole
LAG = 7 * DAY  # at most, by which a forecast's weather so far is behind its observations


@dataclass(frozen=True)
class Record:
    """`table` has the variables on a regular index, `reading` is how to read more files like
    these, and `summary` says what was read."""

    table: pd.DataFrame
    step: pd.Timedelta
    reading: Reading
    summary: str


def joined(
    series: list[Series], step: pd.Timedelta, spanning: Collection[str], reading: Reading
) -> pd.DataFrame:
    """At `step`, for as long as all the `spanning` kinds of variable have been recorded."""
    series = _on_one_clock(series, step, reading)
    times = _common_times(series, step, spanning, 1 if reading.known_step else 2)
    if reading.known_step and not reading.is_ahead:
        for s in series:
            if s.wanted.kind in ("flow", "rain") and s.step and (seen := s.values.dropna()).size:
                times = up_to(_span(s._replace(values=seen), step)[1], times, step)
    _note_flows_outside(series, times, step)
    table: dict[str, np.ndarray] = {}
    for i, s in enumerate(series):
        name, values = s.wanted.key, _on_grid(s, times, step)
        for other in (each for each in series[:i] if each.wanted == s.wanted):
            _check_agreement(other, s, times, step)
        if name in table and s.step is None:
            until = max(e.values.index[-1] for e in series[:i] if e.wanted == s.wanted)
            values = values + np.nan_to_num(table[name]) * (until < s.values.index[0])
            values = np.fmax(table[name], values)
        elif name in table:
            values = np.where(np.isnan(table[name]), values, table[name])
        table[name] = values
        if s.step and s.step < step and s.wanted.kind != "flow" and (lacking := _lacking(s)):
            announce(
                f"{s.file}: {s.label} lacks {lacking:,} readings; a step that has nine in ten "
                "is filled from those"
            )
    return pd.DataFrame(table, times)


def up_to(latest: pd.Timestamp, times: pd.DatetimeIndex, step: pd.Timedelta) -> pd.DatetimeIndex:
    """A forecast's past reaches its `latest` observation, though some weather may lag."""
    if times[-1] + step <= latest < times[-1] + step + LAG:
        return steps.grid(times[0], latest, times[0], step)
    return times


def coarsest(series: list[Series], kinds: Collection[str]) -> pd.Timedelta:
    def length(some: list[Series]) -> float:
        return sum((s.values.index[-1] - s.values.index[0]) / DAY for s in some)

    known = [
        (s.step, s)
        for s in series
        if s.wanted.kind in kinds
        and s.step
        and length([e for e in series if e.wanted == s.wanted and e.step == s.step])
        >= BRIEF * length([e for e in series if e.wanted == s.wanted])
    ]
    if not known:
        raise InputError(f"{series[0].file} has too few rows to show a time step")
    step, slowest = max(known, key=lambda pair: pair[0])
    if step > DAY:
        raise InputError(
            f"{slowest.file} has a step of {steps.in_words(step)}, and may have a day at most"
        )
    return step


def remembered(reading: Reading, series: list[Series], times: pd.Index) -> Reading:
    """What a model keeps, so that files like those of its fit need no options."""
    zone = pd.DatetimeIndex(times).tz

    def is_given(s: Series) -> bool:
        return bool(reading.units.keys() & {s.wanted.key, s.wanted.kind})

    return reading.model_copy(
        update={
            "optional": [*reading.where, *filter(None, [reading.time])],
            "units": {},
            "usual_units": reading.units | {s.wanted.key: s.unit for s in series if s.unit},
            "usual_names": {s.wanted.key: s.label for s in series if not is_given(s)},
            "timezone": [str(zone)] if zone else for_file(reading.timezone, ""),
            "tips": any(s.omit_dry for s in series),
            "time_format": [],
            "decimal": [],
        }
    )


def period(table: pd.DataFrame, step: pd.Timedelta) -> str:
    times = pd.DatetimeIndex(table.index)
    form, zone = "%Y-%m-%d" if step == DAY else "%Y-%m-%d %H:%M", f" ({times.tz})" * bool(times.tz)
    gaps = ", ".join(f"{name} {n:,}" for name, n in table.isna().sum().items() if n) or "none"
    return (
        f"{times[0]:{form}} to {times[-1]:{form}}{zone}: {len(times):,} steps of "
        f"{steps.in_words(step)}. Gaps: {gaps}."
    )


def _common_times(
    series: list[Series], step: pd.Timedelta, spanning: Collection[str], fewest: int
) -> pd.DatetimeIndex:
    spans = [[_span(s, step) for s in series if s.wanted.kind == kind] for kind in spanning]
    first = max(min(start for start, _ in each) for each in spans if each)
    last = min(max(end for _, end in each) for each in spans if each)
    if all(s.step is None for s in series if s.wanted.kind in spanning):  # tips, and flow perhaps
        first = max(first, min(s.values.index[0] for s in series))
        last = min(last, max(s.values.index[-1] for s in series))
    regular = sorted((s for s in series if s.step == step), key=lambda s: s.wanted.kind != "flow")
    origin = steps.origin(regular[0].values.index, step) if regular else first.normalize()
    if len(times := steps.grid(first, last, origin, step)) < fewest:
        told = "; ".join(
            f"{s.label} in {s.file} runs from {s.values.index[0]} to {s.values.index[-1]}"
            for s in series
        )
        raise InputError(f"there are not two steps of {steps.in_words(step)} in common: {told}")
    return times


def _note_flows_outside(series: list[Series], times: pd.DatetimeIndex, step: pd.Timedelta) -> None:
    for s in (s for s in series if s.wanted.kind == "flow"):
        read = s.values.index
        outside = (read <= times[0] - step) | (read >= times[-1] + step)
        if count := s.values[outside].count():
            announce(f"{s.file}: {count:,} flows at times without weather are left out")


def _on_grid(s: Series, times: pd.DatetimeIndex, step: pd.Timedelta) -> np.ndarray:
    is_total, is_spot = s.wanted.variable.is_total, s.wanted.kind in ("flow", "upstream")
    values = steps.on_grid(s.values, s.step, times, step, is_total, is_spot)
    if s.step is None:
        first, last = _span(s, step)
        values[(times + step <= first) | (times > last)] = np.nan
    return values


def _check_agreement(a: Series, b: Series, times: pd.DatetimeIndex, step: pd.Timedelta) -> None:
    """Files may go on from each other and overlap, but must then agree on the whole steps."""
    first = max(a.values.index[0], b.values.index[0])
    last = min(a.values.index[-1], b.values.index[-1])
    whole = pd.Timedelta(0) if a.step == b.step == step else step
    if (shared := times[(times >= first) & (times + whole <= last)]).empty:
        return
    one, other = (_on_grid(s, shared, step) for s in (a, b))
    if (differ := np.abs(one - other) > 1e-6 + 1e-3 * np.abs(other)).any():
        both = ", or give it once for each gauge" * (b.wanted.kind == "rain")
        raise InputError(
            f"{a.file} and {b.file} give different values of {b.label!r} at "
            f"{shared[differ.argmax()]}; pick one with --column.{b.wanted.option} "
            f"'FILE={b.label}'{both}"
        )


def _on_one_clock(series: list[Series], step: pd.Timedelta, reading: Reading) -> list[Series]:
    """Days are those of the wall clock."""
    zone = zone_of([*for_file(reading.timezone, ""), None][0])
    zoned = [s for s in series if s.values.index.tz]
    plain = [s for s in series if not s.values.index.tz and s.step != DAY]
    if zoned and plain:
        raise InputError(
            f"the times of {zoned[0].file} have a zone and those of {plain[0].file} have none; "
            "give theirs with --timezone"
        )
    zone = zone or (zoned[-1].values.index.tz if zoned else None)
    several = len({s.file for s in series}) > 1

    def moved(s: Series) -> pd.Series:
        values = s.values.tz_convert(zone) if s.values.index.tz else s.values
        if s.step == DAY and several:
            values = values.set_axis(values.index.normalize())
        if step == DAY:
            return values.tz_localize(None)
        if zoned and not values.index.tz:
            return values.tz_localize(
                zone, ambiguous=np.ones(len(values), bool), nonexistent="shift_forward"
            )
        return values

    return [s._replace(values=moved(s)) for s in series]


def _span(s: Series, step: pd.Timedelta) -> tuple[pd.Timestamp, pd.Timestamp]:
    """Beyond its first and last tip, a gauge is taken to be dry for as long as it ever was."""
    times = s.values.index
    if s.step is None:
        margin = pd.Series(times).diff().max()
        return times[0] - margin, times[-1] + margin
    if s.step <= step:
        slack = s.step * (0.5 if s.step == step else steps.JITTER)
        return times[0] + slack, times[-1] + slack
    return times[0] + step * (1 - steps.JITTER), times[-1] + s.step - step * steps.JITTER


def _lacking(s: Series) -> int:
    return max(round((s.values.index[-1] - s.values.index[0]) / s.step) + 1 - s.values.count(), 0)
