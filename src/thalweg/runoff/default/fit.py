"""Finds the default equation: fits each structure to the simulation's error."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from thalweg.core.errors import InputError
from thalweg.core.progress import progress
from thalweg.core.settings import Settings
from thalweg.physics.recession import LAWS
from thalweg.runoff.default.calibration import Calibration
from thalweg.runoff.default.equation import Equation, usual_stores
from thalweg.runoff.default.parameters import DELAYS, DEMAND, EARLIER, KERNELS, PATHS, SNOW, SOIL

RIVER = [*SNOW, *DEMAND, *SOIL, "initial_wetness", *PATHS["fast"], *PATHS["slow"], *KERNELS]
RIVER += ["base_flow", "recession_rate", "polynomial_curvature"]
STARTS = 4  # without a soil, where a fit is cheap and the kernels are all there is to find


class Options(Settings):
    diurnal: bool = False


def candidates(record: pd.DataFrame, options: Options) -> list[Equation]:
    """The simplest first: the linear law without and with a soil, then the other laws."""
    if options.diurnal and record.index[-1] - record.index[0] < pd.Timedelta(weeks=2):
        raise InputError("a dry-weather pattern needs a record of at least three weeks")
    problem = Calibration(record, options.diurnal)

    def best(fits: Iterable[dict[str, float]]) -> dict[str, float]:
        return min(fits, key=lambda p: np.square(problem.errors(p, "linear")).sum())

    linear = []
    for names in progress(_structures(record, options), "Fitting stores and kernels"):
        guesses = problem.first_guesses(names)
        if "capacity" in names:
            starts = guesses[:1]
        else:
            starts = [problem.explore(guess, "linear") for guess in guesses[:STARTS]]
        linear.append(best(problem.solve(start, "linear") for start in starts))
    base = best(linear)
    fits = [(p, "linear") for p in linear]
    for law in progress(LAWS[1:], "Fitting recession laws"):
        curvature = f"{law}_curvature"
        fits.append((problem.solve(base | {curvature: problem.ranges[curvature].usual}, law), law))
    return [_equation(problem, p, law, smooth=False) for p, law in fits]


def refit(chosen: Equation, record: pd.DataFrame, options: Options) -> Equation:
    problem = Calibration(record, options.diurnal)
    start = chosen.parameters | ({} if "capacity" in chosen.parameters else {EARLIER: 1.0})
    return _equation(problem, problem.solve(start, chosen.law), chosen.law, smooth=True)


def fit_river(record: pd.DataFrame) -> Equation:
    """The `RIVER` parameters from rain and temperature, in one search that chooses nothing."""
    problem = Calibration(record, diurnal=False)
    found = problem.solve(problem.first_guesses(RIVER)[0], "polynomial")
    return _equation(problem, found, "polynomial", smooth=False)


def _structures(record: pd.DataFrame, options: Options) -> list[list[str]]:
    """Lists of parameter names, in the order of the stages that they act on."""
    base = [] if options.diurnal else ["base_flow"]
    routing = ["direct_gain", "slow_gain", *KERNELS, *base, "recession_rate"]
    # Where evaporation is not given, a long enough record shows its seasons.
    seasonal = "pet" not in record and record.index[-1] - record.index[0] > pd.Timedelta(days=200)
    soil = [*(DEMAND if seasonal else DEMAND[:1]), *SOIL, "initial_wetness"]
    soil += ["fast_gain", "drainage_gain"]
    if "temperature" in record:
        # Without delays, which a high shape can stand in for, to stay within 25 parameters.
        return [[*SNOW, *soil, *routing]]
    with_soil = [*soil, *routing, *DELAYS]
    # A soil's first wetness stands for the weather before the record. Without one, a fit would
    # bend its kernels to match the start.
    return [with_soil] if "pet" in record else [[*routing, *DELAYS, EARLIER], with_soil]


def _equation(problem: Calibration, p: dict[str, float], law: str, smooth: bool) -> Equation:
    pattern = None
    if problem.week:
        estimate = problem.week.pattern if smooth else problem.week.levels
        pattern = estimate(problem.misfit(p, law), problem.rows).reshape(7, -1).tolist()
    return Equation.model_validate(
        {
            "law": law,
            "parameters": {name: value for name, value in p.items() if name != EARLIER},
            "mean_flow": problem.mean_flow,
            "step_seconds": (problem.times[1] - problem.times[0]).total_seconds(),
            "usual": usual_stores(problem.run(p, law), p, problem.times),
            "pattern": pattern,
        }
    )
