"""Tables of basins' attributes."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from thalweg.core.errors import InputError
from thalweg.files import numbers
from thalweg.files.formats import Source, open_table
from thalweg.files.options import Reading, for_file
from thalweg.files.table import Table, announce, key, label, listed, literal

ID_COLUMN, NAME_COLUMN = "basin( id)?|gauge id", "attributes?|name"
REGION_COLUMNS = ["region", "huc( ?0?2)?", "country"]
LEAST_KNOWN = 4  # basins, for an attribute to be learnt

Known: TypeAlias = Source | Mapping[str, float] | pd.Series


def read_attributes(file: Path, reading: Reading) -> tuple[pd.DataFrame, pd.Series]:
    """By basin: its columns of numbers, and its region if a column names one."""
    table = open_table(file, ID_COLUMN)
    if len(found := table.matching(ID_COLUMN)) != 1:
        raise InputError(f"{file} needs one column named basin; it has: {table.listed()}")
    ids = table.cells[found[0]].astype(str).str.strip()
    table = replace(
        table,
        cells=table.cells[~ids.str.fullmatch(r"(?i)totals?|sum|mean|average|\W*").fillna(False)],
    )
    if (wrong := (ids := ids[table.cells.index]).isna() | ids.duplicated()).any():
        table.refuse(found[0], wrong, "is no id, or is there twice")
    grouping = [name for pattern in REGION_COLUMNS for name in table.matching(pattern)]
    regions = table.cells[grouping[0]] if grouping else pd.Series("", table.cells.index)
    names = [n for n in table.cells.columns if n and n not in found + grouping and table.named(n)]
    # A column without any number, such as the basins' names, is no attribute.
    names = [n for n in names if table.cells[n].astype(str).str.fullmatch(r"[-+\d.,eE ]*\d").any()]
    index = ids.to_numpy(str)
    regions = regions.astype(str).fillna("").str.strip()
    return _numbers(table, names, reading).set_axis(index), regions.set_axis(index)


def worth_learning(attributes: pd.DataFrame, source: Path) -> pd.DataFrame:
    useless = (attributes.nunique() < 2) | (attributes.count() < min(LEAST_KNOWN, len(attributes)))
    if useless.all():
        raise InputError(f"{source} has no attributes that differ between basins")
    if useless.any():
        left_out = listed(list(attributes.columns[useless]))
        announce(f"{source}: {left_out} never vary or are hardly known, and are left out")
    return attributes.loc[:, ~useless]


def read_known(source: Known, names: list[str], basin: str, reading: Reading) -> pd.Series:
    """One basin's values of the model's `names`: from rows of `attribute` and `value`, or from a
    column for each. Of several rows, that with the id `basin` is taken."""
    if isinstance(source, Mapping | pd.Series):
        source = pd.DataFrame(list(source.items()), columns=["attribute", "value"])
    table = open_table(source, "|".join([NAME_COLUMN, "value", ID_COLUMN, *map(literal, names)]))
    if (kinds := table.matching(NAME_COLUMN)) and (values := table.matching("value")):
        given = _numbers(table, values[:1], reading).iloc[:, 0]
        given = given.set_axis(table.cells[kinds[0]].astype(str).fillna("")).dropna()
        offered = list(given.index)
    else:
        offered = [n for n in table.cells.columns if n and n not in table.matching(ID_COLUMN)]
        columns = [name for name in offered if key(name) in map(key, names)]
        given = _numbers(_row_of(basin, table), columns, reading).iloc[0].dropna()
    ours = {key(name): name for name in names}
    known = given.rename(lambda name: ours.get(key(name), "")).drop("", errors="ignore")
    if known.empty:
        raise InputError(f"{table.name} has none of the model's attributes: {', '.join(names)}")
    if known.index.has_duplicates:
        raise InputError(f"{table.name} has {known.index[known.index.duplicated()][0]} twice")
    if unknown := [name for name in offered if key(name) not in ours]:
        announce(f"{table.name}: the model has no attribute {listed(unknown)}; not used")
    return known.reindex(names)


def _row_of(basin: str, table: Table) -> Table:
    if len(table.cells) == 1:
        return table
    for column in table.matching(ID_COLUMN):
        if (
            is_own := table.cells[column].astype(str).fillna("").map(label) == label(basin)
        ).sum() == 1:
            return table[is_own]
    raise InputError(
        f"{table.name} needs the columns attribute and value, or a column for each attribute in "
        f"one row, or in a row whose basin is {basin!r}"
    )


def _numbers(table: Table, names: list[str], reading: Reading) -> pd.DataFrame:
    mark = numbers.decimal_mark(table, names, for_file(reading.decimal, table.name))
    return pd.DataFrame({n: numbers.numbers(table, n, mark) for n in names}, table.cells.index)
