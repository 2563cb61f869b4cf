"""A whole runoff model, by any method: an equation with a model of its errors. How it is
fitted and how it is saved."""

from datetime import datetime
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
from thalweg.core.model import SPREAD, State
from thalweg.core.settings import Settings
from thalweg.files.options import Reading
from thalweg.runoff.datum import above, datum_of
from thalweg.runoff.equation import BaseEquation, Wetness
from thalweg.runoff.inputs import Inputs, WithInputs
from thalweg.runoff.record import WEATHER, coarsened, flow_to_fit, validation_start, weather_of
from thalweg.runoff.response import in_order, response
from thalweg.runoff.upstream import Upstream
from thalweg.runoff.weighing import fit_together
from thalweg.uq.flow import score_flow
from thalweg.uq.flow_classes import fit_errors, settled
from thalweg.uq.flow_forecast import FlowForecaster
from thalweg.uq.prediction import MEMBERS, simulate, stretches
from thalweg.uq.residuals import Errors, start_error
from thalweg.uq.scores import mse, nse
from thalweg.uq.updating import Updating

STUDY = "runoff"
MIN_FLOWS = 200
WORST_NSE = -0.02  # on the training data: that of the mean, but for the weights of the fit
SEARCHED_STEPS = 50_000  # a longer record is searched at a longer step, and refitted at its own
UPDATED_STEPS = 200_000  # the last so many teach the updating
MIN_NSE_GAIN = 1e-4  # on validation data, for a more complex candidate to be chosen
SCORES = ("nse", "kge", "nse_log", "volume_bias", "peak_bias", "coverage")
STORES = ("snow", "soil")

Scores = dict[str, float | None]


class Fitted(Settings):
    """The equation and its errors are those of the flow above `datum`. The `validation` scores
    are those of the last third, before the equation was fitted to it too. Format 1 has no
    `updating`."""

    method: str
    equation: SerializeAsAny[BaseEquation]
    errors: Errors
    updating: Updating | None = None
    datum: float = 0
    validation: Scores = {}
    climate: dict[str, Climate] = {}

    @model_validator(mode="before")
    @classmethod
    def _of_its_method(cls, saved: Any, info: ValidationInfo) -> Any:
        if (info.context or {}).get("format") == 1:
            saved["equation"]["step_seconds"] = saved.pop("step_seconds")
        if "validation_nse" in saved:
            saved["validation"] = {"nse": saved.pop("validation_nse")}
        if isinstance(whole := saved["equation"], dict):
            kind = registry.entry(STUDY, saved["method"]).load().Equation
            local = kind.model_validate(whole.get("local", whole), context=info.context)
            is_wrapped = "local" in whole
            saved["equation"] = WithInputs(**whole | {"local": local}) if is_wrapped else local
        return saved

    def start(self, when: pd.Timestamp, members: int) -> State:
        return self.equation.start(when, members)

    def advance(self, state: State, weather: xr.Dataset) -> tuple[State, xr.Dataset]:
        return self.equation.advance(state, weather)

    def with_errors(self, run: xr.Dataset, samples: int, seed: int) -> xr.Dataset:
        return self.errors.around(run["flow"], samples, seed) + self.datum

    def predict(
        self,
        record: pd.DataFrame,
        samples: int = 0,
        seed: int = 0,
        start: Wetness | None = None,
        parts: bool = False,
    ) -> xr.Dataset:
        """A known `start` has no spread. `parts` adds those of the flow, and the stores."""
        first = self.equation.starting(start).first_state(record.index[0], MEMBERS)
        run = simulate(self, weather_of(record), first)
        flows = self.with_errors(run, samples, seed)
        if not parts:
            return flows
        stores = {n: run[n].isel(member=0, missing_dims="ignore") for n in STORES if n in run}
        shares = {name: ("time", part.values) for name, part in self._parts(record, start).items()}
        return flows.assign(shares | stores)

    @property
    def forecaster(self) -> FlowForecaster:
        """Of the flow above the datum."""
        step = self.equation.step
        return FlowForecaster(
            self, step, self.errors, self.updating or Updating.usual(self.errors, step)
        )

    def response(self) -> pd.Series:
        """The flow that a storm adds, by days since it fell."""
        return response(self.equation, self.climate).sum(axis="columns", skipna=False)

    def score(self, flows: xr.Dataset, observed: np.ndarray, rows: slice) -> Scores:
        """Above the datum, where biases mean something. Nothing if the flow never changes."""
        if pd.Series(later := observed[rows] - self.datum).nunique() < 2:
            return {}
        predicted = {str(name): each.values[rows] - self.datum for name, each in flows.items()}
        with np.errstate(all="ignore"):
            found = score_flow(predicted, later, flows.indexes["time"][rows])
        return {name: found[name] if np.isfinite(found[name]) else None for name in SCORES}

    def _parts(self, record: pd.DataFrame, start: Wetness | None) -> pd.DataFrame:
        """The first is the base or dry-weather flow, and so holds the datum."""
        parts = pd.concat(
            pd.DataFrame(self.equation.starting(None if rows.start else start).shares(record[rows]))
            for rows in stretches(weather_of(record))
        )
        parts.iloc[:, 0] += self.datum
        return in_order(parts, response(self.equation, self.climate), self.equation)


