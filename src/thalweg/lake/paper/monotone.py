"""PGA-LSTM's monotone recurrence, for other problems."""

import torch
from torch import Tensor, nn

from thalweg.lake.paper import pga
from thalweg.nn.ensemble import Dropout, Noise


class MonotoneLSTM(nn.Module):
    """From (batch, step, feature) to (batch, step) that never falls along the steps, whatever the
    weights and the dropout masks. It rises from −3, so it suits standardised inputs and targets.
    Dropout is on in training mode, which also gives Monte Carlo samples; both follow
    `torch.manual_seed`."""

    def __init__(self, features: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.dropout = dropout
        self.recurrence = pga.MonotoneLSTM(features, _noise(), padding=0)

    def forward(self, x: Tensor) -> Tensor:
        dropout = Dropout(_noise(), self.dropout if self.training else 0)
        return self.recurrence(x.permute(2, 1, 0)[None], dropout)[0].T


def _noise() -> Noise:
    return Noise([int(torch.randint(2**31, ()))])
