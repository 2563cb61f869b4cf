"""Trains the runs of one network on one fraction of a lake's training dates."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from thalweg.core.stored import Weights
from thalweg.lake.casts import draw_dates
from thalweg.lake.paper.network import ProfileNetwork, masked_mse
from thalweg.lake.settings import Fit
from thalweg.nn.ensemble import Dropout, Noise, weight_norm
from thalweg.nn.training import export, train

# Keys that keep the random streams of one seed apart.
WEIGHTS, BATCHES, VALIDATION = range(1, 4)


def fit_runs(
    network: type[ProfileNetwork],
    inputs: np.ndarray,
    observed: np.ndarray,
    fit: Fit,
    runs: Sequence[int],
    checkpoint: Path | None = None,
) -> list[Weights]:
    """The weights of the numbered `runs`, from their `inputs` (run, date, depth, feature) and the
    `observed` temperature (date, depth). Each run draws its own dates."""
    settings, features = fit.training, torch.tensor(inputs)
    # One more date, without observations, pads the runs' lists of dates to one length.
    blank = len(observed)
    features = torch.cat([features, features[:, :1]], dim=1)
    temperature = torch.tensor(observed, dtype=torch.float32)
    temperature = torch.cat([temperature, torch.full_like(temperature[:1], torch.nan)])

    def gather(dates: Sequence[np.ndarray]) -> tuple[Tensor, Tensor]:
        longest = max(map(len, dates))
        index = np.stack([np.pad(d, (0, longest - len(d)), constant_values=blank) for d in dates])
        own = np.arange(len(runs))[:, None]
        return features[own, index].permute(0, 3, 2, 1), temperature[index].mT

    counts = np.isfinite(observed).sum(axis=1)
    splits = [
        draw_dates(counts, fit.fraction, settings.validation_share, settings.seed, r) for r in runs
    ]
    fitted, held_out = zip(*splits, strict=True)
    model = network(features.shape[-1], Noise(runs, settings.seed, WEIGHTS))
    model.set_scales(gather(fitted)[1])

    def loss(step: int) -> Tensor:
        noise = Noise(runs, settings.seed, BATCHES, step)
        batches = zip(noise.streams, fitted, strict=True)
        x, y = gather([np.resize(rng.permutation(d), settings.batch_dates) for rng, d in batches])
        predicted = model(x, Dropout(noise, settings.dropout, settings.input_dropout))
        return (
            settings.temperature_weight * masked_mse(predicted.temperature, y)
            + fit.physics_weight * model.physics_loss(predicted, y)
            + settings.norm_weight * weight_norm(model)
            + settings.readout_weight * model.shortcut_loss()
        )

    def validation_loss() -> Tensor:
        x, y = gather(held_out)
        return masked_mse(model(x, Dropout(Noise(runs, VALIDATION), rate=0)).temperature, y)

    train(model, loss, settings.steps, settings.learning_rate, validation_loss, checkpoint)
    weights = export(model)
    return [{name: values[[i]] for name, values in weights.items()} for i in range(len(runs))]
