"""Linear layers that differ in how they are uncertain. Each draws anew for every row."""

import math
from typing import ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, softplus


class Layer(nn.Linear):
    """No uncertainty at all."""

    PACES: ClassVar[dict[str, float]] = {}  # factors on the learning rate, by parameter
    prior = 1.0  # the standard deviation of a normal prior

    def penalty(self, examples: int) -> Tensor:
        """What the layer adds to the mean loss over a training set of `examples`."""
        return torch.zeros(())


class BayesByBackprop(Layer):
    """w = μ + softplus(ρ)·ε with a normal prior (Blundell et al. 2015)."""

    # ρ has to cross several units where a weight moves by tenths.
    PACES: ClassVar[dict[str, float]] = {"rho": 10}

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs)
        self.rho = nn.Parameter(torch.full_like(self.weight, -4.0))

    def forward(self, x: Tensor) -> Tensor:
        # A sum of independent normal weights is normal, so the outputs are drawn instead.
        mean, variance = super().forward(x), linear(x**2, softplus(self.rho) ** 2)
        return mean + (variance + 1e-12).sqrt() * torch.randn_like(mean)

    def penalty(self, examples: int) -> Tensor:
        mean, deviation = self.weight / self.prior, softplus(self.rho) / self.prior
        return _divergence(mean, deviation).sum() / examples


class Variational(Layer):
    """A normal output with a standard normal prior (Kingma and Welling 2014)."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs)
        self.spread = nn.Linear(inputs, outputs)
        self.spread.bias.data -= 2

    def forward(self, x: Tensor) -> Tensor:
        mean, deviation = super().forward(x), softplus(self.spread(x))
        self.last_divergence = _divergence(mean, deviation).mean()
        return mean + deviation * torch.randn_like(mean)

    def penalty(self, examples: int) -> Tensor:
        return self.last_divergence


class ConcreteDropout(Layer):
    """Dropout whose rate is learnt through a smooth stand-in for the mask (Gal et al. 2017)."""

    TEMPERATURE = 0.1
    LENGTH_SCALE = 0.01

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__(inputs, outputs)
        self.logit = nn.Parameter(torch.tensor([math.log(0.1 / 0.9)]))

    def forward(self, x: Tensor) -> Tensor:
        dropped = ((self.logit + torch.rand_like(x).logit(1e-7)) / self.TEMPERATURE).sigmoid()
        return super().forward(x * (1 - dropped) / (1 - self.logit.sigmoid()))

    def penalty(self, examples: int) -> Tensor:
        rate = self.logit.sigmoid()[0]
        entropy = torch.special.entr(rate) + torch.special.entr(1 - rate)
        weights = self.LENGTH_SCALE**2 * self.weight.square().sum() / (1 - rate)
        return (weights - 2 * self.in_features * entropy) / examples


def _divergence(mean: Tensor, deviation: Tensor) -> Tensor:
    """KL(N(mean, deviation²) ‖ N(0, 1))."""
    return (mean**2 + deviation**2 - 1) / 2 - deviation.log()
