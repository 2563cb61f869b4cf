"""Many gauges of a user's: a folder with a file for each, or long tables whose column names them.
A gauge that cannot be read gives its error in place of its record."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from thalweg.core import variables
from thalweg.core.errors import InputError
from thalweg.files import times
from thalweg.files.columns import Sources
from thalweg.files.formats import COMPRESSED, SUFFIXES, Source, open_table
from thalweg.files.gauges import read_gauge
from thalweg.files.joins import Record
from thalweg.files.options import Reading
from thalweg.files.table import Table, label, literal

Records = dict[str, Record | InputError]


def read_folder(folder: Path, shared: list[Path], reading: Reading) -> Records:
    """Each table, or folder of tables, is the gauge of its name. All also read the `shared`."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    files: dict[str, list[Source]] = {}
    for path in sorted(folder.iterdir()):
        is_table = path.is_dir() or path.suffix.lower() in SUFFIXES
        if (
            is_table
            and not path.name.startswith((".", "~"))
            and not any(map(path.samefile, shared))
        ):
            files.setdefault(_gauge_name(path), []).append(path)
    if not files:
        raise InputError(f"there is no table to read in {folder}")
    return _read_each({name: ([*own, *shared], reading) for name, own in files.items()})


def read_long(files: list[Path], column: str, reading: Reading) -> Records:
    """A file without the `column`, such as one of rain, is read for every gauge."""
    named = [column, *(name.rpartition("=")[2] for each in reading.names.values() for name in each)]
    named += filter(None, [reading.time, *reading.where])
    usual = [variables.VARIABLES[kind].names for kind in ("rain", "flow")]
    wanted = "|".join([*map(literal, named), *usual, times.NAMES, variables.VALUE_COLUMNS])
    tables = [open_table(file, wanted) for file in files]
    parts = [_by_gauge(table, found) for table in tables if (found := table.named(column))]
    if not any(parts):
        have = "; ".join(f"{table.name} has: {table.listed()}" for table in tables)
        raise InputError(f"no column {column!r} names any gauges; {have}")
    shared = [table for table in tables if not table.named(column)]
    return _read_each(
        {
            name: (
                [*(part[name] for part in parts if name in part), *shared],
                reading.model_copy(update={"where": reading.where | {column: name}}),
            )
            for name in sorted({name for part in parts for name in part})
        }
    )


def _by_gauge(table: Table, column: str) -> dict[str, Table]:
    names = table.cells[column].astype(str).str.strip().fillna("")
    table.note(column, names == "", "names no gauge, and its row is left out")
    return {name: table[names == name] for name in names.unique() if name}


def _gauge_name(path: Path) -> str:
    if path.is_dir():
        return path.name
    return Path(path.stem).stem if path.suffix.lower() in COMPRESSED else path.stem


def _read_each(gauges: Mapping[str, tuple[Sources, Reading]]) -> Records:
    """Names such as 7 and 007 are one to `where`, and A and a are one file on some disks."""
    alike, records = Counter(map(label, gauges)), Records()
    for name, (sources, reading) in gauges.items():
        try:
            if alike[label(name)] > 1:
                raise InputError("another gauge has this name, but for letter case or zeros")
            records[name] = read_gauge(sources, reading)
        except (InputError, OSError) as error:
            records[name] = InputError(str(error))
    if not any(isinstance(record, Record) for record in records.values()):
        first = next(iter(records))
        raise InputError(f"no gauge can be read. Gauge {first}: {records[first]}")
    return records
