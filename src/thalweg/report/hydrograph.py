"""Draws simulated against observed flow."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

SHOWN_STEPS = 400
# For ticks of years down to seconds: their own, the corner's, and a round one's. Matplotlib's put
# the last tick's month in the corner, below the days of the month before.
DATE_FORMATS = (
    ["%Y", "%b", "%d\n%b", "%H:%M", "%H:%M", "%S"],
    ["", "%Y", "%Y", "%Y", "%d %b %Y", "%d %b %Y %H:%M"],
    ["", "%Y", "%d\n%b", "%d\n%b", "%H:%M", "%H:%M"],
)


def around_peak(flow: pd.Series, steps: int = SHOWN_STEPS) -> slice:
    """The rows around the highest flow: few enough for single storms to show."""
    start = max(min(int(flow.fillna(0).argmax()) - steps // 3, len(flow) - steps), 0)
    return slice(start, start + steps)


def draw_hydrograph(ax: Axes, shown: pd.DataFrame, colour: str, name: str) -> None:
    """`shown` has `flow`, `lower`, `upper` and `observed` by time."""
    band = {"color": colour, "alpha": 0.25, "linewidth": 0, "label": "95% interval"}
    ax.fill_between(shown.index, shown["lower"], shown["upper"], **band)  # type: ignore[arg-type]
    ax.plot(shown.index, shown["flow"], color=colour, linewidth=1, label=name)
    ax.plot(shown.index, shown["observed"], "k.", markersize=1.5, label="observed")
    date_axis(ax)


def date_axis(ax: Axes) -> None:
    locator = AutoDateLocator()
    ax.xaxis.set_major_locator(locator)
    ax.xaxis.set_major_formatter(ConciseDateFormatter(locator, None, *DATE_FORMATS))
    ax.margins(x=0)
