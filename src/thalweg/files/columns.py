"""Finds a variable in a user's table, and turns its cells into possible readings in our unit."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, NoReturn, TypeAlias

import numpy as np
import pandas as pd

from thalweg.core import variables
from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.core.variables import VARIABLES, Variable
from thalweg.files import ranges
from thalweg.files import times as clock
from thalweg.files.formats import SUFFIXES, Source, open_table
from thalweg.files.numbers import decimal_mark, numbers
from thalweg.files.options import Reading, for_file
from thalweg.files.ranges import FEW
from thalweg.files.table import Table, heading, is_named, key, label, listed, literal
from thalweg.files.units import conversion

MOST_LEVELS = 50  # of a column that tells sites or variables apart

Sources: TypeAlias = Source | Sequence[Source]


class Wanted(NamedTuple):
    """A study's `key` for one of the `VARIABLES`, and the column that the user named for it."""

    key: str
    kind: str
    column: str | None = None
    may_be_stage: bool = False

    @classmethod
    def of(cls, key: str, kind: str, reading: Reading) -> "Wanted":
        first, *more = reading.names.get(key) or reading.names.get(kind) or [""]
        if more:
            raise InputError(
                f"name one column for the {VARIABLES[kind].title}, not {len(more) + 1}"
            )
        return cls(key, kind, first or None)

    @property
    def option(self) -> str:
        """Its name in --column and --unit, which all rain gauges share."""
        return "rain" if self.kind == "rain" else self.key

    @property
    def variable(self) -> Variable:
        return VARIABLES[self.kind]

    def among(self, units: Mapping[str, str]) -> str | None:
        return units.get(self.key) or units.get(self.kind) or units.get(self.variable.unit_as)


class Column(NamedTuple):
    """`table` has the variable's rows alone. `label` is what the file calls it."""

    wanted: Wanted
    table: Table
    name: str
    label: str
    stated_unit: str | None


