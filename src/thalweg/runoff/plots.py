"""Plots of one fitted equation."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from thalweg.core.registry import BLUE, GREEN, GREY, ORANGE, PINK
from thalweg.physics.kernels import Kernel
from thalweg.report.hydrograph import around_peak, date_axis, draw_hydrograph
from thalweg.report.style import COLOURS, panels, styled
from thalweg.runoff.model import Fitted
from thalweg.runoff.record import clock

PARTS = [GREY, GREEN, ORANGE, PINK, BLUE]


@styled
def overview(fitted: Fitted, record: pd.DataFrame, unit: str) -> Figure:
    """The largest flood with its interval, each kernel's share of it, and the kernels."""
    figure, axes = panels(3, 1, size=(8, 2.6))
    hydrograph, shares, kernels = axes.flat
    rows, times = around_peak(record["flow"]), clock(record)
    flows = fitted.predict(record).to_dataframe().assign(observed=record["flow"]).set_axis(times)
    draw_hydrograph(hydrograph, flows.iloc[rows], COLOURS[fitted.method], fitted.method)

    parts = pd.DataFrame(fitted.equation.shares(record), times).iloc[rows]
    shares.stackplot(parts.index, parts.T, labels=parts.columns, colors=PARTS)
    date_axis(shares)
    for i, kernel in enumerate(reversed(fitted.equation.kernels()), 1):
        name = f"mean lag {kernel.lag:.3g} days"
        draw_kernel(kernels, kernel, color=PARTS[i % len(PARTS)], label=name)
    hydrograph.set_ylabel(unit)
    shares.set_ylabel(unit)
    for ax in axes.flat:
        ax.legend()
    return figure


def draw_kernel(ax: Axes, kernel: Kernel, **style: object) -> None:
    """On a logarithmic time axis, where kernels of hours and of months both show."""
    from scipy.stats import gamma

    days = np.geomspace(kernel.lag / 30, kernel.lag * 10, 300)
    density = gamma.pdf(days, kernel.shape, loc=kernel.delay, scale=1 / kernel.rate)
    ax.semilogx(days, density * days * np.log(10), **style)  # type: ignore[arg-type]
    ax.xaxis.set_major_formatter("{x:g}")
    ax.yaxis.set_major_formatter("{x:g}")
    ax.set(xlabel="Time since the rain (days)", ylabel="Share per tenfold time")
