"""The default method: a river's equation, or with `diurnal` a sewer's."""

import pandas as pd

from thalweg.core.settings import Settings
from thalweg.runoff.default import fit as river
from thalweg.runoff.default.equation import Equation

__all__ = ["Equation", "Options", "candidates", "refit"]


class Options(Settings):
    diurnal: bool = False


def candidates(record: pd.DataFrame, options: Options) -> list[Equation]:
    return river.candidates(record)


def refit(chosen: Equation, record: pd.DataFrame, options: Options) -> Equation:
    return river.refit(chosen, record)