@dataclass
class File:
    """An opened table with its times, and the `used` columns with their units."""

    table: Table
    times: pd.Series
    time_columns: list[str]
    reading: Reading
    used: dict[str, str] = field(default_factory=dict)

    def find(self, wanted: Wanted, taken: Sequence[str] = ()) -> Column | None:
        """In a column of its own, or in some rows of a long table. `taken` are the columns that
        were named for other variables."""
        table, variable = self.table, wanted.variable
        if wanted.column and not (named := for_file([wanted.column], table.name)):
            return None
        pattern = literal(named[0]) if wanted.column else variable.names
        if wanted.column:
            name = table.named(named[0])
        else:
            others = [*self.time_columns, *filter(None, map(table.named, taken))]
            name = self._one([c for c in table.matching(pattern) if c not in others], wanted)
        kinds = [c for c in table.matching(variables.VARIABLE_COLUMNS) if self._is_text(c)]
        values = table.matching(variables.VALUE_COLUMNS)
        if not (kinds and values) or (name and name not in values):
            return Column(wanted, table, name, name, table.unit_of(name)) if name else None

        levels = [str(level) for level in table.cells[kinds[0]].dropna().unique()]
        fitting = [
            level for level in levels if is_named(level, variable.names if name else pattern)
        ]
        is_picked = len(levels) == 1 and (name or key(kinds[0]) in map(key, self.reading.where))
        if name and not is_picked and len(fitting) != 1:
            self.ask_where(kinds[0], table)
        if not (level := levels[0] if is_picked and name else self._one(fitting, wanted)):
            return None
        rows, name = table[table.cells[kinds[0]] == level], name or values[0]
        units = [
            u
            for c in rows.matching(variables.UNIT_COLUMNS)
            for u in rows.cells[c].dropna().unique()
        ]
        if len(units) > 1:
            self.ask_where(rows.matching(variables.UNIT_COLUMNS)[0], rows)
        self.used[kinds[0]] = "the variable"
        return Column(wanted, rows, name, level, str(units[0]) if units else table.unit_of(level))

    def numbers(self, columns: list[Column]) -> list[pd.Series]:
        names = list(dict.fromkeys(column.name for column in columns))
        mark = decimal_mark(self.table, names, for_file(self.reading.decimal, self.table.name))
        return [numbers(c.table, c.name, mark, c.wanted.variable.zero_words) for c in columns]

    def converted(
        self, column: Column, values: pd.Series, step: pd.Timedelta = DAY
    ) -> tuple[pd.Series, str]:
        """In our unit, and the unit that they were in. A few impossible ones become gaps."""
        variable, table, option = column.wanted.variable, column.table, column.wanted.option
        unit, values = ranges.in_likely_unit(values, self._units(column, step), variable, step)
        if variable.is_total and values.mean() < 0 and (values < 0).sum() > (values > 0).sum() / 2:
            problem = f"is negative, as the {variable.title} is on average; change its sign"
            table.refuse(column.name, values < 0, problem)
        if column.wanted.may_be_stage and _is_negative_stage(values):
            variable = variable._replace(low=-math.inf)
        wrong = ranges.impossible(values, variable, step)
        said, advice = variable.title + f" in {unit}" * bool(unit), variable.advice(option)
        if option == "flow":
            advice = "for a stage, give the level of a dry channel with --datum"
        if (share := wrong.sum() / max(values.count(), 1)) > FEW:
            problem = f"is impossible as {said}, as are {share:.0%}; {advice}"
            table.refuse(column.name, wrong, problem)
        if ranges.is_too_low(values, variable, step):
            problem = f"is too low for {said}; {advice}"
            raise InputError(f"{table.name}, column {column.label!r}, {problem}")
        table.note(column.name, wrong, f"is impossible as {said}, and counts as a gap")
        self.used[column.label] = said
        self.used.setdefault(column.name, "the values")
        kept = np.where(wrong, np.nan, np.maximum(values.to_numpy(), variable.low))
        return pd.Series(kept, values.index, name=values.name), unit

    def check_one_site(
        self, table: Table, repeats: pd.Series | None = None, numbered: bool = False
    ) -> None:
        """Sites are never averaged. `repeats` marks rows that share their time with another. A
        column that tells most of those apart, by labels or if `numbered` by whole numbers, is
        taken for one of sites."""
        for name in table.matching(variables.SITE_COLUMNS):
            if name not in self.used and table.cells[name].nunique() > 1:
                self.ask_where(name, table)
        if repeats is None or repeats.mean() <= FEW:
            return
        rows, known = table.cells[repeats], [*self.used, *self.time_columns]
        for name in rows.columns.drop_duplicates(keep=False).difference(known):
            if not 1 < len(levels := rows[name].dropna().unique()) <= MOST_LEVELS:
                continue
            is_numbered = numbered and all(label(str(level)).isdigit() for level in levels)
            tells_apart = (rows[name].groupby(self.times[rows.index]).nunique() > 1).mean() > 0.5
            if tells_apart and (is_numbered or self._is_text(name)):
                self.ask_where(name, table)

    def ask_where(self, column: str, table: Table) -> NoReturn:
        levels = [str(level).strip() for level in table.cells[column].dropna().unique()]
        raise InputError(
            f"{table.name} has several values of {column!r} ({listed(levels)}); "
            f"pick one, as in --where '{column}={levels[0]}'"
        )

    def summary(self) -> str:
        used = [f"{name} ({what})" for name, what in self.used.items()]
        told = [
            *self.used,
            *self.time_columns,
            *filter(None, map(self.table.named, self.reading.where)),
        ]
        ignored = [name for name in self.table.cells.columns if name and name not in told]
        times = ", ".join(filter(None, self.time_columns)) or "the first column"
        lines = [f"Read {self.table.name}: time from {times}; {listed(used)}"]
        return "\n".join(lines + [f"  Ignored: {listed(ignored)}"] * bool(ignored))

    def _one(self, names: list[str], wanted: Wanted) -> str | None:
        names = [name for name in names if key(name) == key(wanted.key)] or names
        if len(names) > 1:
            raise InputError(
                f"{self.table.name} has several columns for the {wanted.variable.title} "
                f"({listed(names)}); give --column.{wanted.option}"
            )
        return names[0] if names else None

    def _is_text(self, column: str) -> bool:
        cells = self.table.cells[column].dropna().head(20).astype(str)
        return bool(cells.str.contains(r"[^\d\s.,eE+-]").any())

    def _units(self, column: Column, step: pd.Timedelta) -> list[str]:
        """The user's, else the file's, else the fit's. Else those of its family, then ours."""
        wanted, ours, reading = column.wanted, column.wanted.variable.unit, self.reading
        if given := wanted.among(reading.units):
            return [given]
        if column.stated_unit and _is_unit(column.stated_unit, ours, step):
            return [column.stated_unit]
        usual = self._unit_of_the_fit(column, step)
        names = [*self.table.cells.columns, *self._levels()]
        family = [
            unit
            for mark, units in variables.CONVENTIONS.items()
            if any(is_named(name, mark) for name in names)
            for unit in units.get(wanted.kind, [])
        ]
        if not (unit := usual or (reading.temperature_unit if ours == "°C" else None)):
            return [*family, ours]
        if ours != "°C":
            return [unit]
        if unit == ours:
            return [unit, *family]
        # Kelvin and °C cannot be mistaken for each other, so files may differ in that.
        return [unit, *family, ours if conversion(unit, "K") == (1, 0) else unit]

    def _unit_of_the_fit(self, column: Column, step: pd.Timedelta) -> str | None:
        """For a column of the same name. The weather ahead is too short to show a wrong unit, so
        there a doubt is refused."""
        wanted, ours, reading = column.wanted, column.wanted.variable.unit, self.reading
        fitted_name = reading.usual_names.get(wanted.key, column.label)
        unit, is_other = wanted.among(reading.usual_units), key(fitted_name) != key(column.label)
        if (
            reading.is_ahead
            and is_other
            and unit
            and ours
            and conversion(unit, ours, step) != (1, 0)
        ):
            raise InputError(
                f"{self.table.name}, column {column.label!r}, states no unit, and the past's "
                f"{fitted_name!r} is in {unit}; give its own with --unit.{wanted.option}"
            )
        return unit if heading(fitted_name)[0] == heading(column.label)[0] else None

    def _levels(self) -> list[str]:
        kinds = self.table.matching(variables.VARIABLE_COLUMNS)
        return [
            str(level) for name in kinds for level in self.table.cells[name].unique()[:MOST_LEVELS]
        ]


