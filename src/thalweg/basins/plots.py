"""The plot of one fitted model."""

import xarray as xr
from matplotlib.figure import Figure

from thalweg.report.style import COLOURS, styled, wrapped_panels

MOST_COLUMNS = 5
MOST_ATTRIBUTES = 40


@styled
def estimates_against_truth(estimates: xr.Dataset, model: str) -> Figure:
    """From `value` and `observed` by basin and attribute."""
    names = estimates["attribute"].values[:MOST_ATTRIBUTES]
    figure, axes = wrapped_panels(len(names), MOST_COLUMNS, size=(2.4, 2.4))
    for ax, name in zip(axes, names, strict=True):
        one = estimates.sel(attribute=name)
        ax.scatter(one["observed"], one["value"], 9, COLOURS[model])
        ax.axline((float(one["observed"].mean()),) * 2, slope=1, color="black", linewidth=0.6)
        ax.set_title(name)
    figure.supxlabel("Observed")
    figure.supylabel("Estimated, held out" if model == "thalweg" else "Estimated, in training")
    return figure
