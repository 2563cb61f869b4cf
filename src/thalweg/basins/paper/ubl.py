"""Uncertainty-based learning: train on, weighting the attributes that are least certain.
Its control trains on in the same way, on the same batches, without the weights."""

from pathlib import Path

import torch
import xarray as xr
from torch import Tensor

from thalweg.basins.paper.attributes import draws
from thalweg.basins.paper.network import Network, load
from thalweg.basins.paper.training import optimise
from thalweg.basins.settings import Inverse, Tuned
from thalweg.core import registry
from thalweg.core.stored import Weights
from thalweg.nn.sequence import seeded
from thalweg.nn.stochastic import Layer
from thalweg.nn.training import export

DRAWS = 30


def fit(
    basins: xr.Dataset,
    weights: Weights,
    model: str,
    tuned: Tuned,
    run: int,
    settings: Inverse,
    checkpoint: Path | None = None,
) -> Weights:
    network = load(weights, model, settings)
    emphasis: Tensor | float = 1
    if "control_of" not in registry.entry("basins", model).options:
        with seeded(settings.seed, run):
            emphasis = emphasis_from(_covariance(network, basins))
    further = settings.model_copy(
        update={
            "steps": max(round(tuned.further_steps * settings.steps), 1),
            "learning_rate": tuned.further_rate * settings.learning_rate,
        }
    )
    optimise(network, basins, tuned, run, further, checkpoint, emphasis)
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
