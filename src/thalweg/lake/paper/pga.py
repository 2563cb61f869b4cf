"""PGA-LSTM: density that cannot fall with depth, and temperature from it.

H_d, C_d = LSTM([X_d, H_{d-1}, Z_{d-1}], C_{d-1})
Z_d = Z_{d-1} + ReLU(dense(H_d)), from a constant Z before the padded steps
Y_d = dense([X_d, Z_d])
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import elu

from thalweg.core.stored import Weights
from thalweg.lake.paper.network import (
    HIDDEN,
    PADDING,
    UNITS,
    ProfileNetwork,
    Profiles,
    masked_mse,
    pad,
)
from thalweg.nn.ensemble import GATES, Dense, Dropout, LSTMCell, Noise, dense_layers

LIGHTEST = -3.0  # where Z starts, in standard deviations
FORMAT_1_SPAN = 2.0  # which the increments share out over the steps, in a network with a `start`


class MonotoneLSTM(nn.Module):
    """From (run, feature, step, batch) to (run, step, batch) that never falls along the steps."""

    def __init__(self, features: int, noise: Noise, padding: int = PADDING) -> None:
        super().__init__()
        self.padding = padding
        self.lstm = LSTMCell(features, UNITS + 1, UNITS, noise)
        self.hidden = dense_layers([UNITS, HIDDEN, HIDDEN], noise)
        self.increment = Dense(HIDDEN, 1, noise)
        self.increment.bias.data += 0.1  # a ReLU that starts shut never opens
        self.start: Dense | None = None  # in format 1, a layer sets the first Z

    def forward(self, x: Tensor, dropout: Dropout) -> Tensor:
        """A sequence keeps its masks throughout: it is one thinned network."""
        runs, _, steps, batch = x.shape
        hidden = cell = x.new_zeros(runs, UNITS, batch)
        kept: list[Tensor | None]  # of H on its way back, and of each dense layer's inputs
        if self.start is None:
            z, scale = x.new_full((runs, 1, batch), LIGHTEST), 1.0
            kept = [None, None, dropout.mask(HIDDEN, batch), dropout.mask(HIDDEN, batch)]
            z_kept = dropout.mask(GATES, batch).repeat_interleave(UNITS, dim=1)
        else:
            z = self.start(x[:, :, 0]) - FORMAT_1_SPAN / 2
            scale = FORMAT_1_SPAN / (steps + self.padding)
            kept = [*(dropout.mask(size, batch) for size in (UNITS, UNITS, HIDDEN)), None]
            z_kept = x.new_ones(1)
        z_dropped = self.lstm.feedback[:, :, UNITS:] * (z_kept - 1)  # each gate has its own mask
        values = []
        for projected in pad(self.lstm.project(dropout.inputs(x)), self.padding):
            feedback = torch.cat([_masked(hidden, kept[0]), z], dim=1)
            hidden, cell = self.lstm(projected.addcmul(z_dropped, z), feedback, cell)
            y = hidden
            for layer, mask in zip(self.hidden, kept[1:3], strict=True):
                y = elu(layer(_masked(y, mask)))
            z = z.add(self.increment(_masked(y, kept[3])).relu(), alpha=scale)
            values.append(z)
        return torch.cat(values[self.padding :], dim=1)


def _masked(x: Tensor, mask: Tensor | None) -> Tensor:
    return x if mask is None else x * mask


class Network(ProfileNetwork):
    def __init__(self, features: int, noise: Noise) -> None:
        super().__init__(features, noise)
        self.features = features
        self.density = MonotoneLSTM(features, noise)
        self.readout = dense_layers([features + 1, HIDDEN], noise)
        self.output = Dense(HIDDEN, 1, noise)

    def add_layers_of(self, saved: Weights, noise: Noise) -> None:
        if "density.start.weight" in saved:
            self.density.start = Dense(self.features, 1, noise)
        if "readout.1.weight" in saved:
            self.readout.append(Dense(HIDDEN, HIDDEN, noise))

    def set_scales(self, observed: Tensor) -> None:
        """Temperature is in plain °C."""
        super().set_scales(observed)
        self.temperature_scale[:, 0], self.temperature_scale[:, 1] = 0, 1

    def forward(self, x: Tensor, dropout: Dropout) -> Profiles:
        z = self.density(x, dropout)
        y = torch.cat([x, z[:, None]], dim=1)
        for layer in self.readout:
            y = elu(layer(y))
        return Profiles(self.to_celsius(self.output(y)), z)

    def shortcut_loss(self) -> Tensor:
        """Z's own weights are free, so that temperature follows density, and with it dropout."""
        return self.readout.get_parameter("0.weight")[:, :, : self.features].square().sum((1, 2))

    def physics_loss(self, predicted: Profiles, observed: Tensor) -> Tensor:
        assert predicted.density is not None
        return masked_mse(predicted.density, self.standard_density(observed))
