"""A forecast's fan, after the recent observations."""

import textwrap

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from thalweg.core.registry import RED
from thalweg.report.hydrograph import date_axis
from thalweg.report.style import COLOURS, panels, styled
from thalweg.uq.intervals import interval

DEPTHS = (0.05, 0.4, 0.9)  # shares of a lake's, at which it is shown


@styled
def fan(result: xr.Dataset, recent: pd.DataFrame, label: str) -> Figure:
    """`recent` has `time` and `observed`, and for a lake `depth`."""
    if "depth" not in result.dims:
        figure, axes = panels(1, 1, (8, 3.6))
        _draw(axes[0, 0], result.rename(flow="value"), recent, label)
    else:
        figure, axes = panels(len(DEPTHS), 1, (8, 2.2), sharex=True)
        seen = np.unique(recent["depth"]) if len(recent) else result["depth"].values
        for ax, share in zip(axes[:, 0], DEPTHS, strict=True):
            depth = seen[np.abs(seen - share * result["depth"].values[-1]).argmin()]
            there = result.interp(depth=depth).rename(temperature="value")
            _draw(ax, there, recent[recent["depth"] == depth], f"°C at {depth:g} m")
    axes[0, 0].set_title(textwrap.fill(f"Weather: {result.attrs['weather']}", 110))
    axes[0, 0].legend(ncols=5)
    return figure


def _draw(ax: Axes, result: xr.Dataset, recent: pd.DataFrame, name: str) -> None:
    times, colour = result.indexes["time"].tz_localize(None), COLOURS["thalweg"]
    half = interval(result["samples"].transpose("sample", "time").values, 0.5)
    whole = result[["lower", "upper"]].to_dataarray().values
    for level, bounds, alpha in (("95%", whole, 0.2), ("50%", half, 0.4)):
        ax.fill_between(times, *bounds, color=colour, alpha=alpha, linewidth=0, label=level)
    ax.plot(times, result["value"], ".-", color=colour, markersize=2, label="forecast")
    ax.plot(recent["time"].dt.tz_localize(None), recent["observed"], "k.", label="observed")
    if "threshold" in result.attrs:
        ax.axhline(result.attrs["threshold"], color=RED, linestyle=":", label="threshold")
    ax.set_ylabel(name)
    date_axis(ax)
