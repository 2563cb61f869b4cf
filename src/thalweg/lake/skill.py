"""Scores of a table with `time`, `depth`, the `observed` temperature, the predicted `temperature`,
its `lower` and `upper` bound, and perhaps the seasonal `normals`. RMSEs pool all observations."""

from itertools import pairwise

import numpy as np
import pandas as pd

SEASONS = ["Dec–Feb", "Mar–May", "Jun–Aug", "Sep–Nov"]  # named alike in both hemispheres
DEPTH_CLASSES = 4  # at most
ROUND_STEPS = np.outer([0.1, 1, 10, 100], [1, 2, 2.5, 5]).ravel()  # m


def by_season(table: pd.DataFrame) -> pd.DataFrame:
    """`count`, `rmse` and `coverage` of each season that has observations."""
    return _scores(table, seasons_of(table)).rename_axis("season")


def by_depth(table: pd.DataFrame) -> pd.DataFrame:
    """In classes of a round thickness. Each holds its deeper bound."""
    deepest = table["depth"].max()
    step = ROUND_STEPS[np.searchsorted(ROUND_STEPS, deepest / DEPTH_CLASSES)]
    edges = step * np.arange(DEPTH_CLASSES + 1)
    names = [f"{top:g}–{bottom:g} m" for top, bottom in pairwise(edges)]
    classes = pd.Categorical.from_codes(np.searchsorted(edges[1:-1], table["depth"]), names)
    return _scores(table, classes).rename_axis("depth")


def breakdown(table: pd.DataFrame) -> pd.DataFrame:
    """Of all observations, then by season, then by depth."""
    whole = _scores(table, pd.Categorical(["All"] * len(table)))
    return pd.concat([whole, by_season(table), by_depth(table)]).rename_axis(None)


def seasons_of(table: pd.DataFrame) -> pd.Categorical:
    return pd.Categorical.from_codes(table["time"].dt.month.to_numpy() % 12 // 3, SEASONS)


def _scores(table: pd.DataFrame, classes: pd.Categorical) -> pd.DataFrame:
    observed = table["observed"]

    def mean(values: pd.Series) -> pd.Series:
        return values.groupby(classes, observed=True).mean()

    scores = {
        "count": observed.groupby(classes, observed=True).size(),
        "rmse": mean((table["temperature"] - observed) ** 2) ** 0.5,
        "coverage": mean(observed.between(table["lower"], table["upper"])),
    }
    if "normals" in table:
        scores["normals"] = mean((table["normals"] - observed) ** 2) ** 0.5
    return pd.DataFrame(scores).pipe(lambda found: found.set_axis(found.index.astype(str)))
