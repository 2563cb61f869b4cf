"""Joins the variables of any number of files by time, on one step."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.files import steps
from thalweg.files.columns import Column, File, Wanted, refuse_absent
from thalweg.files.options import Reading, for_file
from thalweg.files.table import announce
from thalweg.files.times import zone_of

STUCK = pd.Timedelta(days=3), 24  # the time and the readings for which air never stays the same


class Series(NamedTuple):
    """One file's readings of one variable by time. Tips have no `step`."""

    wanted: Wanted
    file: str
    values: pd.Series
    step: pd.Timedelta | None
    label: str
    unit: str


@dataclass(frozen=True)
class Record:
    """`table` has the variables on a regular index, `reading` is how to read more files like
    these, and `summary` says what was read."""

    table: pd.DataFrame
    step: pd.Timedelta
    reading: Reading
    summary: str


def gather(files: list[File], wanted: list[Wanted], needed: Collection[str] = ()) -> list[Series]:
    """Whatever the files have of the `wanted` variables. Those that are `needed` or were named
    must be there."""
    named = [w.column.rpartition("=")[2] for w in wanted if w.column]
    columns = [[c for w in wanted if (c := file.find(w, named))] for file in files]
    required = [each for each in wanted if each.column or each.key in needed]
    for each in required:
        if not any(column.wanted == each for found in columns for column in found):
            refuse_absent(files, each)
    series = [s for file, found in zip(files, columns, strict=True) for s in _read(file, found)]
    for column in (column for found in columns for column in found):
        if not any(s.wanted == column.wanted for s in series):
            message = f"{column.table.name}, column {column.label!r}, has no readings"
            if column.wanted in required:
                raise InputError(message)
            announce(f"{message}, and is not used")
    return series


def joined(
    series: list[Series], step: pd.Timedelta, spanning: Collection[str], reading: Reading
) -> pd.DataFrame:
    """At `step`, for as long as all the `spanning` kinds of variable have been recorded."""
    series = _on_one_clock(series, step, reading)
    spans = [[_span(s) for s in series if s.wanted.kind == kind] for kind in spanning]
    first, last = (
        max(min(a for a, _ in s) for s in spans if s),
        min(max(b for _, b in s) for s in spans if s),
    )
    regular = [s for s in series if s.step == step]
    regular.sort(key=lambda s: s.wanted.kind != "flow")
    origin = _origin(regular[0].values.index, step) if regular else first.normalize()
    if all(s.step is None for s in series if s.wanted.kind in spanning):  # tips, and flow perhaps
        ends = [s.values.index[[0, -1]] for s in series]
        first, last = max(first, min(e[0] for e in ends)), min(last, max(e[1] for e in ends))
    times = steps.grid(first, last, origin, step)
    if len(times) < 2:
        spans_told = "; ".join(
            f"{s.label} in {s.file} runs from {s.values.index[0]} to {s.values.index[-1]}"
            for s in series
        )
        raise InputError(
            f"there are not two steps of {steps.in_words(step)} in common: {spans_told}"
        )
    table: dict[str, np.ndarray] = {}
    for s in series:
        variable, name = s.wanted.variable, s.wanted.key
        values = steps.on_grid(
            s.values, s.step, times, step, variable.is_total, s.wanted.kind == "flow"
        )
        if s.step and s.step < step and s.wanted.kind != "flow" and (lacking := _lacking(s)):
            announce(
                f"{s.file}: {s.label} lacks {lacking:,} readings; a step that has nine in ten is filled from those"
            )
        if s.step is None:
            values[(times + step <= _span(s)[0]) | (times > _span(s)[1])] = np.nan
        table[name] = _merged(table[name], values, s, series, times) if name in table else values
    return pd.DataFrame(table, times)


