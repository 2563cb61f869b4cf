"""Plots of one fitted equation."""

from datetime import datetime

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from thalweg.core.durations import DAY
from thalweg.core.registry import BLACK, GREY, RED, SKY
from thalweg.physics.kernels import Kernel
from thalweg.report.hydrograph import date_axis, draw_hydrograph
from thalweg.report.style import COLOURS, styled
from thalweg.runoff.equation import duration
from thalweg.runoff.inputs import inputs_of
from thalweg.runoff.model import Fitted
from thalweg.runoff.record import clock, step_of
from thalweg.runoff.response import STORM, timing

COLUMNS = 1000  # of a whole record, about one a pixel
EVENTS = 3
EVENT_DAYS = 3, 60
EVENT_STEPS = 40  # at least
MOST_RANKED = 200_000
# Left, bottom, width and height. A layout engine would double the time of drawing.
PANELS = {
    "r": (0.08, 0.9, 0.9, 0.085),
    "w": (0.08, 0.625, 0.9, 0.245),
    **{str(event): (0.08 + 0.318 * event, 0.355, 0.264, 0.205) for event in range(EVENTS)},
    "d": (0.08, 0.05, 0.41, 0.21),
    "s": (0.57, 0.05, 0.41, 0.21),
}


@styled
def overview(
    fitted: Fitted, record: pd.DataFrame, flows: pd.DataFrame, unit: str, split: datetime | None
) -> Figure:
    """The whole hydrograph, its largest events, the flow-duration curve and the response.
    `flows` has the prediction and what was `observed`."""
    figure = Figure((11, 10))
    axes = {name: figure.add_axes(place) for name, place in PANELS.items()}
    rain = inputs_of(fitted.equation).weighted(record)["rain"].to_numpy()
    flows, colour = flows.assign(rain=rain).set_axis(clock(record)), COLOURS[fitted.method]
    added, step = fitted.response(), step_of(record)

    _draw_whole(axes["r"], axes["w"], flows, step, colour, split)
    half = (timing(added) or (0, 0))[1]
    length = max(int(np.clip(6 * half, *EVENT_DAYS) * DAY / step), EVENT_STEPS)
    events = _largest(flows["observed"], min(length, len(flows) // (2 * EVENTS)))
    for number, rows in enumerate(events):
        _draw_event(axes[str(number)], flows.iloc[rows], colour, fitted.method)
    _draw_durations(axes["d"], flows, colour)
    _draw_response(axes["s"], added, colour)
    for name in "w0ds":
        axes[name].set_ylabel(unit)
    axes["0"].legend(loc="center right", fontsize="small")
    return figure


def _draw_whole(
    above: Axes,
    ax: Axes,
    flows: pd.DataFrame,
    step: pd.Timedelta,
    colour: str,
    split: datetime | None,
) -> None:
    """Steps that share a pixel are drawn as their range, so that no peak is lost."""
    merged = -(-len(flows) // COLUMNS)
    groups = flows[["rain", "observed", "flow"]].groupby(np.arange(len(flows)) // merged)
    times, low, high = flows.index[::merged], groups.min(), groups.max()
    above.fill_between(times, groups["rain"].sum(), step="post", color=SKY, linewidth=0.5)
    above.set_ylabel("Rain (mm in\n{:.3g} {})".format(*duration(merged * step / DAY)))
    above.set_ylim(above.get_ylim()[1], 0)
    above.sharex(ax)
    above.tick_params(labelbottom=False)
    for name, label, shade in ("observed", "observed", BLACK), ("flow", "simulated", colour):
        ax.fill_between(times, low[name], high[name], color=shade, alpha=0.6, lw=0.7, label=label)
    if split and times[0] < split <= flows.index[-1]:
        ax.axvline(split, color=RED, linestyle="--", label="held out from here")  # type: ignore[arg-type]
    date_axis(ax)
    above.margins(x=0)
    ax.legend(ncols=3, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)


def _largest(observed: pd.Series, length: int) -> list[slice]:
    """The rows around the highest flows, the highest first."""
    left, events = observed.fillna(-np.inf).to_numpy(copy=True), []
    for _ in range(EVENTS):
        start = max(int(left.argmax()) - length // 3, 0)
        events.append(slice(start, start + length + 1))
        left[max(start - length // 3, 0) : start + length + 1] = -np.inf
    return events


def _draw_event(ax: Axes, shown: pd.DataFrame, colour: str, name: str) -> None:
    draw_hydrograph(ax, shown, colour, name)
    low, high = ax.get_ylim()
    ax.set_ylim(low, high + (high - low) / 4)
    ax.set_title(f"{shown.index[len(shown) // 3]:%Y-%m-%d}: {shown['rain'].sum():.0f} mm of rain")
    rain = ax.twinx()
    rain.fill_between(shown.index, shown["rain"], step="mid", color=SKY, linewidth=0)
    rain.set_ylim(4 * shown["rain"].max() or 1, 0)
    rain.set_axis_off()
    rain.margins(x=0)
    ax.xaxis.get_major_locator().maxticks = dict.fromkeys(range(7), 7)  # type: ignore[attr-defined]
    ax.xaxis.get_major_locator().minticks = 3  # type: ignore[attr-defined]


def _draw_durations(ax: Axes, flows: pd.DataFrame, colour: str) -> None:
    seen = flows[["observed", "flow"]].dropna()
    seen = seen.iloc[:: len(seen) // MOST_RANKED + 1]
    rarest = 1 / max(len(seen), 10)
    shares = 1 / (1 + np.geomspace(1 / rarest, rarest, 200))
    curves = seen.quantile(1 - shares)
    ax.plot(shares, curves["observed"], color=BLACK, label="observed")
    ax.plot(shares, curves["flow"], color=colour, label="simulated")
    ax.set_xscale("logit")
    ticks = [
        x for x in (0.0001, 0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999) if rarest < x < 1 - rarest
    ]
    ax.set_xticks(ticks, [f"{100 * x:g}" for x in ticks])
    low, high = curves.min(axis=None), curves.max(axis=None)
    if low >= 0 and high > 30 * low:
        ax.set(yscale="log", ylim=(max(low, high / 1e4) / 1.3, 1.3 * high))
        ax.yaxis.set_major_formatter("{x:g}")
    ax.minorticks_off()
    ax.set(title="Flow-duration curve", xlabel="Time exceeded (%)")
    ax.legend()


def _draw_response(ax: Axes, added: pd.Series, colour: str) -> None:
    ax.set_title(f"Response to {STORM} mm of rain on the usual state")
    if not (times := timing(added)):
        ax.text(0.5, 0.5, "Rain adds no flow in this equation.", ha="center")
        ax.set_axis_off()
        return
    end = max(3 * max(times), 10 * added.index[1])
    value, unit = duration(end / 2)
    scale, shown = 2 * value / end, added[added.index <= end]
    ax.plot(scale * shown.index, shown, color=colour, label="added flow")
    ax.axvline(scale * times[1], color=GREY, linestyle=":", label="half the volume")
    ax.set_xlabel(f"Time since the rain ({unit})")
    ax.legend()


def draw_kernel(ax: Axes, kernel: Kernel, **style: object) -> None:
    """On a logarithmic time axis, where kernels of hours and of months both show."""
    from scipy.stats import gamma

    days = np.geomspace(kernel.lag / 30, kernel.lag * 10, 300)
    density = gamma.pdf(days, kernel.shape, loc=kernel.delay, scale=1 / kernel.rate)
    ax.semilogx(days, density * days * np.log(10), **style)  # type: ignore[arg-type]
    ax.xaxis.set_major_formatter("{x:g}")
    ax.yaxis.set_major_formatter("{x:g}")
    ax.set(xlabel="Time since the rain (days)", ylabel="Share per tenfold time")
