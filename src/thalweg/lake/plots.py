"""Temperature by depth and time under its observations."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from thalweg.report.hydrograph import date_axis
from thalweg.report.style import panels, styled

MOST_CASTS = 70  # more would hide what lies under them


def observations(lake: xr.Dataset) -> pd.DataFrame:
    names = {"time": "observed_time", "depth": "observed_depth", "temperature": "observed"}
    return pd.DataFrame({column: lake[name].values for column, name in names.items()})


@styled
def section(central: xr.DataArray, observed: pd.DataFrame, thermocline: pd.DataFrame) -> Figure:
    figure, axes = panels(1, 1, size=(11, 3.6))
    draw_section(axes[0, 0], central, observed, thermocline)
    return figure


def draw_section(
    ax: Axes, central: xr.DataArray, observed: pd.DataFrame, thermocline: pd.DataFrame
) -> None:
    """`observed` has time, depth and temperature; `thermocline` depth, lower and upper by time."""
    colours: dict[str, Any] = {"cmap": "viridis", "vmin": 0, "vmax": float(central.max())}
    mesh = ax.pcolormesh(central["time"], central["depth"], central.T, **colours)
    dates = np.unique(observed["time"])
    shown = observed[observed["time"].isin(dates[:: len(dates) // MOST_CASTS + 1])]
    dots = {"edgecolors": "black", "linewidths": 0.25, "label": "observed", **colours}
    ax.scatter(shown["time"], shown["depth"], 11, shown["temperature"], **dots)

    clear = thermocline.where(thermocline["upper"] < float(central["depth"].max()))
    ax.plot(clear.index, clear["depth"], color="white", linewidth=1, label="thermocline")
    band: dict[str, Any] = {"color": "white", "alpha": 0.25, "linewidth": 0}
    ax.fill_between(clear.index, clear["lower"], clear["upper"], label="its 95% interval", **band)
    ax.set(ylabel="Depth (m)", ylim=(float(central["depth"].max()), 0))
    ax.grid(False)
    date_axis(ax)
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=True, facecolor="0.7")
    ax.figure.colorbar(mesh, ax=ax, label="Temperature (°C)", pad=0.01)
