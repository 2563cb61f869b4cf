"""The equation of a river without a gauge: the prior's mean, moved by what like rivers have shown.

A *departure* is a parameter's distance from that mean, as a share of its range and as it would be
north of the equator. That of `mean_flow` is the logarithm of its ratio to Budyko's curve.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from thalweg.core.durations import DAY
from thalweg.runoff.default import prior
from thalweg.runoff.default.calibration import Calibration
from thalweg.runoff.default.equation import Equation
from thalweg.runoff.default.fit import equation_of, river_parameters
from thalweg.runoff.default.parameters import DEMAND, ranges
from thalweg.runoff.default.simulator import Forcing
from thalweg.runoff.record import step_of

LEAST_RUNOFF = 0.02  # share of the rain


def usual_river(record: pd.DataFrame, departures: Mapping[str, float]) -> Equation:
    mean_flow = _budyko(record) * np.exp(departures.get("mean_flow", 0))
    problem = Calibration(record.assign(flow=mean_flow), river_parameters(record))
    moves = np.array([departures.get(name, 0) for name in problem.spans])
    positions = problem.prior.mean + prior.signs(problem.spans, record) * moves
    return equation_of(problem, problem.decode(positions.clip(0, 1)))


def departures_of(equation: Equation, record: pd.DataFrame, took_pet: bool) -> dict[str, float]:
    """Of an equation that was fitted to a flow in mm/day. `record` has rain and temperature."""
    p, every = (
        equation.parameters,
        ranges(mean_flow=equation.mean_flow, mean_rain=record["rain"].mean()),
    )
    spans = {name: every[name] for name in p if not (took_pet and name in DEMAND)}
    positions = [span.to_unit(p[name]) for name, span in spans.items()]
    moves = prior.signs(spans, record) * (positions - prior.learnt(spans, record).mean)
    ratio = np.log(equation.mean_flow / _budyko(record))
    return dict(zip(spans, moves, strict=True)) | {"mean_flow": ratio}


def _budyko(record: pd.DataFrame) -> float:
    forcing = Forcing.of(record, step_of(record) / DAY)
    rain, demand = forcing.rain.mean(), forcing.demand.mean()
    return rain * max(1 - demand / np.hypot(rain, demand), LEAST_RUNOFF)
