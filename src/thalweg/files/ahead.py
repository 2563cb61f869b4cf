"""A weather forecast: one trace, or an ensemble whose members a column tells apart."""

from thalweg.core.errors import InputError
from thalweg.core.variables import VARIABLES
from thalweg.files import times
from thalweg.files.columns import Sources, each_of
from thalweg.files.formats import open_table
from thalweg.files.options import Reading
from thalweg.files.table import Table, literal

MEMBER = "(ensemble )?member|ensemble|ens|realis?z?ation"
FLARE_MEMBER = "parameter"  # where another column has the variable
MOST_MEMBERS = 200


def members_of(sources: Sources, reading: Reading) -> tuple[list[list[Table]], Reading]:
    """Each member's tables, and how to read them. A table without members is shared by all. A
    forecast often comes from elsewhere, so a column of the fit that it lacks is sought by its
    usual names."""
    named = [literal(name) for names in reading.names.values() for name in names]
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

    def is_there(name: str) -> bool:
        return any(table.named(name.rpartition("=")[2]) for table in tables)

    names = {key: names for key, names in reading.names.items() if all(map(is_there, names))}
    optional = [*reading.optional, *reading.where, *filter(None, [reading.time])]
    units = {} if any(map(_flare_members, tables)) else reading.usual_units  # it has CF's
    changes = {"names": names, "optional": optional, "usual_units": units}
    return each or [shared], reading.model_copy(update=changes)


def _flare_members(table: Table) -> list[str]:
    return table.matching(FLARE_MEMBER) if table.matching("variable") else []


def _by_member(table: Table) -> dict[str, Table]:
    columns = table.matching(MEMBER) or _flare_members(table)
    if not columns:
        return {}
    ids = table.cells[columns[0]].astype(str).str.strip()
    if (blank := ids.isna()).any():
        table.refuse(columns[0], blank, "names no member")
    return {str(name): table[ids == name] for name in ids.unique()}