class Contents(Settings):
    """What is saved, with the scores in the fitted period and after it. `split` is the local time
    at which the held-out flows begin, or without any the last third."""

    columns: Reading
    fitted: Fitted
    training: Scores = {}
    held_out: Scores = {}
    split: datetime | None = None

    def save(self, path: Path) -> None:
        with staged(path) as draft:
            draft.write_text(stored.encode(STUDY, self))


def load(path: Path) -> Contents:
    return stored.load(path, STUDY, Contents)


def fit(record: pd.DataFrame, method: str, options: dict[str, Any]) -> Fitted:
    """Fit candidates to the first two thirds, choose on the last, and refit to everything. The
    method's module has `Options`, `Equation`, `candidates` and `refit`."""
    _check_length(record)
    is_default, given = method == registry.DEFAULT, flow_to_fit(record)
    datum = datum_of(given) if is_default or np.nanmin(given) < 0 else 0
    record = _to_fit(record, datum)
    entry, flow = registry.entry(STUDY, method), flow_to_fit(record)
    module = entry.load()
    if unknown := options.keys() - module.Options.model_fields.keys():
        raise InputError(f"{method} has no option --{min(unknown)}; the default model has")
    settings = module.Options(**entry.options | options)
    split = validation_start(record)
    early, late = record.iloc[:split], slice(split, None)
    _check_informative(early)

    inputs = Inputs(upstream=Upstream.fit(early) if "upstream" in record else None)
    searched = coarsened(inputs.local(early), SEARCHED_STEPS)
    step = {"step_seconds": (record.index[1] - record.index[0]).total_seconds()}
    candidates = [each.model_copy(update=step) for each in module.candidates(searched, settings)]
    flows = [inputs.around(each).simulate(record)[late] for each in candidates]
    losses = np.array([mse(each, flow[late]) for each in flows])
    best = np.argmax(losses <= losses.min() + MIN_NSE_GAIN * np.nanvar(flow))

    def refit(equation: BaseEquation, rows: pd.DataFrame) -> BaseEquation:
        return module.refit(equation, rows, settings)

    chosen = candidates[best]
    if len(searched) < len(early):
        chosen = refit(chosen, inputs.local(early))
    chosen, equation = fit_together((chosen, inputs), record, split, refit, weigh=is_default)
    unseen = chosen.run(record)
    held_out = unseen["flow"].values[0, late]

    members = equation.run(record, MEMBERS)["flow"].values
    simulated = np.where(np.isfinite(members[0]), members[0], np.nanmean(flow))
    kept = settled(flow, simulated, start_error(members))
    errors = fit_errors(simulated, kept, held_out)
    if is_default and not options.get("diurnal"):  # a meter may have jumped
        _check_skill(simulated, kept)
    fitted = Fitted(
        method=method,
        equation=equation,
        errors=errors,
        updating=Updating.fit(
            simulated[-UPDATED_STEPS:], kept[-UPDATED_STEPS:], errors, equation.step
        ),
        datum=datum,
        climate={name: Climate.of(record[name]) for name in WEATHER if name in record},
    )
    scores = fitted.score(fitted.with_errors(unseen, 0, 0), flow + datum, late)
    return fitted.model_copy(update={"validation": scores})


def _to_fit(record: pd.DataFrame, datum: float) -> pd.DataFrame:
    """The flow above the datum, where the upstream flow is known if there is one."""
    record = above(record, datum)
    if "upstream" + SPREAD in record:
        record["flow"] = record["flow"].mask(record["upstream" + SPREAD] > 0)
    _check_length(record)
    return record


def _check_skill(simulated: np.ndarray, flow: np.ndarray) -> None:
    if (score := float(nse(simulated, flow))) < WORST_NSE:
        cause = "the rain may be another place's, or its times may be shifted"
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
