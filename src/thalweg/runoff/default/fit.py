"""Finds the river equation: fits each structure to the simulation's error."""

import numpy as np
import pandas as pd

from thalweg.runoff.default.calibration import Calibration
from thalweg.runoff.default.equation import Equation, usual_stores
from thalweg.runoff.default.parameters import (
    DELAYS,
    DEMAND,
    EARLIER,
    KERNELS,
    PATHS,
    RIVER,
    SNOW,
    SOIL,
)
from thalweg.runoff.record import coarsened

STARTS = 4  # without a soil, where the kernels are all there is to find
FITTED_STEPS = 400_000  # a longer record is fitted at a longer step
TWO_KERNELS = [
    "direct_gain",
    "slow_gain",
    *KERNELS,
    "base_flow",
    "recession_rate",
    *DELAYS,
    EARLIER,
]
CURVATURE = "polynomial_curvature"
LAND = [*SOIL, "initial_wetness", *PATHS["fast"], *PATHS["slow"]]
# What the basins' networks of format 1 are told of a basin.
BUCKET = [*SNOW, *DEMAND, *LAND, *KERNELS, "base_flow", "recession_rate", CURVATURE]


def candidates(record: pd.DataFrame) -> list[Equation]:
    """The simplest first. With rain alone, a catchment may also be two kernels and no soil."""
    problem = Calibration(record, river_parameters(record))
    river = equation_of(problem, problem.solve(problem.expected()))
    if "pet" in record or "temperature" in record:
        return [river]
    linear = Calibration(record, TWO_KERNELS)
    fits = (linear.solve(linear.explore(guess)) for guess in linear.first_guesses()[:STARTS])
    best = min(fits, key=lambda p: np.square(linear.errors(p)).sum())
    curved = Calibration(record, [*TWO_KERNELS, CURVATURE])
    bent = curved.solve(best | {CURVATURE: curved.ranges[CURVATURE].usual})
    return [equation_of(linear, best), equation_of(curved, bent), river]


def refit(chosen: Equation, record: pd.DataFrame) -> Equation:
    start = chosen.parameters | ({} if "capacity" in chosen.parameters else {EARLIER: 1.0})
    problem = Calibration(coarsened(record, FITTED_STEPS), list(start))
    step = {"step_seconds": (record.index[1] - record.index[0]).total_seconds()}
    return equation_of(problem, problem.solve(start)).model_copy(update=step)


def fit_bucket(record: pd.DataFrame) -> Equation:
    """The `BUCKET` parameters from rain and temperature, in one search that chooses nothing."""
    problem = Calibration(record, BUCKET)
    return equation_of(problem, problem.solve(problem.first_guesses()[0]))


def river_parameters(record: pd.DataFrame) -> list[str]:
    # Where evaporation is not given, a long enough record shows its seasons.
    seasonal = "pet" not in record and record.index[-1] - record.index[0] > pd.Timedelta(days=200)
    # A high shape can stand in for a delay, where snow leaves no lane for one.
    front = [*SNOW, "patchy_snow"] if "temperature" in record else [DELAYS[0]]
    routing = ["fast_lag", "fast_shape", "base_flow", "recession_rate", CURVATURE]
    return [*front, *(DEMAND if seasonal else DEMAND[:1]), *LAND, *RIVER, *routing]


def equation_of(problem: Calibration, p: dict[str, float]) -> Equation:
    return Equation(
        law="polynomial" if CURVATURE in p else "linear",
        parameters={name: value for name, value in p.items() if name != EARLIER},
        mean_flow=problem.mean_flow,
        step_seconds=(problem.times[1] - problem.times[0]).total_seconds(),
        usual=usual_stores(problem.run(p), p, problem.times),
    )
