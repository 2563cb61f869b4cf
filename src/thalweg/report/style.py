"""One look for all figures. A model keeps its colour throughout."""

import matplotlib.style
import numpy as np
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
