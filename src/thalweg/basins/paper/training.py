"""Trains the inverse model on its three losses."""

from collections.abc import Callable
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
from thalweg.basins.settings import Inverse, Tuned
from thalweg.core.stored import Weights
from thalweg.nn.sequence import flushed_denormals, seeded, windows
from thalweg.nn.training import export, train

WEIGHT_DECAY = 0.02


def fit(
    basins: xr.Dataset,
    model: str,
    tuned: Tuned,
    run: int,
    settings: Inverse,
    checkpoint: Path | None = None,
) -> Weights:
    with seeded(settings.seed, run):
        network = Network(basins.sizes["attribute"], layer_of(model), settings)
    network.series_scale.fit(series_of(basins))
    network.attribute_scale.fit(torch.tensor(basins["attributes"].values, dtype=torch.float32))
    optimise(network, basins, tuned, run, settings, checkpoint)
    return export(network)


def optimise(
    network: Network,
    basins: xr.Dataset,
    tuned: Tuned,
    run: int,
    settings: Inverse,
    checkpoint: Path | None = None,
    emphasis: Tensor | float = 1,
) -> None:
    loss = objective(network, basins, tuned, run, settings, emphasis)
    paces = {f"layer.{name}": pace for name, pace in network.layer.PACES.items()}
    steps, rate = settings.steps, settings.learning_rate
    with flushed_denormals():
        train(network, loss, steps, rate, None, checkpoint, WEIGHT_DECAY, paces)


def objective(
    network: Network,
    basins: xr.Dataset,
    tuned: Tuned,
    run: int,
    settings: Inverse,
    emphasis: Tensor | float = 1,
) -> Callable[[int], Tensor]:
    """The loss of a step's batch. `emphasis` weights each attribute's error."""
    network.layer.prior = tuned.prior
    # In proportion to the attributes' loss, so that it means the same under any loss weights.
    penalty = tuned.penalty * tuned.inverse / Tuned().inverse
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
            tuned.reconstruction * (network.decode(h) - batch).square().mean()
            + tuned.contrastive * contrastive_loss(h, settings.temperature)
            + tuned.inverse * inverse_loss(network.head(h), targets[rows], observed[rows], emphasis)
            + penalty * network.layer.penalty(examples)
        )
        return total[None]

    return loss


def contrastive_loss(h: Tensor, temperature: float) -> Tensor:
    """Row i and row i + N of the 2N rows are windows of one basin; all others are of other ones."""
    similarity = normalize(h) @ normalize(h).T / temperature
    others = similarity.masked_fill(torch.eye(len(h), dtype=torch.bool), -torch.inf)
    # Written out, since torch lists its own cross entropy as not deterministic on a GPU.
    return -others.log_softmax(dim=1).roll(len(h) // 2, dims=1).diagonal().mean()


def inverse_loss(
    estimates: Tensor, targets: Tensor, observed: Tensor, emphasis: Tensor | float
) -> Tensor:
    """The mean squared error over the attributes that are observed."""
    return (emphasis * observed * (estimates - targets) ** 2).sum() / observed.sum().clamp(min=1)
