"""PGA-LSTM: density that cannot fall with depth, and temperature from it.

H_d, C_d = LSTM([X_d, H_{d-1}, Z_{d-1}], C_{d-1})
Z_d = Z_{d-1} + ReLU(dense(H_d)), from Z_0 = dense(X_0)
Y_d = dense([X_d, Z_d])
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import elu

from thalweg.lake.paper.network import (
    HIDDEN,
    PADDING,
    UNITS,
    ProfileNetwork,
    Profiles,
    masked_mse,
    pad,
)
from thalweg.nn.ensemble import Dense, Dropout, LSTMCell, Noise, dense_layers

SPAN = 2.0  # how far a new network's Z rises from first step to last, in standard deviations


class MonotoneLSTM(nn.Module):
    """From (run, feature, step, batch) to (run, step, batch) that never falls along the steps."""

    def __init__(self, features: int, noise: Noise) -> None:
        super().__init__()
        self.lstm = LSTMCell(features, UNITS + 1, UNITS, noise)
        self.start = Dense(features, 1, noise)
        self.hidden = dense_layers([UNITS, HIDDEN, HIDDEN], noise)
        self.increment = Dense(HIDDEN, 1, noise)
        self.increment.bias.data += 1  # a ReLU that starts shut never opens

    def forward(self, x: Tensor, dropout: Dropout) -> Tensor:
        runs, _, steps, batch = x.shape
        hidden = cell = x.new_zeros(runs, UNITS, batch)
        # A sequence keeps its masks throughout: it is one thinned network.
        recurrent, *kept = (dropout.mask(size, batch) for size in (UNITS, UNITS, HIDDEN))
        x = dropout.inputs(x)
        z = self.start(x[:, :, 0]) - SPAN / 2
        values = []
        for projected in self.lstm.project(x):
            hidden, cell = self.lstm(projected, torch.cat([hidden * recurrent, z], dim=1), cell)
            y = hidden
            for layer, mask in zip(self.hidden, kept, strict=True):
                y = elu(layer(y * mask))
            z = z.add(self.increment(y).relu(), alpha=SPAN / steps)
            values.append(z)
        return torch.cat(values, dim=1)


class Network(ProfileNetwork):
    def __init__(self, features: int, noise: Noise) -> None:
        super().__init__(features, noise)
        self.density = MonotoneLSTM(features, noise)
        self.readout = dense_layers([features + 1, HIDDEN, HIDDEN], noise)
        self.output = Dense(HIDDEN, 1, noise)

    def forward(self, x: Tensor, dropout: Dropout) -> Profiles:
        z = self.density(pad(x), dropout)[:, PADDING:]
        y = torch.cat([x, z[:, None]], dim=1)
        for layer in self.readout:
            y = elu(layer(y))
        return Profiles(self.to_celsius(self.output(y)), z)

    def physics_loss(self, predicted: Profiles, observed: Tensor) -> Tensor:
        assert predicted.density is not None
        return masked_mse(predicted.density, self.standard_density(observed))
