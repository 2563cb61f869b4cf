"""A fitted lake under its observations: by depth and time, at a few depths, and its errors."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from thalweg.core.registry import BLUE, GREY, RED
from thalweg.lake import skill
from thalweg.lake.casts import regrid
from thalweg.lake.stratification import thermocline
from thalweg.report.hydrograph import date_axis
from thalweg.report.style import styled

MOST_CASTS = 70  # more would hide what lies under them
DRAWN_DEPTHS = 60
DETAIL = pd.Timedelta(days=4 * 365)  # of a record over half as long again, so much is enlarged
MARGIN = pd.Timedelta(days=15)  # beyond the first and the last cast
CLEAR = 3.0  # °C from surface to bed; a weaker thermocline jumps about
SHOWN_DEPTHS = 0.05, 0.4, 0.85  # shares of the deepest observation
ABOVE: dict[str, Any] = {"loc": "lower right", "bbox_to_anchor": (1, 1), "ncols": 4, "borderpad": 0}


def observations(lake: xr.Dataset) -> pd.DataFrame:
    names = {"time": "observed_time", "depth": "observed_depth", "temperature": "observed"}
    return pd.DataFrame({column: lake[name].values for column, name in names.items()})


@styled
def overview(
    result: xr.Dataset,
    observed: pd.DataFrame,
    split: pd.Timestamp | None,
    scored: dict[str, pd.DataFrame],
) -> Figure:
    """`split` is the last day fitted. The errors shown are those of the last `scored` period."""
    whole = result.sel(time=slice(observed["time"].min() - MARGIN, observed["time"].max() + MARGIN))
    part = whole.sel(time=_detail(whole.indexes["time"], observed["time"], split))
    is_long, times = part.sizes["time"] < whole.sizes["time"], part.indexes["time"]
    seen, depths = observed[observed["time"].isin(times)], _shown_depths(observed["depth"])
    rows = {"whole": 1.7} if is_long else {}
    rows |= {"section": 2.8} | {f"{depth:g} m": 1.35 for depth in depths}
    layout = [[name] * 2 for name in rows] + [["season", "depth"]] * bool(scored)
    heights = [*rows.values(), *[1.9] * bool(scored)]
    figure = Figure((11, sum(heights) + 0.6), layout="constrained")
    axes: dict[Any, Axes] = figure.subplot_mosaic(layout, height_ratios=heights)  # type: ignore[arg-type]

    if is_long:
        _draw_water(axes["whole"], whole["temperature"])
        frame: dict[str, Any] = {"fill": False, "linewidth": 2, "clip_on": False, "zorder": 3}
        axes["whole"].axvspan(times[0], times[-1], edgecolor=RED, **frame)
        axes["whole"].set_title("All observed years; those in the frame are enlarged", loc="left")
    central = part["temperature"]
    cline = pd.DataFrame({"depth": thermocline(central.values, central["depth"].values)}, times)
    draw_section(axes["section"], central, seen, cline)
    for depth in depths:
        _draw_series(axes[f"{depth:g} m"], part, seen, depth)
    if split is not None and times[0] < split < times[-1]:
        for name in rows:
            axes[name].axvline(split, color="black", linestyle="--", label="end of the fit")
    axes[f"{depths[0]:g} m"].legend(**ABOVE)
    if scored:
        period, table = list(scored.items())[-1]
        _draw_errors(axes["season"], skill.by_season(table))
        _draw_errors(axes["depth"], skill.by_depth(table))
        axes["season"].set_title(f"{period}, with the 95% intervals' coverage", loc="left")
        axes["depth"].legend(**ABOVE)
    return figure


def draw_section(
    ax: Axes, central: xr.DataArray, observed: pd.DataFrame, thermocline: pd.DataFrame
) -> None:
    """`observed` has time, depth and temperature, and `thermocline` a depth by time."""
    colours = _draw_water(ax, central)
    times = central.indexes["time"]
    slot = (observed["time"] - times[0]) // ((times[-1] - times[0]) / MOST_CASTS or pd.Timedelta(1))
    shown = observed[observed["time"] == observed["time"].groupby(slot).transform("min")]
    dots = {"edgecolors": "black", "linewidths": 0.25, "label": "observed", **colours}
    ax.scatter(shown["time"], shown["depth"], 11, shown["temperature"], **dots)
    is_clear = central.values[:, 0] - central.values[:, -1] > CLEAR
    ax.plot(
        times, thermocline["depth"].where(is_clear), "black", linewidth=0.7, label="thermocline"
    )
    ax.legend(**ABOVE | {"loc": "lower left", "bbox_to_anchor": (0, 1)})


def _draw_water(ax: Axes, central: xr.DataArray) -> dict[str, Any]:
    colours = {"cmap": "RdYlBu_r", "vmin": float(central.min()), "vmax": float(central.max())}
    depths = np.linspace(0, float(central["depth"].max()), DRAWN_DEPTHS)
    water = regrid(central.values, central["depth"].values, depths)
    mesh = ax.pcolormesh(central["time"], depths, water.T, **colours)  # type: ignore[arg-type]
    ax.set(ylabel="Depth (m)", ylim=(float(central["depth"].max()), 0))
    ax.grid(False)
    date_axis(ax)
    ax.figure.colorbar(mesh, ax=ax, label="Temperature (°C)", pad=0.01, aspect=14)
    return colours


def _draw_series(ax: Axes, result: xr.Dataset, observed: pd.DataFrame, depth: float) -> None:
    """Casts are read at the depth, between their own."""
    depths, times = result["depth"].values, result.indexes["time"]
    at = result[["temperature", "lower", "upper"]].interp(depth=np.clip(depth, *depths[[0, -1]]))
    ax.fill_between(
        times, at["lower"], at["upper"], color=BLUE, alpha=0.25, linewidth=0, label="95% interval"
    )
    ax.plot(times, at["temperature"], color=BLUE, linewidth=0.9, label="model")
    seen = {
        time: np.interp(depth, cast["depth"], cast["temperature"], np.nan, np.nan)
        for time, cast in observed.groupby("time")
    }
    size = 3 if len(seen) < 5 * MOST_CASTS else 1
    ax.plot(pd.Series(seen), "o", color=RED, markersize=size, markeredgewidth=0.3, label="observed")
    ax.set(ylabel=f"°C at {depth:g} m")
    date_axis(ax)


def _draw_errors(ax: Axes, scores: pd.DataFrame) -> None:
    place = np.arange(len(scores))
    bars = ax.bar(place - 0.2, scores["rmse"], 0.4, color=BLUE, label="model")
    ax.bar_label(bars, [f"{share:.0%}" for share in scores["coverage"]])
    if "normals" in scores:
        ax.bar(place + 0.2, scores["normals"], 0.4, color=GREY, label="seasonal normals")
    ax.set_xticks(place, [f"{name}\nn = {count:,}" for name, count in scores["count"].items()])
    ax.set(ylabel="Pooled RMSE (°C)", axisbelow=True, ymargin=0.15)
    ax.grid(False, axis="x")


def _detail(days: pd.DatetimeIndex, seen: pd.Series, split: pd.Timestamp | None) -> slice:
    """Around the split, or else the last years."""
    if days[-1] - days[0] <= 1.5 * DETAIL:
        return slice(None)
    later = seen[seen > split] if split else seen[:0]
    end = min(later.min() + DETAIL / 2, days[-1]) if len(later) else days[-1]
    start = max(end - DETAIL, days[0])
    return slice(start, start + DETAIL)


def _shown_depths(depths: pd.Series) -> np.ndarray:
    """Of those that are often observed, near the surface, in the middle and near the bed."""
    counts = depths.round(1).value_counts()
    common = counts.index[counts >= counts.max() / 4].to_numpy()
    wanted = common.max() * np.array(SHOWN_DEPTHS)
    return np.unique(common[np.abs(common - wanted[:, None]).argmin(axis=1)])
