"""Uncertainty-based learning: train on, weighting the attributes that are least certain."""

from pathlib import Path

import torch
import xarray as xr
from torch import Tensor

from thalweg.basins.paper.attributes import draws
from thalweg.basins.paper.network import Network, load
from thalweg.basins.paper.training import optimise
from thalweg.basins.settings import Inverse, LossWeights
from thalweg.core.stored import Weights
from thalweg.nn.sequence import seeded
from thalweg.nn.stochastic import Layer
from thalweg.nn.training import export

DRAWS = 30
FURTHER_STEPS = 0.25  # of the first training's
FURTHER_RATE = 0.2  # of its learning rate


def fit(
    basins: xr.Dataset,
    weights: Weights,
    model: str,
    loss_weights: LossWeights,
    run: int,
    settings: Inverse,
    checkpoint: Path | None = None,
) -> Weights:
    network = load(weights, model, settings)
    with seeded(settings.seed, run):
        emphasis = emphasis_from(_covariance(network, basins))
    further = settings.model_copy(
        update={
            "steps": max(round(FURTHER_STEPS * settings.steps), 1),
            "learning_rate": FURTHER_RATE * settings.learning_rate,
        }
    )
    optimise(network, basins, loss_weights, emphasis, run, further, checkpoint)
    return export(network)


def emphasis_from(covariance: Tensor) -> Tensor:
    """The absolute entries of the top eigenvector, scaled to mean 1."""
    top = torch.linalg.eigh(covariance).eigenvectors[:, -1].abs()
    return top / top.mean()


@torch.no_grad()
def _covariance(network: Network, basins: xr.Dataset) -> Tensor:
    """Between attributes, over draws; a layer without draws has its spread over windows."""
    over = 1 if type(network.layer) is Layer else 0
    estimates = map(network.head, draws(network, basins, DRAWS))
    deviations = torch.cat([(z - z.mean(over, keepdim=True)).flatten(0, 1) for z in estimates])
    return deviations.T @ deviations / len(deviations)
