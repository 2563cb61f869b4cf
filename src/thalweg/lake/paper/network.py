"""What the three networks share.

X: features (run, feature, depth, profile). Y: temperature and Z: standardised density, both
(run, depth, profile).
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from thalweg.core.stored import Weights
from thalweg.nn.ensemble import Dropout, Noise
from thalweg.physics.density import density_anomaly

UNITS = 8
HIDDEN = 5
PADDING = 10  # copies of the surface that fill the LSTM's memory before the first real depth


class Profiles(NamedTuple):
    temperature: Tensor
    density: Tensor | None = None


class ProfileNetwork(nn.Module):
    """A network from features to temperature profiles, for several runs at once."""

    temperature_scale: Tensor
    density_scale: Tensor

    def __init__(self, features: int, noise: Noise) -> None:
        super().__init__()
        for name in ("temperature_scale", "density_scale"):
            self.register_buffer(name, torch.ones(len(noise.streams), 2, 1))

    def forward(self, x: Tensor, dropout: Dropout) -> Profiles:
        raise NotImplementedError

    def physics_loss(self, predicted: Profiles, observed: Tensor) -> Tensor:
        """(run,): what the network adds to the error of its temperatures."""
        return torch.zeros(len(observed))

    def shortcut_loss(self) -> Tensor:
        """(run,): the squared weights that lead from the features past the LSTM."""
        return torch.zeros(len(self.temperature_scale))

    def add_layers_of(self, saved: Weights, noise: Noise) -> None:
        """Make room for those of the `saved` arrays that a new network does not have."""

    def set_scales(self, observed: Tensor) -> None:
        """Take each run's means and standard deviations from its own observations."""
        for scale, values in (
            (self.temperature_scale, observed),
            (self.density_scale, density_anomaly(observed)),
        ):
            mean = values.nanmean(dim=(1, 2), keepdim=True)
            deviation = (values - mean).square().nanmean(dim=(1, 2), keepdim=True).sqrt()
            scale.copy_(torch.cat([mean, deviation.clamp(min=1e-3)], dim=1))

    def to_celsius(self, output: Tensor) -> Tensor:
        mean, deviation = self.temperature_scale.chunk(2, dim=1)
        return mean + deviation * output[:, 0]

    def standard_density(self, temperature: Tensor) -> Tensor:
        mean, deviation = self.density_scale.chunk(2, dim=1)
        return (density_anomaly(temperature) - mean) / deviation


def pad(steps: tuple[Tensor, ...], padding: int = PADDING) -> tuple[Tensor, ...]:
    return steps[:1] * padding + steps


def masked_mse(predicted: Tensor, observed: Tensor) -> Tensor:
    """(run,): the mean squared error where there are observations."""
    seen = observed.isfinite()
    return ((predicted - observed.nan_to_num()) * seen).square().sum((1, 2)) / seen.sum((1, 2))
