"""The default method: a river's equation, or with `diurnal` a sewer's."""

from typing import Any

import pandas as pd

from thalweg.core.settings import Settings
from thalweg.runoff.default import fit as river
from thalweg.runoff.default.equation import Equation as River
from thalweg.runoff.default.sewer import fit as sewer
from thalweg.runoff.default.sewer.equation import Sewer


class Options(Settings):
    diurnal: bool = False


class Equation:
    """Reads a saved equation of either kind. Only a sewer's names its `kind`."""

    @staticmethod
    def model_validate(saved: dict[str, Any], context: Any = None) -> River | Sewer:
        return (Sewer if "kind" in saved else River).model_validate(saved, context=context)


def candidates(record: pd.DataFrame, options: Options) -> list[River] | list[Sewer]:
    """A sewer has one, since its fit weighs its structures on held-out weeks of its own."""
    return [sewer.fit(record)] if options.diurnal else river.candidates(record)


def refit(chosen: River | Sewer, record: pd.DataFrame, options: Options) -> River | Sewer:
    if isinstance(chosen, Sewer):
        return sewer.fit(record)
    return river.refit(chosen, record)
