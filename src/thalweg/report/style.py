"""One look for all figures. A model keeps its colour throughout."""

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from thalweg.core.registry import GREY, MODELS, RED, YELLOW

COLOURS = {model.name: model.colour for model in MODELS} | {
    "glm": GREY,
    "climatology": GREY,
    "persistence": RED,
    "no_updating": YELLOW,
    "observed": RED,
    "none": YELLOW,
}

STYLE = {
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": "medium",
    "font.size": 9,
    "grid.alpha": 0.3,
    "legend.frameon": False,
    "text.parse_math": False,
}

# Decorates functions that draw. It shuts out the user's own matplotlibrc.
styled = matplotlib.style.context(["default", STYLE])


def panels(
    rows: int, columns: int, size: tuple[float, float] = (4.2, 3.2), **sharing: object
) -> tuple[Figure, np.ndarray]:
    """A figure and its (row, column) axes, each `size` inches."""
    figure = Figure((size[0] * columns, size[1] * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **sharing)  # type: ignore[call-overload]


def wrapped_panels(count: int, most_columns: int, size: tuple[float, float]) -> tuple[Figure, list]:
    """A figure with `count` axes, in as many rows as they need."""
    columns = min(count, most_columns)
    figure, axes = panels(-(-count // columns), columns, size)
    for unused in axes.flat[count:]:
        unused.remove()
    return figure, list(axes.flat[:count])


def legend_below(figure: Figure, axes: list[Axes]) -> None:
    """For all the `axes`, in as many columns as fit."""
    named = {k: v for ax in axes for v, k in zip(*ax.get_legend_handles_labels(), strict=True)}
    inches = 0.6 + 0.07 * max(map(len, named))
    columns = max(int(figure.get_figwidth() // inches), 1)
    figure.legend(named.values(), named, loc="outside lower center", ncols=columns)
