"""Gauged basins lend their equations to a basin without a gauge.

Kernel ridge regression gives the departures of its parameters from the usual ones, from its
climate and from whichever of its attributes are known.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from thalweg.core.stored import Weights

MOST = 1000  # donors
ATTRIBUTE_WEIGHT = 1.5  # against a signature of the climate
REACH, RIDGE = 2, 0.15  # of the kernel, in standard deviations; and of the regression
TABLES = ["attributes", "climate", "departures"]


@dataclass(frozen=True)
class Donors:
    """A row of each table is a basin under one weather product."""

    attributes: pd.DataFrame
    climate: pd.DataFrame
    departures: pd.DataFrame

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(*(getattr(self, name).iloc[rows] for name in TABLES))

    def thinned(self) -> Self:
        """Some of those that have an equation of their own."""
        rows = np.flatnonzero(self.departures.notna().any(axis="columns"))
        return self[rows[:: len(rows) // (MOST + 1) + 1]]

    def lend(self, attributes: pd.DataFrame, climate: pd.DataFrame) -> pd.DataFrame:
        """The departures for these rows. A feature that they all lack is not compared."""
        if self.departures.empty:
            return pd.DataFrame(index=climate.index)
        pairs = _scaled(self.attributes, attributes), _scaled(self.climate, climate)
        known, new = (np.c_[ATTRIBUTE_WEIGHT * a, b] for a, b in zip(*pairs, strict=True))
        among, across = (
            np.exp(-cdist(x, known) / (REACH * max(known.shape[1], 1) ** 0.5)) for x in (known, new)
        )
        usual = self.departures.mean().fillna(0)
        centred = (self.departures - usual).fillna(0).to_numpy()
        weights = np.linalg.solve(among + RIDGE * np.eye(len(known)), centred)
        return pd.DataFrame(across @ weights, climate.index, usual.index) + usual

    def names(self) -> dict[str, list[str]]:
        return {name: list(getattr(self, name)) for name in TABLES}

    def arrays(self) -> Weights:
        return {name: np.ascontiguousarray(getattr(self, name), "float32") for name in TABLES}

    @classmethod
    def restore(cls, names: dict[str, list[str]], arrays: Weights) -> Self:
        return cls(*(pd.DataFrame(arrays[k], columns=names[k], dtype=float) for k in TABLES))


def _scaled(known: pd.DataFrame, new: pd.DataFrame) -> list[np.ndarray]:
    """Both in the known ones' deviations, with far tails drawn in."""
    new = new.reindex(columns=known.columns)
    is_used = new.notna().any() & (known.std() > 0)
    scores = (((x - known.mean()) / known.std()).loc[:, is_used].fillna(0) for x in (known, new))
    return [2 * np.arcsinh(each.to_numpy(float) / 2) for each in scores]
