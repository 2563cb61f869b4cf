"""The default method: a river's equation, or with `diurnal` a sewer's."""

import pandas as pd

from thalweg.runoff.default import fit as river
from thalweg.runoff.default.equation import Equation
from thalweg.runoff.default.fit import Options

__all__ = ["Equation", "Options", "candidates", "refit"]


def candidates(record: pd.DataFrame, options: Options) -> list[Equation]:
    return river.candidates(record, options)


def refit(chosen: Equation, record: pd.DataFrame, options: Options) -> Equation:
    return river.refit(chosen, record, options)
