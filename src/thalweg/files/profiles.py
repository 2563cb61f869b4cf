"""Users' temperature profiles, long or wide, as daily means by depth."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd

from thalweg.core.errors import InputError
from thalweg.core.variables import SITE_COLUMNS
from thalweg.files.columns import Column, File, Sources, Wanted, open_files, refuse_absent
from thalweg.files.options import Reading
from thalweg.files.ranges import FEW
from thalweg.files.table import heading, key, label, listed
from thalweg.files.units import conversion

# As rLakeAnalyzer, GLM and loggers head a depth's column: wtr_0.5, temp0, TempC_0p5m, 0,5 m.
WIDE = (
    r"(?:(?:wtr|(?:water ?|w)?temp(?:erature)?|t) ?(?P<degrees>[cfk])?[ .]?)?"
    r"-?(?P<depth>\d+(?:[.,p]\d+)?) ?(?P<length>m|cm|ft)?(?: [cfk])?"
)
DEPTH_BINS = 200  # of a cast, within which its readings are averaged
FAR = 2.5, 5  # times the next depth, and metres below it


def open_profiles(sources: Sources, reading: Reading) -> list[File]:
    return open_files(
        sources, _wanted(reading), reading, re.sub(r"\?P<\w+>", "?:", WIDE), may_be_none=True
    )


def read_profiles(files: list[File]) -> pd.DataFrame:
    """time, depth and temperature, sorted."""
    long = pd.concat(map(_observations, files), ignore_index=True).dropna().drop_duplicates()
    _check_one_lake(files)
    if not long["depth"].max() > 0:
        raise InputError(f"{files[0].table.name} has no temperatures below the surface")
    long["time"] = long["time"].dt.normalize()
    deepest = long.groupby("time")["depth"].transform("max").clip(lower=0.01)
    bins = (long["depth"] / deepest * DEPTH_BINS).round().rename("bin")
    means = long.groupby(["time", bins]).mean().reset_index().drop(columns="bin")
    return means.assign(depth=means["depth"].round(6))


def _check_one_lake(files: list[File]) -> None:
    """Each file has one site, and all must have the same."""
    sites: dict[str, set[str]] = {}
    for table in (file.table for file in files):
        for name in table.matching(SITE_COLUMNS):
            first = table.cells[name].dropna().head(1).astype(str)
            sites.setdefault(key(name), set()).update(map(label, first))
    for name, found in sites.items():
        if len(found) > 1:
            raise InputError(
                f"the profiles' files differ in {name!r} ({listed(sorted(found))}); "
                "give those of one site"
            )


def _metres(stated: str | None, file: File) -> float:
    unit = file.reading.units.get("depth") or stated or "m"
    if not (found := conversion(unit, "m")):
        raise InputError(f"{unit!r} is no unit of depth, such as m or ft")
    return found[0]


def _wanted(reading: Reading) -> list[Wanted]:
    return [
        Wanted.of("temperature", "water_temperature", reading),
        Wanted.of("depth", "depth", reading),
    ]


def _observations(file: File) -> pd.DataFrame:
    water, depth = _wanted(file.reading)
    depths = file.find(depth)
    if not depths and (wide := _wide(file, water)) is not None:
        return wide
    if not (temperatures := file.find(water)) or not depths:
        refuse_absent(
            [file], depth if temperatures else water, " Or head each depth's column like wtr_0.5."
        )
    table, depths = temperatures.table, depths._replace(table=temperatures.table)
    degrees, metres = file.numbers([temperatures, depths])
    degrees, metres = file.converted(temperatures, degrees)[0], file.converted(depths, metres)[0]
    times = file.times[table.cells.index].dt.tz_localize(None)
    long = pd.DataFrame(
        {
            "time": times,
            "depth": _downwards(depths, metres.where(degrees.notna())),
            "temperature": degrees,
        }
    )
    table.note(
        depths.name,
        degrees.notna() & table.cells[depths.name].isna(),
        "is no depth, so its row is left out",
    )
    file.check_one_site(table, long.duplicated(["time", "depth"], keep=False) & degrees.notna())
    return long


def _wide(file: File, water: Wanted) -> pd.DataFrame | None:
    table, columns, depths = file.table, [], []
    for name in table.cells.columns.difference(file.time_columns, sort=False):
        if match := re.fullmatch(WIDE, key(name)) or re.fullmatch(WIDE, heading(name)[0]):
            table.named(name)  # refuses one that is there twice
            columns.append(
                Column(water, table, name, name, match["degrees"] or table.unit_of(name))
            )
            depths.append(
                float(re.sub("[,p]", ".", match["depth"])) * _metres(match["length"], file)
            )
    if not columns:
        return None
    file.check_one_site(table, file.times.duplicated(keep=False))
    values = [file.converted(c, v)[0] for c, v in zip(columns, file.numbers(columns), strict=True)]
    for column, depth in zip(columns, depths, strict=True):
        file.used[column.label] = f"{depth:g} m, {file.used[column.label].partition(' in ')[2]}"
    times = file.times.dt.tz_localize(None).to_numpy()
    rows = {"time": times.repeat(len(depths)), "depth": np.tile(depths, len(times))}
    return pd.DataFrame(rows | {"temperature": np.stack(values, axis=1).ravel()})


def _downwards(column: Column, depths: pd.Series) -> pd.Series:
    """Written as positive or as negative numbers. A probe above the water has the other sign."""
    depths = -depths if (depths < 0).sum() > (depths > 0).sum() else depths
    if (above := depths < 0).sum() > FEW * depths.count():
        column.table.refuse(column.name, above, "is no depth with the sign of the others")
    column.table.note(column.name, above, "lies above the surface, so its row is left out")
    for shallower, deeper in pairwise(np.unique(depths[depths > 0])):
        is_far = deeper > max(FAR[0] * shallower, shallower + FAR[1])
        if is_far and (beyond := depths >= deeper).sum() <= min(3, 0.02 * depths.count()):
            problem = f"is far beyond the other depths, which end at {shallower:g} m"
            column.table.refuse(column.name, beyond, problem)
    return depths.mask(above).abs()
