"""Fitting by any method, and what results: an equation with a model of its errors."""

from importlib import import_module
from types import ModuleType
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import SerializeAsAny, ValidationInfo, field_validator

from thalweg.core.errors import InputError
from thalweg.core.settings import Settings
from thalweg.runoff.equation import BaseEquation
from thalweg.runoff.record import coarsened, step_of, validation_start, wound_up_flow
from thalweg.uq.residuals import Errors
from thalweg.uq.scores import mse, nse

Method = Literal["thalweg", "modpods"]

MIN_FLOWS = 200
SEARCHED_STEPS = 50_000  # a longer record is searched at a longer step, and refitted at its own
MIN_NSE_GAIN = 1e-4  # on validation data, for a more complex candidate to be chosen


def method_module(method: Method) -> ModuleType:
    """By name, so that one method's code is no part of another's recipe."""
    return import_module(f"thalweg.runoff.methods.{method}")


class Fitted(Settings):
    """`validation_nse` is that of the equation before it was fitted to the last third too."""

    method: Method
    equation: SerializeAsAny[BaseEquation]
    errors: Errors
    step_seconds: float
    validation_nse: float | None

    @field_validator("equation", mode="before")
    @classmethod
    def _of_its_method(cls, value: Any, info: ValidationInfo) -> Any:
        if "method" not in info.data:
            return value
        return method_module(info.data["method"]).Equation.model_validate(value)

    def predict(
        self, record: pd.DataFrame, samples: int = 0, seed: int = 0
    ) -> dict[str, np.ndarray]:
        """`flow`, `lower` and `upper` by time, and `samples` (sample, time) if asked for."""
        flow, extra = self.equation.simulate(record), self.equation.start_uncertainty(record)
        lower, upper = self.errors.interval(flow, extra)
        prediction = {"flow": flow, "lower": lower, "upper": upper}
        if samples:
            rng = np.random.default_rng(seed)
            prediction["samples"] = self.errors.sample(flow, extra, samples, rng)
        return prediction


def fit(record: pd.DataFrame, method: Method, options: dict[str, Any]) -> Fitted:
    """Fit candidates to the first two thirds, choose on the last, and refit to everything."""
    _check_length(record)
    module, flow = method_module(method), wound_up_flow(record)
    settings = module.Options(**options)
    split = validation_start(record)
    early, late = record.iloc[:split], slice(split, None)
    _check_informative(early)

    searched = coarsened(early, SEARCHED_STEPS)
    candidates = module.candidates(searched, settings)
    losses = np.array([mse(each.simulate(record)[late], flow[late]) for each in candidates])
    chosen = candidates[np.argmax(losses <= losses.min() + MIN_NSE_GAIN * np.nanvar(flow))]
    if len(searched) < len(early):
        chosen = module.refit(chosen, early, settings)
    held_out = chosen.simulate(record)[late]

    equation = module.refit(chosen, record, settings)
    simulated = equation.simulate(record)
    simulated = np.where(np.isfinite(simulated), simulated, np.nanmean(flow))
    errors = Errors.fit(simulated, _settled(flow, simulated, equation.start_uncertainty(record)))
    with np.errstate(divide="ignore", invalid="ignore"):
        score = float(nse(held_out, flow[late]))
    return Fitted(
        method=method,
        equation=equation,
        errors=errors.widened(simulated[late], held_out, flow[late]),
        step_seconds=step_of(record).total_seconds(),
        validation_nse=score if np.isfinite(score) else None,
    )


def _settled(flow: np.ndarray, simulated: np.ndarray, start_error: np.ndarray) -> np.ndarray:
    """Without the flows, at most half, whose error is mostly that of the unknown start. Intervals
    allow for that separately."""
    seen = ~np.isnan(flow)
    limit = max(np.median(np.abs(flow - simulated)[seen]), np.median(start_error[seen]))
    return np.where(start_error <= limit, flow, np.nan)


def _check_length(record: pd.DataFrame) -> None:
    count = np.count_nonzero(~np.isnan(wound_up_flow(record))) if len(record) > 1 else 0
    if count < MIN_FLOWS:
        raise InputError(
            f"the record is too short to fit: it has {count} flows after the wind-up, "
            f"and {MIN_FLOWS} are needed"
        )


def _check_informative(early: pd.DataFrame) -> None:
    until = f"up to {early.index[-1]}, the first two thirds of the record"
    if not np.nanstd(wound_up_flow(early)) > 0:
        raise InputError(f"the flow never changes {until}")
    if not early["rain"].any():
        raise InputError(f"it never rains {until}")