def _is_negative_stage(values: pd.Series) -> bool:
    """A stage below its gauge's zero moves smoothly, unlike gap codes and a meter's faults."""
    negative = values.where(values < 0)
    is_common = negative.count() > FEW * values.count() and negative.nunique() > 10
    return is_common and negative.diff().abs().mean() < (negative - negative.mean()).abs().mean()


def open_files(
    sources: Sources,
    wanted: list[Wanted],
    reading: Reading,
    more_names: str = "",
    may_be_none: bool = False,
) -> list[File]:
    """Each with the rows that `reading.where` picks. A folder stands for its tables. Of those that
    go on from a record, one may have no new rows."""
    patterns = [
        literal(w.column.rpartition("=")[2]) if w.column else w.variable.names for w in wanted
    ]
    patterns += [
        clock.NAMES,
        variables.VALUE_COLUMNS,
        *map(literal, filter(None, [reading.time, *reading.where])),
    ]
    tables = [
        open_table(s, "|".join(filter(None, [*patterns, more_names]))) for s in each_of(sources)
    ]
    if reading.known_step and (may_be_none or not all(table.cells.empty for table in tables)):
        tables = [table for table in tables if not table.cells.empty]
    files = []
    for table in (_picked(table, reading.where) for table in tables):
        times, columns = clock.read_times(table, reading)
        rows = (
            table
            if len(times) == len(table.cells)
            else replace(table, cells=table.cells.loc[times.index])
        )
        files.append(File(rows, times, columns, reading))
    return files


def check_options(files: list[File], reading: Reading) -> None:
    """An option that names a column must find it in some file."""
    for option, names in {"where": list(reading.where), "time": [reading.time or ""]}.items():
        for name in filter(None, names):
            if name not in reading.optional and not any(file.table.named(name) for file in files):
                have = "; ".join(f"{file.table.name} has: {file.table.listed()}" for file in files)
                raise InputError(f"--{option} names the column {name!r}, but {have}")


def refuse_absent(files: list[File], wanted: Wanted, more: str = "") -> NoReturn:
    have = "; ".join(f"{file.table.name} has: {file.table.listed()}" for file in files[:3])
    what = f"named {wanted.column!r} " if wanted.column else ""
    raise InputError(
        f"there is no column {what}for the {wanted.variable.title}; {have}. "
        f"Name it with --column.{wanted.option}.{more}"
    )


def each_of(sources: Sources) -> list[Source]:
    found: list[Source] = []
    for source in sources if isinstance(sources, list | tuple) else [sources]:
        if isinstance(source, str | Path) and Path(source).is_dir():
            inside = sorted(p for p in Path(source).iterdir() if p.suffix.lower() in SUFFIXES)
            found += [path for path in inside if not path.name.startswith((".", "~"))]
        else:
            found.append(source)  # type: ignore[arg-type]
    if not found:
        raise InputError(f"there is no table to read in {sources or 'what was given'}")
    return found


def _picked(table: Table, where: Mapping[str, str]) -> Table:
    for name, value in where.items():
        if column := table.named(name):
            index, levels = pd.factorize(table.cells[column].astype(str).fillna(""))
            same = [i for i, level in enumerate(levels) if label(level) == label(value)]
            if not same:
                raise InputError(
                    f"{table.name} has no row with {column}={value}; it has: {listed(list(levels))}"
                )
            table = table[pd.Series(index, table.cells.index).isin(same)]
    return table


def _is_unit(text: str, ours: str, step: pd.Timedelta) -> bool:
    """What a heading has in brackets may be anything. Flow has no unit of ours."""
    return any(conversion(text, unit, step) for unit in ([ours] if ours else ["m³/s", "mm"]))
