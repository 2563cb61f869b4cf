"""A whole runoff model, by any method: an equation with a model of its errors. How it is
fitted and how it is saved."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from pydantic import SerializeAsAny, ValidationInfo, model_validator

from thalweg.core import registry, stored
from thalweg.core.atomic import staged
from thalweg.core.climate import Climate
from thalweg.core.errors import InputError
from thalweg.core.model import State
from thalweg.core.settings import Settings
from thalweg.files.options import Reading
from thalweg.runoff.equation import BaseEquation
from thalweg.runoff.record import WEATHER, coarsened, flow_to_fit, validation_start, weather_of
from thalweg.uq.flow_classes import fit_errors
from thalweg.uq.prediction import MEMBERS, predict
from thalweg.uq.residuals import Errors, start_error
from thalweg.uq.scores import mse, nse

STUDY = "runoff"
MIN_FLOWS = 200
WORST_NSE = -0.02  # on the training data: that of the mean, but for the weights of the fit
SEARCHED_STEPS = 50_000  # a longer record is searched at a longer step, and refitted at its own
MIN_NSE_GAIN = 1e-4  # on validation data, for a more complex candidate to be chosen


class Fitted(Settings):
    """`validation_nse` is that of the equation before it was fitted to the last third too."""

    method: str
    equation: SerializeAsAny[BaseEquation]
    errors: Errors
    validation_nse: float | None
    climate: dict[str, Climate] = {}

    @model_validator(mode="before")
    @classmethod
    def _of_its_method(cls, saved: Any, info: ValidationInfo) -> Any:
        if (info.context or {}).get("format") == 1:
            saved["equation"]["step_seconds"] = saved.pop("step_seconds")
        if isinstance(saved["equation"], dict):
            kind = registry.entry(STUDY, saved["method"]).load().Equation
            saved["equation"] = kind.model_validate(saved["equation"], context=info.context)
        return saved

    def start(self, when: pd.Timestamp, members: int) -> State:
        return self.equation.start(when, members)

    def advance(self, state: State, weather: xr.Dataset) -> tuple[State, xr.Dataset]:
        return self.equation.advance(state, weather)

    def with_errors(self, run: xr.Dataset, samples: int, seed: int) -> xr.Dataset:
        return self.errors.around(run["flow"], samples, seed)

    def predict(self, record: pd.DataFrame, samples: int = 0, seed: int = 0) -> xr.Dataset:
        return predict(self, weather_of(record), samples, seed)


class Contents(Settings):
    """What is saved. `held_out` has the scores after the fitted period, if there are any."""

    columns: Reading
    fitted: Fitted
    held_out: dict[str, float | None] = {}

    def save(self, path: Path) -> None:
        with staged(path) as draft:
            draft.write_text(stored.encode(STUDY, self))


def load(path: Path) -> Contents:
    return stored.load(path, STUDY, Contents)


def fit(record: pd.DataFrame, method: str, options: dict[str, Any]) -> Fitted:
    """Fit candidates to the first two thirds, choose on the last, and refit to everything. The
    method's module has `Options`, `Equation`, `candidates` and `refit`."""
    _check_length(record)
    entry, flow = registry.entry(STUDY, method), flow_to_fit(record)
    module = entry.load()
    if unknown := options.keys() - module.Options.model_fields.keys():
        raise InputError(f"{method} has no option --{min(unknown)}; the default model has")
    settings = module.Options(**entry.options | options)
    split = validation_start(record)
    early, late = record.iloc[:split], slice(split, None)
    _check_informative(early)

    searched = coarsened(early, SEARCHED_STEPS)
    step = {"step_seconds": (record.index[1] - record.index[0]).total_seconds()}
    candidates = [each.model_copy(update=step) for each in module.candidates(searched, settings)]
    flows = [each.simulate(record)[late] for each in candidates]
    losses = np.array([mse(each, flow[late]) for each in flows])
    best = np.argmax(losses <= losses.min() + MIN_NSE_GAIN * np.nanvar(flow))
    chosen, held_out = candidates[best], flows[best]
    if len(searched) < len(early):
        chosen = module.refit(chosen, early, settings)
        held_out = chosen.simulate(record)[late]

    equation = module.refit(chosen, record, settings)
    members = equation.run(record, MEMBERS)["flow"].values
    simulated = np.where(np.isfinite(members[0]), members[0], np.nanmean(flow))
    errors = fit_errors(simulated, _settled(flow, simulated, start_error(members)), held_out)
    if method == registry.DEFAULT and not options.get("diurnal"):  # a meter may have jumped
        _check_skill(simulated, flow)
    with np.errstate(divide="ignore", invalid="ignore"):
        score = float(nse(held_out, flow[late]))
    return Fitted(
        method=method,
        equation=equation,
        errors=errors,
        validation_nse=score if np.isfinite(score) else None,
        climate={name: Climate.of(record[name]) for name in WEATHER if name in record},
    )


def _settled(flow: np.ndarray, simulated: np.ndarray, unknown_start: np.ndarray) -> np.ndarray:
    """Without the flows, at most half, whose error is mostly that of the unknown start. Intervals
    allow for that separately."""
    seen = ~np.isnan(flow)
    limit = max(np.median(np.abs(flow - simulated)[seen]), np.median(unknown_start[seen]))
    return np.where(unknown_start <= limit, flow, np.nan)


def _check_skill(simulated: np.ndarray, flow: np.ndarray) -> None:
    if (score := float(nse(simulated, flow))) < WORST_NSE:
        low, spread = np.nanmin(flow), np.nanstd(flow)
        cause = "the rain may be another place's, or its times may be shifted"
        if low > 3 * spread:
            cause = f"it never falls below {low:.4g}; for a stage, give the dry level with --datum"
        raise InputError(
            f"the equation does worse than the mean flow (NSE {score:.3g}) and is not kept: {cause}"
        )


def _check_length(record: pd.DataFrame) -> None:
    count = np.count_nonzero(~np.isnan(flow_to_fit(record))) if len(record) > 1 else 0
    if count < MIN_FLOWS:
        raise InputError(
            f"the record is too short to fit: it has {count} flows after the spin-up, "
            f"and {MIN_FLOWS} are needed"
        )


def _check_informative(early: pd.DataFrame) -> None:
    until = f"up to {early.index[-1]}, the first two thirds of the record"
    if pd.Series(flow_to_fit(early)).nunique() < 2:
        raise InputError(f"the flow never changes {until}")
    if not early["rain"].any():
        raise InputError(f"it never rains {until}")
