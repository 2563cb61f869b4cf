"""Trains a forward network on windows of many basins, a shard of them at a time."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import huber_loss

from thalweg.basins.forward import TWIN, Flagged, Network, last_seen, scale_of, tensor
from thalweg.basins.settings import Forward
from thalweg.core.stored import Weights
from thalweg.nn.sequence import flushed_denormals, seeded, windows
from thalweg.nn.training import export, train

SCORED_DAYS = 270  # of a window; scoring many, not the last alone, is what makes training cheap
WEIGHT_DECAY = 0.1
VISITS = 3  # to each shard
SCALED_ROWS = 600  # enough to standardise by
SPELL, BREAK = 12, 5  # mean days in a row with and without an observed flow


class Examples(NamedTuple):
    """Each row is one basin, as one kind of user has it. `daily` is (row, time, input) and `static`
    (row, input). The network gives the `flow` in multiples of `unit`. Rows are drawn by `share`.

    Where a row has the `simulated` flow of its feed, its last observed flow may be an input."""

    daily: np.ndarray
    static: np.ndarray
    flow: np.ndarray
    unit: np.ndarray
    share: np.ndarray | float = 1
    simulated: np.ndarray | None = None


class Optional(NamedTuple):
    """Groups of inputs, by their places, that are there or absent together."""

    daily: Sequence[list[int]] = ()
    static: Sequence[list[int]] = ()


class Shard:
    """`Examples` on the device."""

    def __init__(self, examples: Examples, optional: Optional) -> None:
        self.daily, self.static = tensor(examples.daily), tensor(examples.static)
        self.unit, self.scale = tensor(examples.unit), tensor(scale_of(examples.flow))
        self.flow = tensor(examples.flow) / self.unit[:, None]
        self.simulated = None if examples.simulated is None else tensor(examples.simulated)
        for place in set(range(self.daily.shape[-1])).difference(*optional.daily):
            self.flow[self.daily[..., place].isnan()] = torch.nan
        self.groups = (
            _members(optional.daily, self.daily.shape[-1]),
            _members(optional.static, self.static.shape[-1]),
        )
        self.counts = self.flow.isfinite().cumsum(1, dtype=torch.int32)
        self.chances = tensor(np.asarray(examples.share)) * self.counts[:, -1]

    def draw(self, count: int) -> tuple[Tensor, Tensor]:
        """Rows, and for each a day that has a flow."""
        rows = torch.multinomial(self.chances, count, replacement=True)
        counts = self.counts[rows]
        return rows, (counts <= torch.rand(count, 1) * counts[:, -1:]).sum(1)


def fit(
    shards: Sequence[Callable[[], Examples]],
    member: int,
    settings: Forward,
    checkpoint: Path | None = None,
    optional: Optional = Optional(),  # noqa: B008
) -> Weights:
    """The first shard gives the scales. A network that is told the last flow in some windows gets
    a twin for forecasts, which goes on with it in all of them."""

    @lru_cache(1)
    def shard(number: int) -> Shard:
        return Shard(shards[number](), optional)

    def trained(settings: Forward, visits: int, checkpoint: Path | None) -> Weights:
        def loss(step: int) -> Tensor:
            data = shard(step * len(shards) * visits // settings.steps % len(shards))
            with seeded(settings.seed, member, step):
                return _loss(network, data, settings)

        steps, rate = settings.steps, settings.learning_rate
        with flushed_denormals():
            train(network, loss, steps, rate, None, checkpoint, WEIGHT_DECAY)
        return {name: values.copy() for name, values in export(network).items()}

    network = _untrained(shard(0), optional, member, settings)
    weights = trained(settings, VISITS, checkpoint)
    if network.is_updated and settings.twin:
        further = settings.for_twin()
        twin = trained(further, 1, checkpoint and checkpoint.with_stem(f"{checkpoint.stem}-twin"))
        weights |= {TWIN + name: values for name, values in twin.items()}
    return weights


def _loss(network: Network, data: Shard, settings: Forward) -> Tensor:
    """A Huber loss of the errors in each basin's standard deviations, which is close to its NSE."""
    length = min(settings.wind_up + SCORED_DAYS, data.daily.shape[1])
    spin_up = min(settings.wind_up, length // 2)
    rows, days = data.draw(settings.batch)
    starts = (days - (length + spin_up) // 2).clamp(0, data.daily.shape[1] - length)
    x, flow = (windows(each, rows, starts, length) for each in (data.daily, data.flow))
    x = _noisy(x, network.daily_scale, settings.daily_noise)
    x = _thinned(x, data.groups[0], settings.dropped)
    known = _noisy(data.static[rows], network.static_scale, settings.static_noise)
    known = _thinned(known, data.groups[1], settings.dropped)
    if data.simulated is not None:
        simulated = windows(data.simulated, rows, starts, length)
        told = flow.where(_spells(flow, settings.updated) & simulated.isfinite(), torch.nan)
        x = torch.cat([x, last_seen(told, simulated)], dim=-1)
    with torch.no_grad():  # which saves a quarter of the time
        cells = network(x[:spin_up], known)[1] if spin_up else None
    output, _ = network(x[spin_up:], known, cells, settings.dropout)
    ratio, wanted = (data.unit / data.scale)[rows], flow[spin_up:]
    errors = huber_loss(ratio * output, ratio * wanted.nan_to_num(), reduction="none", delta=2.0)
    return (errors * wanted.isfinite()).mean()[None]


def _untrained(data: Shard, optional: Optional, member: int, settings: Forward) -> Network:
    rows = slice(None, None, len(data.daily) // SCALED_ROWS + 1)
    daily, flags = data.daily[rows], [group[0] for group in optional.daily]
    if data.simulated is not None:
        seen = last_seen(data.flow[rows].T, data.simulated[rows].T).transpose(0, 1)
        daily, flags = torch.cat([daily, seen], dim=-1), [*flags, daily.shape[-1]]
    scales = (
        Flagged(daily.shape[-1], flags),
        Flagged(data.static.shape[-1], [group[0] for group in optional.static]),
    )
    for scale, values in zip(scales, (daily, data.static), strict=True):
        scale.fit(values)
    with seeded(settings.seed, member):
        return Network(*scales, settings.units, is_updated=data.simulated is not None)


def _members(groups: Sequence[list[int]], inputs: int) -> Tensor:
    """(group, input): 1 where it belongs."""
    rows = [np.isin(range(inputs), group) for group in groups]
    return tensor(np.reshape(rows, (len(groups), inputs)))


def _noisy(values: Tensor, scale: Flagged, deviations: float) -> Tensor:
    return values + deviations * scale.deviation[: values.shape[-1]] * torch.randn_like(values)


def _thinned(values: Tensor, groups: Tensor, share: float) -> Tensor:
    """In a `share` of the windows, groups are absent: from a few of them to all."""
    count = values.shape[-2]
    rate = (1.5 * torch.rand(count, 1)) * (torch.rand(count, 1) < share)
    absent = (torch.rand(count, len(groups)) < rate).float() @ groups
    return values.where(absent == 0, torch.nan)


def _spells(flow: Tensor, share: float) -> Tensor:
    """(time, window): the days on which the flow is reported, in a `share` of the windows."""
    draws = torch.rand_like(flow)
    changes = draws < 1 / SPELL + 1 / BREAK
    day = torch.arange(len(flow))[:, None]
    is_on = draws.gather(0, (day * changes).cummax(0).values) < 1 / BREAK
    return is_on & (torch.rand(flow.shape[1]) < share)
