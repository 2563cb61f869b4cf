"""Tunes the loss weights on training basins alone."""

import numpy as np
import optuna
import xarray as xr

from thalweg.basins.paper.attributes import sample
from thalweg.basins.paper.settings import Inverse, LossWeights
from thalweg.basins.paper.training import fit
from thalweg.basins.study.splits import held_out
from thalweg.nn.stochastic import Layer
from thalweg.uq.scores import mse

RANGES = {"reconstruction": (0.01, 10), "contrastive": (0.01, 10), "inverse": (1, 100)}
PUBLISHED = LossWeights().model_dump()


def tune(basins: xr.Dataset, trials: int, settings: Inverse) -> dict[str, float]:
    """The weights under which KGSSL best estimates every fourth of the basins that neither split
    holds out."""
    count = basins.sizes["basin"]
    basins = basins.isel(basin=~held_out(count, "unseen") & ~held_out(count, "west"))
    validation = basins.isel(basin=held_out(basins.sizes["basin"], "unseen"))

    def error(trial: optuna.Trial) -> float:
        tried = {name: trial.suggest_float(name, *span, log=True) for name, span in RANGES.items()}
        weights = fit(basins, tried, Layer, "unseen", 0, settings)
        estimates = sample(validation, weights, Layer, 2, settings)["value"].values
        scale = weights["attribute_scale.deviation"]
        return float(np.nan_to_num(mse(estimates / scale, validation["attributes"].values / scale)))

    sampler = optuna.samplers.TPESampler(n_startup_trials=4, seed=settings.seed)
    study = optuna.create_study(sampler=sampler, study_name="loss weights")
    study.enqueue_trial(PUBLISHED)
    study.optimize(error, trials)
    return study.best_params