def coarsest(series: list[Series], kinds: Collection[str]) -> pd.Timedelta:
    known = [(s.step, s) for s in series if s.wanted.kind in kinds and s.step]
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
    return reading.model_copy(
        update={
            "optional": [*reading.where, *filter(None, [reading.time])],
            "units": {},
            "usual_units": reading.units | {s.wanted.key: s.unit for s in series if s.unit},
            "timezone": [str(zone)] if zone else for_file(reading.timezone, ""),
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


def _read(file: File, columns: list[Column]) -> list[Series]:
    if not columns:
        announce(f"{file.table.name} has none of the columns that are needed, and is not used")
        return []
    file.used.update({column.name: "the values" for column in columns})
    result = []
    rows: pd.Index | None = None
    for column, values in zip(columns, file.numbers(columns), strict=True):
        if rows is not column.table.cells.index:  # the columns of a wide table share their times
            rows = column.table.cells.index
            times = file.times if len(rows) == len(file.times) else file.times[rows]
            times = times if times.is_monotonic_increasing else times.sort_values(kind="stable")
            file.check_one_site(column.table)
            steps.check_strays(column.table, file.time_columns[0], times)
            step = steps.usual_step(times)
        if values.count():
            result.append(_series(file, column, values.reindex(times.index), times, step))
    return result


def _series(
    file: File, column: Column, values: pd.Series, times: pd.Series, step: pd.Timedelta | None
) -> Series:
    kind, table = column.wanted.kind, column.table
    if kind == "flow":
        values = values - file.reading.datum
    if kind == "rain" and file.reading.accumulated:
        values = steps.increments(values)
    elif kind == "rain" and steps.looks_accumulated(values, times):
        raise InputError(
            f"{table.name}, column {column.label!r}, looks accumulated: it hardly ever falls but to "
            "start again. Give --accumulated to take its increments"
        )
    if are_tips := kind == "rain" and steps.are_tips(values, times, step):
        announce(f"{table.name} lists only the times with rain; the others count as dry")
    elif step is None:
        raise InputError(f"{table.name} has one time only, so no time step")
    elif (times.diff() == pd.Timedelta(0)).any():
        values, times = _without_repeats(file, column, values, times)
    values, unit = file.converted(column, values, max(step, DAY / 24) if are_tips else step)
    if kind == "air_temperature":
        values = _without_stuck(column, values, step)
    by_time = values.set_axis(pd.DatetimeIndex(times))
    return Series(
        column.wanted, table.name, by_time, None if are_tips else step, column.label, unit
    )


def _without_repeats(
    file: File, column: Column, values: pd.Series, times: pd.Series
) -> tuple[pd.Series, pd.Series]:
    """A row may be there twice, or have a twin without a reading. Where clocks went back, both
    readings of the hour count."""
    kept = ~pd.concat([times, values], axis=1).duplicated() & (
        values.notna() | ~times.duplicated(keep=False)
    )
    values, times = values[kept], times[kept]
    if (repeated := times.duplicated()).any():
        file.check_one_site(
            column.table,
            times.duplicated(keep=False).reindex(column.table.cells.index, fill_value=False),
        )
        if times.dt.tz or not steps.is_clock_change(times[repeated]):
            problem = f"occurs twice, with different values of {column.label!r}"
            column.table.refuse(file.time_columns[0], repeated, problem)
        column.table.note(
            file.time_columns[0], repeated, "comes twice as the clocks go back; the two are joined"
        )
    return values, times


def _without_stuck(column: Column, air: pd.Series, step: pd.Timedelta) -> pd.Series:
    runs = (air != air.shift()).cumsum()
    stuck = runs.map(runs.value_counts()) >= max(STUCK[0] / step, STUCK[1])
    if stuck.mean() > 0.2:  # made that way, as in a scenario
        return air
    column.table.note(column.name, stuck, "stays the same for days, and counts as a gap")
    return air.mask(stuck)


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


def _span(s: Series) -> tuple[pd.Timestamp, pd.Timestamp]:
    """Beyond its first and last tip, a gauge is taken to be dry for as long as it ever was."""
    times = s.values.index
    if s.step is None:
        margin = pd.Series(times).diff().max()
        return times[0] - margin, times[-1] + margin
    return times[0], times[-1] + s.step * 0.85


def _lacking(s: Series) -> int:
    return max(round((s.values.index[-1] - s.values.index[0]) / s.step) + 1 - s.values.count(), 0)


def _origin(times: pd.DatetimeIndex, step: pd.Timedelta) -> pd.Timestamp:
    """A time in the phase that most have, on the clock's own marks if they only jitter around it."""
    midnight = times[0].normalize()
    phase = pd.Series((times[:1000] - midnight) % step).dt.round("s").mode()[0]
    is_jitter = min(phase, step - phase) < min(step / 10, pd.Timedelta("1min"))
    return midnight + (pd.Timedelta(0) if is_jitter else phase)


def _merged(
    earlier: np.ndarray, values: np.ndarray, s: Series, series: list[Series], times: pd.Index
) -> np.ndarray:
    """Files may go on from each other and overlap, but must then agree."""
    differ = np.abs(earlier - values) > 1e-6 + 1e-3 * np.abs(values)
    if s.step is None:
        return np.fmax(earlier, values)
    if differ.any():
        other = next(each for each in series if each.wanted == s.wanted)
        raise InputError(
            f"{other.file} and {s.file} give different values of {s.label!r} at "
            f"{times[differ.argmax()]}; pick one with --column.{s.wanted.option} 'FILE={s.label}'"
        )
    return np.where(np.isnan(earlier), values, earlier)
