"""A weather forecast: one trace, or an ensemble whose members a column tells apart."""

import re
import warnings
from collections.abc import Callable, Mapping
from typing import NamedTuple

import xarray as xr

from thalweg.core.errors import InputError
from thalweg.core.variables import VARIABLES
from thalweg.files import times
from thalweg.files.columns import Sources, each_of
from thalweg.files.formats import open_table
from thalweg.files.options import Reading, for_file
from thalweg.files.table import Table, announce, literal

MEMBER = "(ensemble )?member|ensemble|ens|realis?z?ation"
ECMWF_MEMBER = "number"  # unless it counts the rows
FLARE_MEMBER = "parameter"  # where another column has the variable
MOST_MEMBERS = 200
# The options that a message names are those of the past's files.
OWN_OPTIONS = {"--column.": "--ahead-column.", "--unit.": "--ahead-unit."}
OWN_OPTIONS |= {f"--{name}-unit": f"--ahead-unit.{name}" for name in ("rain", "pet")}


class Ahead(NamedTuple):
    """Each member's weather, and how the first was read."""

    members: list[xr.Dataset]
    summary: str


def read_ahead(
    sources: Sources | None,
    past: Reading,
    read: Callable[[list[Table], Reading], xr.Dataset],
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
) -> Ahead:
    """`read` gives one member, with a `summary`. `columns` and `units` hold for these files alone.
    Each warning comes once, and none of filled gaps, since past years will stand in for those."""
    if sources is None:
        return Ahead([], "")
    each, reading = _members(sources, past, Reading.of(columns=columns, units=units))
    try:
        with warnings.catch_warnings(record=True, action="always") as caught:
            members = [read(tables, reading) for tables in each]
    except InputError as error:
        raise InputError(_with_own_options(f"the weather ahead: {error}")) from None
    told = {re.sub(r"[\d.,-]+", "", str(each.message)): str(each.message) for each in caught or []}
    for message in told.values():
        if not re.match(r"\w+: filled", message):
            announce(_with_own_options(message))
    lines = members[0].attrs["summary"].splitlines()
    return Ahead(members, "\n".join(line for line in lines if line.startswith(("Read", "  Ign"))))


def _members(sources: Sources, reading: Reading, own: Reading) -> tuple[list[list[Table]], Reading]:
    """Each member's tables, and how to read them. A table without members is shared by all. A
    forecast often comes from elsewhere, so a column of the fit that it lacks is sought by its
    usual names, and the past's units hold only for the past's columns."""
    given = (name for names in (reading.names | own.names).values() for name in names)
    named = [literal(name.rpartition("=")[2]) for name in given]
    pattern = "|".join([times.NAMES, MEMBER, *named, *(v.names for v in VARIABLES.values())])
    tables = [open_table(source, pattern) for source in each_of(sources)]
    split = list(map(_by_member, tables))
    members = list(dict.fromkeys(name for parts in split for name in parts))
    if len(members) > MOST_MEMBERS:
        raise InputError(
            f"the weather ahead has {len(members)} members; the limit is {MOST_MEMBERS}"
        )
    shared = [table for table, parts in zip(tables, split, strict=True) if not parts]
    each = [[*shared, *(parts[name] for parts in split if name in parts)] for name in members]

    def here(name: str) -> str:
        """Without the name of a past's file."""
        is_meant = any(for_file([name], table.name) for table in tables)
        return name if is_meant else name.rpartition("=")[2]

    def is_there(name: str) -> bool:
        return any(table.named(name.rpartition("=")[2]) for table in tables)

    is_flare = any(map(_flare_members, tables))  # which has the units of the CF conventions
    fitted = {key: list(map(here, names)) for key, names in reading.names.items()}
    present = {key: names for key, names in fitted.items() if all(map(is_there, names))}
    changes = {
        "names": present | own.names,
        "optional": [*reading.optional, *reading.where, *filter(None, [reading.time])],
        "usual_names": reading.usual_names | {k: names[0] for k, names in fitted.items()},
        "usual_units": {} if is_flare else reading.usual_units | reading.units,
        "units": own.units,
        "tips": False,
        "is_ahead": True,
    }
    return each or [shared], reading.model_copy(update=changes)


def _with_own_options(message: str) -> str:
    for option, own in OWN_OPTIONS.items():
        message = message.replace(option, own)
    return message


def _flare_members(table: Table) -> list[str]:
    return table.matching(FLARE_MEMBER) if table.matching("variable") else []


def _by_member(table: Table) -> dict[str, Table]:
    numbers = [name for name in table.matching(ECMWF_MEMBER) if not table.cells[name].is_unique]
    if not (columns := table.matching(MEMBER) or _flare_members(table) or numbers):
        return {}
    ids = table.cells[columns[0]].astype(str).str.strip()
    if (blank := ids.isna()).any():
        table.refuse(columns[0], blank, "names no member")
    return {str(name): table[ids == name] for name in ids.unique()}
