"""The basins study's figures."""

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from thalweg.basins.variables import SOURCES
from thalweg.core.registry import MODELS
from thalweg.report.hydrograph import around_peak, draw_hydrograph
from thalweg.report.names import label
from thalweg.report.style import COLOURS, panels, styled

# KGSSL draws nothing, and UBL only trains another model on.
PUBLISHED = [m.name for m in MODELS if m.study == "basins" and "layer" in m.options]
PUBLISHED.remove("kgssl")
SAMPLING = [*PUBLISHED, "thalweg"]
SHOWN_DAYS = 120
SPREAD = "Standard deviation (in the known basins')"


@styled
def figures(unseen: xr.Dataset, flow_unseen: xr.Dataset, source: str) -> dict[str, Figure]:
    scores = pd.DataFrame(unseen["score"].to_pandas())
    spread = pd.DataFrame(unseen["spread"].sel(model=SAMPLING).to_pandas())
    return {
        "hydrographs": _hydrographs(flow_unseen),
        "calibration": _calibration(scores.loc[SAMPLING]),
        "sources": _sources(spread, SOURCES if source == "camels" else {}),
        "uncertainty": _uncertainty(scores),
    }


def _hydrographs(flows: xr.Dataset) -> Figure:
    figure, axes = panels(len(SAMPLING), flows.sizes["basin"], size=(5, 2), sharey="col")
    for (row, column), ax in np.ndenumerate(axes):
        model, basin = SAMPLING[row], flows.isel(basin=column)
        shown = basin.drop_dims(["metric", "nominal", "run"]).sel(model=model).to_dataframe()
        rows = around_peak(shown["observed"], SHOWN_DAYS)
        draw_hydrograph(ax, shown.iloc[rows], COLOURS[model], "simulated")
        ax.set_title(f"Unseen basin {basin['basin'].item()}, attributes by {label(model)}")
        ax.set_ylabel("Flow (mm/day)")
    axes[0, 0].legend()
    return figure


def _calibration(scores: pd.DataFrame) -> Figure:
    headings = {
        "calibration_error": "Calibration error (RMS share)",
        "dispersion": "Dispersion (variation of the spreads)",
        "sharpness": "Sharpness (RMS spread)",
    }
    figure, axes = panels(1, len(headings), size=(3.3, 2.4), sharey=True)
    for ax, (metric, heading) in zip(axes.flat, headings.items(), strict=True):
        colours = [COLOURS[model] for model in scores.index]
        ax.barh(scores.index.map(label), scores[metric], color=colours)
        ax.set_xlabel(heading)
    return figure


def _sources(spread: pd.DataFrame, sources: dict[str, list[str]]) -> Figure:
    """Attributes without a known source stand for themselves."""
    source_of = {name: source for source, names in sources.items() for name in names}
    figure, axes = panels(1, 1, size=(8, 3.4))
    _grouped_bars(axes[0, 0], spread.T.groupby(lambda name: source_of.get(name, name)).mean().T)
    axes[0, 0].set_title("Uncertainty of the estimates, by the source of the attribute")
    axes[0, 0].legend(ncols=len(spread), loc="upper center")
    return figure


def _uncertainty(scores: pd.DataFrame) -> Figure:
    figure, axes = panels(1, 2)
    outputs = {"reconstruction": "Reconstructed series", "epistemic": "Attributes"}
    _grouped_bars(axes[0, 0], scores.loc[PUBLISHED, list(outputs)].rename(columns=outputs))
    axes[0, 0].set_title("Epistemic uncertainty of the two outputs")
    places = {"spread_inside": "Inside the observed range", "spread_outside": "Outside it"}
    _grouped_bars(axes[0, 1], scores.loc[SAMPLING, list(places)].rename(columns=places))
    axes[0, 1].set_title("Uncertainty of the estimates, by where they lie")
    figure.legend(*axes[0, 1].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return figure


def _grouped_bars(ax: Axes, values: pd.DataFrame) -> None:
    """`values` is (model, group)."""
    groups, width = np.arange(values.shape[1]), 0.8 / len(values)
    for i, (model, row) in enumerate(values.iterrows()):
        style = {"color": COLOURS[str(model)], "label": label(str(model))}
        ax.bar(groups - 0.4 + (i + 0.5) * width, row, width, **style)  # type: ignore[arg-type]
    ax.set_xticks(groups, values.columns)
    ax.set_ylabel(SPREAD)
    ax.margins(y=0.18)
