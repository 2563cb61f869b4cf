"""Trains the inverse model on its three losses."""

from pathlib import Path

import torch
import xarray as xr
from torch import Tensor
from torch.nn.functional import normalize

from thalweg.basins.paper.network import (
    STRIDE,
    WINDOW,
    Network,
    layer_of,
    series_of,
    usable_windows,
)
from thalweg.basins.settings import Inverse, LossWeights
from thalweg.core.stored import Weights
from thalweg.nn.sequence import flushed_denormals, seeded, windows
from thalweg.nn.training import export, train

WEIGHT_DECAY = 0.02


def fit(
    basins: xr.Dataset,
    model: str,
    loss_weights: LossWeights,
    run: int,
    settings: Inverse,
    checkpoint: Path | None = None,
) -> Weights:
    with seeded(settings.seed, run):
        network = Network(basins.sizes["attribute"], layer_of(model), settings)
    network.series_scale.fit(series_of(basins))
    network.attribute_scale.fit(torch.tensor(basins["attributes"].values, dtype=torch.float32))
    emphasis = torch.ones(basins.sizes["attribute"])
    optimise(network, basins, loss_weights, emphasis, run, settings, checkpoint)
    return export(network)


def optimise(
    network: Network,
    basins: xr.Dataset,
    weights: LossWeights,
    emphasis: Tensor,
    run: int,
    settings: Inverse,
    checkpoint: Path | None,
) -> None:
    """`emphasis` weights each attribute's error."""
    series, usable = network.series_scale(series_of(basins)), usable_windows(basins)
    attributes = torch.tensor(basins["attributes"].values, dtype=torch.float32)
    examples = int(usable.sum())
    targets, observed = network.attribute_scale(attributes), attributes.isfinite()

    def loss(step: int) -> Tensor:
        with seeded(settings.seed, run, step):
            chosen = torch.randperm(len(series))[: settings.batch_basins]
            pairs = torch.multinomial(usable[chosen] + 1e-20, 2)
            pairs = torch.where(usable[chosen].gather(1, pairs), pairs, pairs[:, :1])
            rows = chosen.repeat(2)
            batch = windows(series, rows, pairs.T.flatten() * STRIDE, WINDOW)
            h = network.embed(network.read(batch))
        total = (
            weights.reconstruction * (network.decode(h) - batch).square().mean()
            + weights.contrastive * contrastive_loss(h, settings.temperature)
            + weights.inverse
            * inverse_loss(network.head(h), targets[rows], observed[rows], emphasis)
            + network.layer.penalty(examples)
        )
        return total[None]

    with flushed_denormals():
        train(network, loss, settings.steps, settings.learning_rate, None, checkpoint, WEIGHT_DECAY)


def contrastive_loss(h: Tensor, temperature: float) -> Tensor:
    """Row i and row i + N of the 2N rows are windows of one basin; all others are of other ones."""
    similarity = normalize(h) @ normalize(h).T / temperature
    others = similarity.masked_fill(torch.eye(len(h), dtype=torch.bool), -torch.inf)
    # Written out, since torch lists its own cross entropy as not deterministic on a GPU.
    return -others.log_softmax(dim=1).roll(len(h) // 2, dims=1).diagonal().mean()


def inverse_loss(estimates: Tensor, targets: Tensor, observed: Tensor, emphasis: Tensor) -> Tensor:
    """The mean squared error over the attributes that are observed."""
    return (emphasis * observed * (estimates - targets) ** 2).sum() / observed.sum().clamp(min=1)
