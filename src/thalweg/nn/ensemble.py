"""Layers that hold many independent runs of one small network.

Tiny networks spend their time on overhead, which the runs share when they are one batch.
Every tensor and parameter has the run as its first dimension, and nothing mixes runs.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

GATES = 4


class Noise:
    """One random stream per run. A run draws the same numbers whichever runs are beside it."""

    def __init__(self, runs: Sequence[int], *key: int) -> None:
        self.streams = [np.random.default_rng([*key, run]) for run in runs]

    def draw(self, draw: Callable[[np.random.Generator], np.ndarray]) -> Tensor:
        return torch.as_tensor(np.stack([draw(stream) for stream in self.streams]))

    def uniform(self, *shape: int) -> Tensor:
        """(run, *shape) in [0, 1)."""
        return self.draw(lambda stream: stream.random(shape, dtype=np.float32))


class Dropout:
    """Fresh dropout masks on each call; scaled, so that rate 0 gives their mean."""

    def __init__(self, noise: Noise, rate: float, input_rate: float = 0) -> None:
        self.noise = noise
        self.rate = rate
        self.input_rate = input_rate

    def mask(self, *shape: int) -> Tensor:
        return self.noise.uniform(*shape).ge_(self.rate).div_(1 - self.rate)

    def inputs(self, x: Tensor) -> Tensor:
        """Copies (run, gate, feature, step, batch) of (run, feature, step, batch), from which each
        gate of an LSTM drops its own features. If none are dropped, the gates share one copy."""
        gates = GATES if self.input_rate else 1
        kept = Dropout(self.noise, self.input_rate).mask(gates, x.shape[1], 1, x.shape[3])
        return x[:, None] * kept

    def __call__(self, x: Tensor) -> Tensor:
        return x * self.mask(*x.shape[1:])


class Dense(nn.Module):
    """An affine map of (run, feature, ...), with Glorot's initial weights."""

    def __init__(self, inputs: int, outputs: int, noise: Noise) -> None:
        super().__init__()
        bound = (6 / (inputs + outputs)) ** 0.5
        self.weight = nn.Parameter(bound * (2 * noise.uniform(outputs, inputs) - 1))
        self.bias = nn.Parameter(torch.zeros(len(noise.streams), outputs, 1))

    def forward(self, x: Tensor) -> Tensor:
        if x.ndim == 3:
            return torch.baddbmm(self.bias, self.weight, x)
        return torch.baddbmm(self.bias, self.weight, x.flatten(2)).unflatten(2, x.shape[2:])


def dense_layers(sizes: Sequence[int], noise: Noise) -> nn.ModuleList:
    return nn.ModuleList(Dense(inputs, outputs, noise) for inputs, outputs in pairwise(sizes))


class LSTMCell(nn.Module):
    """An LSTM whose inputs are projected for all steps at once, outside the recurrence."""

    def __init__(self, inputs: int, feedback: int, units: int, noise: Noise) -> None:
        super().__init__()
        self.units = units
        self.inputs = Dense(inputs, GATES * units, noise)
        self.feedback = nn.Parameter(Dense(feedback, GATES * units, noise).weight.data)
        self.inputs.bias.data[:, units : 2 * units] = 1  # start by remembering

    def project(self, x: Tensor) -> tuple[Tensor, ...]:
        """(run, copy, feature, step, batch) to one (run, gate × unit, batch) per step. There is
        one copy of the inputs, or one for each gate."""
        weight = self.inputs.weight.unflatten(1, (x.shape[1], -1))
        projected = (weight @ x.flatten(3)).flatten(1, 2) + self.inputs.bias
        return projected.unflatten(2, x.shape[3:]).unbind(2)

    def forward(self, projected: Tensor, feedback: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
        gates = torch.baddbmm(projected, self.feedback, feedback).sigmoid()
        enter, remember, show, candidate = gates.chunk(GATES, dim=1)
        # 2σ(x) − 1 is tanh(x/2): one activation then serves all four gates.
        cell = torch.addcmul(remember * cell, enter, candidate - 0.5, value=2)
        return show * cell.tanh(), cell


def weight_norm(network: nn.Module) -> Tensor:
    """(run,): the Euclidean norm of each run's weights, biases aside."""
    weights = [p.flatten(1) for name, p in network.named_parameters() if not name.endswith("bias")]
    return torch.cat(weights, dim=1).norm(dim=1)
