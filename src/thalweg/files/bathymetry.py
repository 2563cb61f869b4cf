"""Users' hypsographs, by depth or by elevation, as the area at each depth from surface to bed."""

import re

import numpy as np
import pandas as pd

from thalweg.core.errors import InputError
from thalweg.files.formats import Source, open_table
from thalweg.files.numbers import BLANKS, decimal_mark, numbers
from thalweg.files.options import Reading, for_file
from thalweg.files.table import Table, announce, key, listed
from thalweg.files.units import conversion

# With the names of rLakeAnalyzer, LakeEnsemblR, AEME and GLM.
AREA_UNITS = r"(k?m|ft)[ ^]?2|sq ?(k?m|ft)|ha|hectares?|acres?|meters?squared"
AREA = rf"(bathymetry |bth|surface |plan(ar)? |contour )?a(reas?)?([ .](?P<unit>{AREA_UNITS}))?"
DEPTH = r"(bathymetry |bth|water |contour )?(depths?|d)|z"
ELEVATION = r"(water |surface )?(elev(ations?)?|level|stage|height|h)( m?asl)?"
SURVEY_ERROR = 0.01  # of the largest area; by so much one may exceed the one above it
DEEPER = 1.5  # times the bathymetry's depth; casts beyond that are another lake's or in feet


def read_bathymetry(source: Source, deepest_cast: float, reading: Reading) -> tuple[pd.Series, str]:
    """The area in m² by depth in m, from 0 down to the bed, and what was read."""
    table = open_table(source, f"{AREA}|{DEPTH}|{ELEVATION}")
    is_depth = bool(table.matching(DEPTH))
    names = [
        _column(table, DEPTH if is_depth else ELEVATION, "depth"),
        _column(table, AREA, "area"),
    ]
    mark = decimal_mark(table, names, for_file(reading.decimal, table.name))
    level, area = (numbers(table, name, mark) for name in names)
    length, metres = _unit(table.unit_of(names[0]) or reading.units.get("depth"), "m", table)
    square, square_metres = _unit(_area_unit(table, names[1]), "m²", table)
    if (negative := area < 0).any():
        table.refuse(names[1], negative, "is no area")
    rows = pd.DataFrame({"depth": level * metres, "area": area * square_metres}).dropna()
    if rows["depth"].nunique() < 2 or not rows["area"].max() > 0:
        raise InputError(f"{table.name} needs areas at two depths or more")

    if not is_depth:
        announce(f"{table.name}: the surface is taken as its highest level, {level.max():g}")
        rows["depth"] = rows["depth"].max() - rows["depth"]
    elif _is_negative_downwards(rows):
        rows["depth"] = -rows["depth"]
    found = _to_bed(_from_surface(_narrowing(rows, table, names), table), deepest_cast, table)
    told = (
        f"Read {table.name}: {names[0]} (in {length}), {names[1]} (in {square}); "
        f"{found.iloc[0] / 1e4:,.1f} ha and {found.index[-1]:g} m deep."
    )
    return found, told


def _column(table: Table, pattern: str, what: str) -> str:
    if len(names := table.matching(pattern)) != 1:
        raise InputError(
            f"{table.name} needs one column for the {what}, and has {len(names)} among: "
            f"{listed(list(table.cells))}. Head them depth (or elevation) and area"
        )
    return names[0]


def _area_unit(table: Table, column: str) -> str | None:
    suffix = re.fullmatch(AREA, key(column))
    stated = table.unit_of(column) or (suffix and suffix["unit"])
    return re.sub(r"^sq\.? ?(k?m|ft)$", r"\g<1>2", stated) if stated else None


def _unit(stated: str | None, ours: str, table: Table) -> tuple[str, float]:
    stated = ours if stated is None or stated in BLANKS else stated
    if not (found := conversion(stated, ours)):
        raise InputError(f"{table.name}: {stated!r} is no unit that converts to {ours}")
    return stated, found[0]


def _is_negative_downwards(rows: pd.DataFrame) -> bool:
    top, bottom = rows.sort_values("depth")["area"].iloc[[0, -1]]
    return bool(rows["depth"].min() < 0 and (top < bottom or rows["depth"].max() <= 0))


def _narrowing(rows: pd.DataFrame, table: Table, names: list[str]) -> pd.Series:
    rows = rows.drop_duplicates().sort_values("depth", kind="stable")
    if (twice := rows.duplicated("depth")).any():
        table.refuse(names[0], twice, "has two areas; give the bathymetry of one lake")
    least = rows["area"].cummin()
    if (wider := rows["area"] - least > SURVEY_ERROR * rows["area"].max()).any():
        problem = (
            "is larger than an area above it; give the whole area at each depth below the "
            "surface, or head heights above the bed 'elevation'"
        )
        table.refuse(names[1], wider, problem)
    return least.set_axis(rows["depth"].round(6))


def _from_surface(area: pd.Series, table: Table) -> pd.Series:
    """Without dry land above the surface, and without rows below the bed."""
    depths, areas = area.index.to_numpy(), area.to_numpy()
    surface = np.interp(0, depths, areas)
    if not 2 * depths[0] <= depths[-1] > 0 < surface:
        raise InputError(
            f"{table.name} has depths from {depths[0]:g} to {depths[-1]:g} m; they must count "
            "from the surface, or be headed 'elevation'"
        )
    if depths[0] > 0:
        announce(f"{table.name} starts at {depths[0]:g} m; its slope is continued upwards")
        surface += depths[0] * (areas[0] - areas[1]) / (depths[1] - depths[0])
    wet = (depths > 0) & (np.r_[1, areas[:-1]] > 0)
    return pd.Series(np.r_[surface, areas[wet]], np.r_[0, depths[wet]])


def _to_bed(area: pd.Series, deepest_cast: float, table: Table) -> pd.Series:
    """Casts are made in the deepest hole, which contours miss, and at high water too."""
    if deepest_cast <= (bed := area.index[-1]):
        return area
    told = f"{table.name} ends at {bed:g} m, and the profiles at {deepest_cast:g} m"
    if deepest_cast > DEEPER * bed:
        raise InputError(f"{told}; check that they are of one lake, and state the depths' units")
    announce(f"{told}, so the bed is lowered to that")
    return pd.concat([area[area > 0], pd.Series([0.0], [deepest_cast])])
