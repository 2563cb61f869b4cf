"""Each variable of each file as readings by time, at their own step."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd

from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.files import rain, steps
from thalweg.files.columns import Column, File, Wanted, refuse_absent
from thalweg.files.table import announce
from thalweg.files.units import conversion

LEAST_LISTED = 10 * steps.MINUTE, 8  # the step and the rows of a list of wet steps, unlike tips
DRIEST, WETTEST = 0.15, 50  # mm a day over a year; few places have less, and none has more
STUCK = pd.Timedelta(days=3), 24  # the time and the readings for which air never stays the same


class Series(NamedTuple):
    """One file's readings of one variable by time. Tips have no `step`. They, and a list of the wet
    steps, `omit_dry` times."""

    wanted: Wanted
    file: str
    values: pd.Series
    step: pd.Timedelta | None
    label: str
    unit: str
    omit_dry: bool = False


def gather(files: list[File], wanted: list[Wanted], needed: Collection[str] = ()) -> list[Series]:
    """Whatever the files have of the `wanted` variables. Those that are `needed` or were named
    must be there."""
    named = [w.column.rpartition("=")[2] for w in wanted if w.column]
    columns = [[c for w in wanted if (c := file.find(w, named))] for file in files]
    required = [each for each in wanted if each.column or each.key in needed]
    for each in required:
        if not any(column.wanted == each for found in columns for column in found):
            refuse_absent(files, each)
    may_be_blank = files[0].reading.known_step is not None
    series = [s for file, found in zip(files, columns, strict=True) for s in _read(file, found)]
    for column in (column for found in columns for column in found):
        if not any(s.wanted == column.wanted for s in series):
            message = f"{column.table.name}, column {column.label!r}, has no readings"
            if column.wanted in required and not (column.wanted.kind == "flow" and may_be_blank):
                raise InputError(message)
            announce(f"{message}, and is not used")
    for kind in ("flow", "upstream"):
        series = _in_one_unit(series, kind, files[0].reading.usual_units.get(kind))
    return series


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
            stretches = steps.stretches(times)
        values = values.reindex(times.index)
        for part in (part for part in stretches if values.iloc[part].count()):
            result.append(_series(file, column, values.iloc[part], times.iloc[part]))
    return result


def _series(file: File, column: Column, values: pd.Series, times: pd.Series) -> Series:
    kind, name = column.wanted.kind, column.table.name
    if pd.isna(step := pd.Timedelta(steps.usual_step(times) or file.reading.known_step)):
        raise InputError(f"{name} has one time only, so no time step")
    if kind == "flow":
        values = values - file.reading.datum
    if kind == "rain":
        values, is_total = _by_step(file, column, values, times)
    own = _own_step(values, times, step)
    if kind == "rain" and (_goes_on_as_tips(file, values) or rain.are_tips(values, times, own)):
        return _tips(file, column, values, times)
    if (times.diff().to_numpy() == np.timedelta64(0)).any():
        values, times = _without_repeats(file, column, values, times)
    if kind == "rain" and is_total:  # when it fell within a gap is unknown
        since = times[values.notna()].diff().reindex(times.index)
        values = values.mask((since > 1.5 * own) & (values > 0))
    values, unit = file.converted(column, values, own)
    if kind == "air_temperature":
        values = _without_stuck(column, values, step)
    series = Series(column.wanted, name, _by_time(values, times), own, column.label, unit)
    if kind == "rain":
        _check_amount(series, values.count() * (own / DAY), file)
    return series


def _goes_on_as_tips(file: File, values: pd.Series) -> bool:
    return bool(file.reading.goes_on_as_tips and (values == 0).mean() < 0.5)


def _by_time(values: pd.Series, times: pd.Series) -> pd.Series:
    return values.set_axis(pd.DatetimeIndex(times))


def _own_step(values: pd.Series, times: pd.Series, step: pd.Timedelta) -> pd.Timedelta:
    """In a table of several variables, one may be read less often than there are rows."""
    if values.count() > 0.6 * len(values) or values.count() < steps.STEADY:
        return step
    seen = times[values.notna()]
    own = steps.usual_step(seen) or step
    return own if own <= DAY and (seen.diff() / own).between(0.9, 1.1).mean() > 0.9 else step


def _by_step(
    file: File, column: Column, values: pd.Series, times: pd.Series
) -> tuple[pd.Series, bool]:
    """Rain, and whether it was a running total."""
    where = f"{column.table.name}, column {column.label!r},"
    seen = values.dropna()
    if not file.reading.accumulated:
        if rain.looks_accumulated(seen, times[seen.index]):
            raise InputError(
                f"{where} looks accumulated: it hardly ever falls but to start again. "
                "Give --accumulated to take its increments"
            )
        return values, False
    if rain.is_by_step(seen, times[seen.index]):
        announce(f"{where} falls too often to be accumulated, and is taken as it is")
        return values, False
    return rain.increments(values, times), True


def _tips(file: File, column: Column, values: pd.Series, times: pd.Series) -> Series:
    """A list of wet hours or days gets its dry ones. Tips keep their times."""
    if values.count() < len(values) / 2:  # blank where it was dry
        values, times = values.dropna(), times[values.notna()]
    if file.reading.goes_on_as_tips:
        values, unit = file.converted(column, values, pd.Timedelta(file.reading.known_step))
        return Series(
            column.wanted,
            column.table.name,
            _by_time(values, times),
            None,
            column.label,
            unit,
            True,
        )
    step, name = rain.resolution(times), column.table.name
    if is_listed := step >= LEAST_LISTED[0] and len(times) >= LEAST_LISTED[1]:
        values, times = _without_repeats(file, column, values, times)
    announce(
        f"{name} lists only the times with rain. The others count as dry, for up to "
        f"{times.diff().max() / DAY:.3g} days on end"
    )
    values, unit = file.converted(column, values, max(step, steps.MINUTE))
    values = _by_time(values, times)
    if is_listed:
        every = pd.date_range(times.iloc[0], times.iloc[-1], freq=step)
        values = values.groupby(level=0).sum(min_count=1).reindex(every, fill_value=0)
    series = Series(
        column.wanted, name, values, step if is_listed else None, column.label, unit, True
    )
    _check_amount(series, (times.iloc[-1] - times.iloc[0]) / DAY, file)
    return series


def _check_amount(series: Series, days: float, file: File) -> None:
    """A wrong unit that no single reading gives away."""
    if days < 30:
        return
    mean = series.values.sum() / days
    told = f"{series.file}, column {series.label!r}, has {mean:.2g} mm of rain a day"
    advice = series.wanted.variable.advice("rain")
    if mean > WETTEST * max(365 / days, 1) ** 0.5:
        raise InputError(f"{told}; {advice}. For a running total, give --accumulated")
    if 0 < mean < DRIEST and days > 90 and "rain" not in file.reading.units:
        announce(f"{told}, as in a desert; {advice}")


def _in_one_unit(series: list[Series], kind: str, fitted: str | None) -> list[Series]:
    """Flow keeps the user's unit: that of the fit, or else the first that is stated."""
    flows = [s for s in series if s.wanted.kind == kind and s.unit]
    unit = fitted or (flows[0].unit if flows else "")

    def converted(s: Series) -> Series:
        if s.wanted.kind != kind or s.unit in ("", unit):
            return s
        if not (found := conversion(s.unit, unit, s.step)):
            raise InputError(
                f"{s.file} has {kind} in {s.unit}, which cannot be converted to the {unit} of the "
                f"others. If the unit is the same, give it with --unit.{kind}"
            )
        return s._replace(values=found[0] * s.values, unit=unit)

    return list(map(converted, series))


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
        twins = times.duplicated(keep=False).reindex(column.table.cells.index, fill_value=False)
        file.check_one_site(column.table, twins, numbered=True)
        if times.dt.tz or not steps.is_clock_change(times[repeated]):
            problem = f"occurs twice, with different values of {column.label!r}"
            column.table.refuse(file.time_columns[0], repeated, problem)
        column.table.note(
            file.time_columns[0], repeated, "comes twice as the clocks go back; the two are joined"
        )
    return values, times


def _without_stuck(column: Column, air: pd.Series, step: pd.Timedelta) -> pd.Series:
    runs = np.cumsum(np.diff(air, prepend=np.nan) != 0)
    stuck = pd.Series(np.bincount(runs)[runs] >= max(STUCK[0] / step, STUCK[1]), air.index)
    if stuck.mean() > 0.2:  # made that way, as in a scenario
        return air
    column.table.note(column.name, stuck, "stays the same for days, and counts as a gap")
    return air.mask(stuck)
