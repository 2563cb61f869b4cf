"""The studies side by side: their headline scores and their calibration."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from thalweg.core.errors import InputError
from thalweg.report.names import label
from thalweg.report.style import COLOURS, styled, wrapped_panels

MOST_COLUMNS = 3


def summarise(
    overviews: list[Path], calibrations: list[Path], own: dict[str, list[str]]
) -> dict[str, Any]:
    """From each study's two tables, which lie in a folder of its name. The `own` entries of each
    come first. The basins have but one."""
    if not overviews:
        raise InputError("params.yaml has no study to report on")
    tables = {file.parent.name.title(): read_as_written(file) for file in overviews}
    curves = {
        file.parent.name.title(): pd.read_csv(file, converters={"data": str})
        for file in calibrations
    }

    def own_first(by_study: dict[str, pd.DataFrame]) -> pd.DataFrame:
        table = pd.concat(by_study, names=["Study"]).reset_index("Study")
        is_public = [
            study.lower() not in own or (study != "Basins" and data not in own[study.lower()])
            for study, data in table.iloc[:, :2].to_numpy()
        ]
        return table.iloc[np.argsort(is_public, kind="stable")]

    return {
        "headline": own_first(tables),
        "calibration": _calibration(own_first(curves)),
    }


def read_as_written(file: Path) -> pd.DataFrame:
    return pd.read_csv(file, dtype=str, keep_default_na=False)


@styled
def _calibration(curves: pd.DataFrame) -> Figure:
    groups = curves.groupby(["Study", "data"], sort=False)
    figure, axes = wrapped_panels(len(groups), MOST_COLUMNS, size=(3.2, 3))
    for ax, ((study, data), group) in zip(axes, groups, strict=True):
        ax.plot([0, 100], [0, 100], "k:", linewidth=0.8)
        for model, curve in group.groupby("model", sort=False):
            style = {"color": COLOURS[str(model)], "linewidth": 2.2 if model == "thalweg" else 1}
            ax.plot(100 * curve["nominal"], 100 * curve["inside"], label=label(str(model)), **style)
        ax.set(xlabel="Central interval (%)", ylabel="Observations inside (%)")
        ax.set_title(f"{study}: {data}")
        ax.legend(fontsize="x-small", labelspacing=0.15, loc="upper left")
    return figure
