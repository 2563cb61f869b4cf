"""Tunes the inverse models on the basins that they are fitted to. Every search has the same
trials, validating basins and criterion."""

import numpy as np
import optuna
import xarray as xr

from thalweg.basins.paper import attributes, training, ubl
from thalweg.basins.paper.searches import RANGES, searches_before, searches_of
from thalweg.basins.settings import Inverse, Tuned, Tuning
from thalweg.core import registry
from thalweg.core.progress import progress
from thalweg.uq.scores import mse

EVERY = 4  # one basin in so many validates
DRAWS = 20  # behind a validating estimate


def tune(basins: xr.Dataset, model: str, tuning: Tuning, settings: Inverse) -> Tuned:
    found: dict[str, dict[str, float]] = {}
    for name in searches_of(model):
        start = Tuned.of([found[earlier] for earlier in searches_before(name)])
        found[name] = search(basins, name, start, tuning, settings)
    return Tuned.of(list(found.values()))


def search(
    basins: xr.Dataset, model: str, start: Tuned, tuning: Tuning, settings: Inverse
) -> dict[str, float]:
    """The values in its ranges under which `model` best estimates basins that it did not train
    on. The first trial is `start`."""
    validates = np.arange(basins.sizes["basin"]) % EVERY == EVERY - 1
    rest, validation = basins.isel(basin=~validates), basins.isel(basin=validates)
    brief, ranges = settings.model_copy(update={"steps": tuning.steps}), RANGES[model]
    # Trained in full, since any further steps would help a model that was cut short.
    after = registry.entry("basins", model).options.get("after")
    earlier = training.fit(rest, after, start, 0, settings) if after else None

    def error(trial: optuna.Trial) -> float:
        values = {name: trial.suggest_float(name, *span, log=True) for name, span in ranges.items()}
        tried = start.model_copy(update=values)
        weights = (
            ubl.fit(rest, earlier, model, tried, 0, settings)
            if earlier
            else training.fit(rest, model, tried, 0, brief)
        )
        estimates = attributes.sample(validation, weights, model, DRAWS, brief)["value"].values
        scale = weights["attribute_scale.deviation"]
        found = mse(estimates / scale, validation["attributes"].values / scale)
        return float(np.nan_to_num(found, nan=np.inf))

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(n_startup_trials=4, seed=settings.seed)
    study = optuna.create_study(sampler=sampler)
    study.enqueue_trial(start.model_dump(include=set(ranges)))
    for _ in progress(range(tuning.trials), f"Tuning {model}"):
        study.optimize(error, 1)
    return study.best_params
