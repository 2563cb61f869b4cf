"""Tunes the inverse model's loss weights on the basins that it is fitted to."""

import numpy as np
import optuna
import xarray as xr

from thalweg.basins.paper import attributes, training
from thalweg.basins.settings import Inverse, LossWeights, Tuning
from thalweg.core.progress import progress
from thalweg.uq.scores import mse

RANGES = {"reconstruction": (0.01, 10), "contrastive": (0.01, 10), "inverse": (1, 100)}
TUNED = "kgssl"
EVERY = 4  # one basin in so many validates


def tune(basins: xr.Dataset, tuning: Tuning, settings: Inverse) -> LossWeights:
    """The weights under which KGSSL best estimates basins that it did not train on. The first
    trial has the published weights."""
    validates = np.arange(basins.sizes["basin"]) % EVERY == EVERY - 1
    rest, validation = basins.isel(basin=~validates), basins.isel(basin=validates)
    brief = settings.model_copy(update={"steps": tuning.steps})

    def error(trial: optuna.Trial) -> float:
        tried = {name: trial.suggest_float(name, *span, log=True) for name, span in RANGES.items()}
        weights = training.fit(rest, TUNED, LossWeights(**tried), 0, brief)
        estimates = attributes.sample(validation, weights, TUNED, 2, brief)["value"].values
        scale = weights["attribute_scale.deviation"]
        return float(np.nan_to_num(mse(estimates / scale, validation["attributes"].values / scale)))

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(n_startup_trials=4, seed=settings.seed)
    study = optuna.create_study(sampler=sampler)
    study.enqueue_trial(LossWeights().model_dump())
    for _ in progress(range(tuning.trials), "Tuning the loss weights"):
        study.optimize(error, 1)
    return LossWeights(**study.best_params)
