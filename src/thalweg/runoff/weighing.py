"""Fits the weights of rain gauges and the upstream gauge together with any equation."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import scipy

from thalweg.core.model import rain_gauges
from thalweg.runoff.equation import BaseEquation
from thalweg.runoff.inputs import Inputs
from thalweg.runoff.record import flow_to_fit
from thalweg.runoff.upstream import Upstream

SHRINKAGES = 3, 0.3, 0.01  # towards equal weights, relative to what the flows tell of one weight
NUDGE = 0.3  # of the way to one gauge alone, over which the equation is taken as linear
BLOCKS = 20  # of the validation period, whose errors count as independent
UPSTREAM_ROUNDS = 2

Refit = Callable[[BaseEquation, pd.DataFrame], BaseEquation]
Pair = tuple[BaseEquation, Inputs]


def fit_together(
    pair: Pair, record: pd.DataFrame, split: int, refit: Refit, weigh: bool
) -> tuple[BaseEquation, BaseEquation]:
    """From an equation of the rows before `split`: the best on those rows, and on all. Weights
    leave equality only as far as the later rows support it."""
    early, flow = record.iloc[:split], flow_to_fit(record)

    def improved(pair: Pair, rows: pd.DataFrame, shrinkage: float | None) -> Pair:
        local, inputs = pair
        if shrinkage:
            inputs = inputs.model_copy(update={"weights": _weights(pair, rows, shrinkage)})
        if inputs.upstream:
            upstream = Upstream.fit(rows, local.shares(inputs.weighted(rows)).values())
            inputs = inputs.model_copy(update={"upstream": upstream})
        return refit(local, inputs.local(rows)), inputs

    def losses(pair: Pair) -> np.ndarray:
        squares = np.square(pair[1].around(pair[0]).simulate(record) - flow)[split:]
        blocks = np.array_split(squares[~np.isnan(flow[split:])], BLOCKS)
        return np.array([block.sum() for block in blocks])

    def settled(pair: Pair) -> Pair:
        for _ in range(UPSTREAM_ROUNDS if pair[1].upstream else 0):
            pair = improved(pair, early, None)
        return pair

    pair, chosen = settled(pair), None
    if weigh and rain_gauges(record):
        tried, least = pair, losses(pair)
        for shrinkage in SHRINKAGES:
            tried = settled(improved(tried, early, shrinkage))
            gains = least - (found := losses(tried))
            if gains.mean() > gains.std() / BLOCKS**0.5:
                pair, chosen, least = tried, shrinkage, found
    local, inputs = improved(pair, record, chosen)
    return pair[1].around(pair[0]), inputs.around(local)


def _weights(pair: Pair, record: pd.DataFrame, shrinkage: float) -> list[float]:
    """Least squares on the simplex, for the equation made linear in the weights. Its level and
    its gain are left free, as the refit will set them."""
    equation, inputs = pair
    gauges, local = rain_gauges(record), inputs.local(record)
    flow, weather = flow_to_fit(local), local.drop(columns=gauges)
    seen, equal = ~np.isnan(flow), np.full(len(gauges), 1 / len(gauges))

    def simulated(rain: pd.Series) -> np.ndarray:
        return equation.simulate(weather.assign(rain=rain))[seen]

    rain = local["rain"]
    now = simulated(rain)
    slopes = [(simulated(rain + NUDGE * (record[name] - rain)) - now) / NUDGE for name in gauges]
    free = np.c_[np.ones(len(now)), simulated((1 + NUDGE) * rain) - now]
    both = np.column_stack([*slopes, flow[seen] - now])
    both -= free @ np.linalg.lstsq(free, both)[0]
    # The slopes point from the present weights to each gauge, so any weights w add slopes·w.
    size = np.linalg.norm(both[:, :-1]) / len(gauges) ** 0.5
    if not size > 1e-9 * np.linalg.norm(now):
        return equal.tolist()
    prior = shrinkage**0.5 * np.c_[np.eye(len(gauges)), equal]
    system = np.vstack([both / size, prior, np.full(len(gauges) + 1, 1e3)])
    weights = scipy.optimize.nnls(system[:, :-1], system[:, -1])[0]
    return (weights / weights.sum()).tolist()
