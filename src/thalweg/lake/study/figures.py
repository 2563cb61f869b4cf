"""Figures 2, 6, 7 and 8 of Daw et al. (2020), from our results, and the default's sections."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from thalweg.core.registry import BLUE
from thalweg.lake.plots import draw_section, observations
from thalweg.lake.stratification import thermocline_of
from thalweg.physics.density import density_anomaly
from thalweg.report.names import label
from thalweg.report.style import COLOURS, legend_below, panels, styled

SHOWN_SAMPLES = 15


@styled
def figures(lakes: list[xr.Dataset]) -> dict[str, Figure]:
    return {
        "density": _density(lakes),
        "fractions": _fractions(lakes),
        "profiles": _profiles(lakes),
        "calibration": _calibration(lakes),
    }


@styled
def sections(lakes: list[xr.Dataset]) -> dict[str, Any]:
    """And the table of the seasons of stratification."""
    figure, axes = panels(len(lakes), 1, size=(11, 3.2))
    for ax, lake in zip(axes.flat, lakes, strict=True):
        draw_section(ax, lake["temperature"], observations(lake), thermocline_of(lake))
        ax.set_title(f"{lake.attrs['title']}, test period", loc="right")
    seasons = {
        lake.attrs["lake"]: lake.drop_dims(["time", "depth", "observation"]).to_dataframe()
        for lake in lakes
    }
    days = pd.concat(seasons, names=["lake"]).astype(str)
    return {"sections": figure, "seasons": days.reset_index()}


def _title(lake: xr.Dataset) -> str:
    return f"{lake.attrs['title']}, {lake['example_date'].dt.strftime('%Y-%m-%d').item()}"


def _density(lakes: list[xr.Dataset]) -> Figure:
    figure, axes = panels(1, 1 + len(lakes), size=(3.4, 3.2))
    temperature = np.linspace(0, 30, 121)
    axes[0, 0].plot(temperature, 1000 + density_anomaly(temperature), color=BLUE)
    axes[0, 0].set(
        xlabel="Temperature (°C)", ylabel="Density (kg/m³)", title="Water is densest at 4 °C"
    )
    for ax, lake in zip(axes[0, 1:], lakes, strict=True):
        observed = lake["example_observed"].dropna("depth")
        ax.plot(1000 + density_anomaly(observed), observed["depth"], "k.-", linewidth=0.8)
        ax.set(xlabel="Observed density (kg/m³)", ylabel="Depth (m)", title=_title(lake))
        ax.invert_yaxis()
        ax.locator_params("x", nbins=4)
        ax.ticklabel_format(useOffset=False)
    return figure


def _fractions(lakes: list[xr.Dataset]) -> Figure:
    metrics = {
        "rmse_sample": "RMSE per sample (°C)",
        "rmse": "RMSE of the mean (°C)",
        "crps": "CRPS (°C)",
    }
    figure, axes = panels(len(metrics), len(lakes), sharex=True)
    for column, lake in zip(axes.T, lakes, strict=True):
        for ax, (metric, heading) in zip(column, metrics.items(), strict=True):
            for runs in lake["score"].sel(metric=metric):
                model = runs["model"].item()
                style = {"color": COLOURS[model], "label": label(model), "capsize": 2}
                ax.errorbar(runs["fraction"], runs.mean("run"), runs.std("run"), fmt="o-", **style)
            if "glm" in lake:
                glm = lake["glm"].sel(metric=metric).item()
                ax.axhline(glm, color=COLOURS["glm"], linestyle="--", label=label("glm"))
            ax.set(ylabel=heading, xticks=lake["fraction"].values)
        column[0].set_title(lake.attrs["title"])
        column[-1].set_xlabel("Training data (%)")
    legend_below(figure, list(axes.flat))
    return figure


def _profiles(lakes: list[xr.Dataset]) -> Figure:
    figure, axes = panels(2 * len(lakes), max(lake.sizes["model"] for lake in lakes), size=(3, 2.9))
    for rows, lake in zip(np.split(axes, len(lakes)), lakes, strict=True):
        for ax in rows[:, lake.sizes["model"] :].flat:
            ax.set_visible(False)
        for column, example in zip(rows.T, lake["example"], strict=False):
            model = example["model"].item()
            pool = example.stack(pool=("run", "sample")).dropna("pool", how="all").T.values
            _draw_samples(column[0], column[1], pool, lake["depth"].values, COLOURS[model])
            column[0].set_title(f"{label(model)}\n{_title(lake)}")
            column[1].set_xlabel("Temperature (°C)")
        for ax in rows.flat:
            ax.plot(lake["example_observed"], lake["depth"], "k.", markersize=4, label="observed")
            ax.sharex(rows[0, 0])
            ax.set_ylim(lake["depth"].max(), 0)
        for ax in rows[:, 0]:
            ax.set_ylabel("Depth (m)")
            ax.legend(loc="upper left", fontsize="small")
    return figure


def _draw_samples(
    top: Axes, bottom: Axes, pool: np.ndarray, depth: np.ndarray, colour: str
) -> None:
    shown = np.random.default_rng(0).permutation(pool)[:SHOWN_SAMPLES]
    lines = top.plot(shown.T, depth, color=colour, linewidth=0.6, alpha=0.7)
    lines[0].set_label(f"{len(shown)} samples")
    mean, band = pool.mean(axis=0), 2 * pool.std(axis=0)
    bottom.plot(mean, depth, color=colour, label="mean")
    bottom.fill_betweenx(depth, mean - band, mean + band, color=colour, alpha=0.25, label="± 2 sd")


def _calibration(lakes: list[xr.Dataset]) -> Figure:
    figure, axes = panels(1, len(lakes), size=(3.8, 3.6))
    for ax, lake in zip(axes.flat, lakes, strict=True):
        ax.plot([0, 100], [0, 100], "k:", label="ideal")
        for curve in lake["calibration"]:
            model = curve["model"].item()
            ax.plot(100 * curve["level"], 100 * curve, color=COLOURS[model], label=label(model))
        ax.set(
            xlabel="Central interval (%)",
            ylabel="Observations inside (%)",
            title=lake.attrs["title"],
        )
    axes[0, 0].legend()
    return figure
