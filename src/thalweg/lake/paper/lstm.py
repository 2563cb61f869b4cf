"""The black-box baseline: an LSTM down the water column, then four dense layers."""

import torch
from torch import Tensor
from torch.nn.functional import elu

from thalweg.lake.paper.network import HIDDEN, PADDING, UNITS, ProfileNetwork, Profiles, pad
from thalweg.nn.ensemble import Dense, Dropout, LSTMCell, Noise, dense_layers

DROPPED_LAYERS = 2  # as many dense layers as have dropout in PGA-LSTM


class Network(ProfileNetwork):
    def __init__(self, features: int, noise: Noise) -> None:
        super().__init__(features, noise)
        self.lstm = LSTMCell(features, UNITS, UNITS, noise)
        self.readout = dense_layers([UNITS, HIDDEN, HIDDEN, HIDDEN, HIDDEN], noise)
        self.output = Dense(HIDDEN, 1, noise)

    def forward(self, x: Tensor, dropout: Dropout) -> Profiles:
        runs, _, _, batch = x.shape
        hidden = cell = x.new_zeros(runs, UNITS, batch)
        recurrent = dropout.mask(UNITS, batch)
        states = []
        for projected in pad(self.lstm.project(dropout.inputs(x))):
            hidden, cell = self.lstm(projected, hidden * recurrent, cell)
            states.append(hidden)
        y = torch.stack(states[PADDING:], dim=2)
        for index, layer in enumerate(self.readout):
            y = elu(layer(dropout(y) if index < DROPPED_LAYERS else y))
        return Profiles(self.to_celsius(self.output(y)))
