"""The runoff study's figures."""

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from thalweg.core.registry import GREY
from thalweg.physics.kernels import Kernel
from thalweg.report.hydrograph import around_peak, draw_hydrograph
from thalweg.report.names import label
from thalweg.report.style import COLOURS, panels, styled
from thalweg.runoff.plots import draw_kernel
from thalweg.runoff.study.tables import PUBLISHED, title


@styled
def figures(data_sets: list[xr.Dataset]) -> dict[str, Figure]:
    return {
        "skill": _skill(max(data_sets, key=lambda data: data.sizes["gauge"])),
        "hydrographs": _hydrographs(data_sets),
        "kernels": _kernels([data for data in data_sets if "true_lag" in data]),
    }


def _skill(data: xr.Dataset) -> Figure:
    """The distribution of NSE over the gauges and, where their places are known, its map."""
    nse = data["score"].sel(metric="nse")
    mapped = "latitude" in data
    figure, axes = panels(1 + mapped, 1, size=(7.5, 3.8))
    ax = axes[0, 0]
    for values in nse:
        model, values = values["model"].item(), values.dropna("gauge")
        name = f"{label(model)} (median {np.median(values):.3f})"
        ax.ecdf(values.clip(min=-2), color=COLOURS[model], label=name)
    if data.attrs["source"] == "camels":
        for (name, (median, _)), marker in zip(PUBLISHED.items(), "vs^o", strict=True):
            ax.plot(median, 0.5, marker, color=GREY, label=f"{name}, published median")
    ax.set(xlim=(-0.5, 1), xlabel="Test NSE", ylabel="Share of gauges below")
    ax.set_title(title(data))
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=2)
    if mapped:
        ax = axes[1, 0]
        dots = ax.scatter(data["longitude"], data["latitude"], 14, nse[0].clip(0), vmin=0, vmax=1)
        figure.colorbar(dots, label=f"Test NSE of {nse['model'].values[0]}", extend="min")
        ax.set(xlabel="Longitude (°)", ylabel="Latitude (°)", aspect=1.3)
    return figure


def _hydrographs(data_sets: list[xr.Dataset]) -> Figure:
    """A poor, a median and a good gauge of real data sets, and one of each synthetic one."""
    examples = [
        data.isel(model=0).sel(example=gauge)
        for data in data_sets
        for gauge in data["example"].values[: 1 if "true_lag" in data else None]
    ]
    figure, axes = panels(max(len(examples), 1), 1, size=(9, 1.9))
    for ax, example in zip(axes.flat, examples, strict=False):
        gauge, model = example["example"].item(), example["model"].item()
        flows = example[["flow", "lower", "upper", "observed"]].to_dataframe()
        flows = flows.dropna(subset=["flow", "observed"], how="all")  # other gauges' times
        draw_hydrograph(ax, flows.iloc[around_peak(flows["observed"])], COLOURS[model], model)
        nse = example["score"].sel(gauge=gauge, metric="nse").item()
        which = f", gauge {gauge}" if example.sizes["gauge"] > 1 else ""
        ax.set_title(f"{title(example)}{which}: test NSE {nse:.3f}", loc="left")
        ax.set_ylabel(f"Flow ({example['units'].item()})")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def _kernels(data_sets: list[xr.Dataset]) -> Figure:
    figure, axes = panels(max(len(data_sets), 1), 1, size=(8, 2.5), sharex=True)
    axes[0, 0].set_title("No data set has known kernels")
    for ax, data in zip(axes.flat, data_sets, strict=False):
        gauge = data.isel(gauge=-1)
        for i, kernel in enumerate(_kernels_in(gauge, "true_")):
            draw_kernel(ax, kernel, color="0.8", linewidth=5, label=None if i else "true")
        for model in data["model"].values:
            for i, kernel in enumerate(_kernels_in(gauge.sel(model=model), "")):
                draw_kernel(ax, kernel, color=COLOURS[model], label=None if i else label(model))
        ax.set_title(title(data))
        ax.legend(loc="upper left")
    return figure


def _kernels_in(gauge: xr.Dataset, prefix: str) -> list[Kernel]:
    values = zip(*(gauge[prefix + name].values for name in ("lag", "shape", "delay")), strict=True)
    return [Kernel(shape=s, rate=s / (lag - d), delay=d) for lag, s, d in values if lag > 0]
