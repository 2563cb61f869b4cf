"""The default: stores, two kernels and a recession law, fitted on the simulation's error."""

from collections.abc import Iterable
from typing import Literal, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from thalweg.core.errors import InputError
from thalweg.core.progress import progress
from thalweg.core.settings import Settings
from thalweg.runoff.calibration import Calibration
from thalweg.runoff.diurnal import dry_weather_flow
from thalweg.runoff.equation import BaseEquation
from thalweg.runoff.kernels import Kernel
from thalweg.runoff.recession import LAWS
from thalweg.runoff.simulator import (
    DELAYS,
    DEMAND,
    EARLIER,
    KERNELS,
    PATHS,
    SNOW,
    SOIL,
    Parameters,
    Simulator,
    kernel_of,
)

STARTS = 4  # without a soil, where a fit is cheap and the kernels are all there is to find


class Options(Settings):
    diurnal: bool = False


class Equation(BaseEquation):
    """`parameters` are those of `ranges`. `mean_inflow` is each kernel's mean term in training,
    which stands in for the time before a record. `pattern` is by weekday and time of day."""

    law: Literal["linear", "polynomial", "power", "exponential"]
    parameters: dict[str, float]
    mean_flow: float = Field(gt=0)
    mean_inflow: dict[str, float]
    pattern: list[list[float]] | None = None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        """A file may have been edited by hand. A stage has all of its parameters or none."""
        needed = {"direct_gain", "slow_gain", "recession_rate", *KERNELS}
        for stage in (SNOW, (*SOIL, DEMAND[0], "fast_gain", "drainage_gain"), DEMAND[1:]):
            needed |= set(stage) if self.parameters.keys() & stage else set()
        needed |= set() if self.law == "linear" else {f"{self.law}_curvature"}
        if odd := (self.parameters.keys() - {"base_flow", *DELAYS}) ^ needed:
            raise ValueError(f"missing or unknown parameters: {', '.join(sorted(odd))}")
        return self

    def simulate(self, record: pd.DataFrame) -> np.ndarray:
        flow = self._flow(Simulator(record), self.parameters)
        return flow + dry_weather_flow(self.pattern, record) if self.pattern else flow

    def start_uncertainty(self, record: pd.DataFrame) -> np.ndarray:
        """A quarter of the gap between a parched and a soaked start."""
        simulator, p = Simulator(record), self.parameters
        dry, wet = (
            self._flow(simulator, p | {"initial_wetness": x} if "capacity" in p else p, 3 * x)
            for x in (0.0, 1.0)
        )
        return np.abs(wet - dry) / 4

    def kernels(self) -> list[Kernel]:
        return sorted((kernel_of(self.parameters, path) for path in PATHS), key=lambda k: k.lag)

    def shares(self, record: pd.DataFrame) -> dict[str, np.ndarray]:
        """Each term of the inflow through the linear law, scaled to add up to the flow."""
        simulator, p = Simulator(record), self.parameters
        inflows = {"base flow": np.full(len(record), p.get("base_flow", 0.0))}
        for path in reversed(PATHS):
            inflows[f"{path} kernel"] = simulator.inflow(p, path, self.mean_inflow[path])
        parts = {name: simulator.route(u, p, "linear", 1) for name, u in inflows.items()}
        scale = self._flow(simulator, p) / np.maximum(sum(parts.values()), np.finfo(float).tiny)
        if self.pattern:
            del parts["base flow"]
        dry = {"dry weather": dry_weather_flow(self.pattern, record)} if self.pattern else {}
        return dry | {name: part * scale for name, part in parts.items()}

    def _flow(self, simulator: Simulator, p: Parameters, earlier: float = 1) -> np.ndarray:
        fast, slow = (simulator.inflow(p, path, earlier * self.mean_inflow[path]) for path in PATHS)
        return simulator.route(fast + slow + p.get("base_flow", 0.0), p, self.law, self.mean_flow)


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


def _structures(record: pd.DataFrame, options: Options) -> list[list[str]]:
    """Lists of parameter names, in the order of the stages that they act on."""
    base = [] if options.diurnal else ["base_flow"]
    routing = ["direct_gain", "slow_gain", *KERNELS, *base, "recession_rate"]
    # Where evaporation is not given, a long enough record shows its seasons.
    seasonal = "pet" not in record and record.index[-1] - record.index[0] > pd.Timedelta(days=200)
    soil = [*(DEMAND if seasonal else DEMAND[:1]), *SOIL, "fast_gain", "drainage_gain"]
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
            "mean_inflow": {path: problem.simulator.mean_inflow(p, path) for path in PATHS},
            "pattern": pattern,
        }
    )
