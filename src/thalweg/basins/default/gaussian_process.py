"""Gaussian processes from a basin's features to each of its attributes.

k(x, x′) = a·exp(−|w·(x − x′)|) + b·⟨w·x, w·x′⟩ + noise, with each attribute's own a, b, noise and
relevance w of every feature. Shapes are (attribute, basin, …).
"""

import torch
from torch import Tensor, nn

from thalweg.nn.training import train

RELEVANCE_PRIOR = 0.5  # the deviation of log w about the attributes' common value
UNKNOWN = 1e6  # the noise of a missing attribute, which takes it out of the fit


class Processes(nn.Module):
    x: Tensor
    y: Tensor
    missing: Tensor

    def __init__(self, basins: int, features: int, attributes: int) -> None:
        super().__init__()
        self.register_buffer("x", torch.zeros(basins, features))
        self.register_buffer("y", torch.zeros(attributes, basins))
        self.register_buffer("missing", torch.zeros(attributes, basins))
        self.common = nn.Parameter(torch.zeros(features))
        self.relevance = nn.Parameter(torch.zeros(attributes, 1, features))
        self.sizes = nn.Parameter(torch.tensor([0.0, -1, -2.5]).repeat(attributes, 1))

    def fit(self, x: Tensor, y: Tensor, steps: int) -> None:
        """Maximise the marginal likelihood of standardised (basin, feature), (basin, attribute)."""
        self.x, self.y, self.missing = x, y.T.nan_to_num(), y.T.isnan().float()

        def loss(_: int) -> Tensor:
            covariance = self._covariance()
            with torch.no_grad():
                precision = torch.cholesky_inverse(torch.linalg.cholesky(covariance))
                weights = precision @ self.y[..., None]
                # The likelihood's gradient in closed form, at a third of autograd's cost.
                slope = (precision - weights * weights.mT) / 2
            prior = (self.relevance.square().sum() + self.common.square().sum()) / 2
            return ((slope * covariance).sum() + prior / RELEVANCE_PRIOR**2)[None]

        train(self, loss, steps, learning_rate=0.2)

    @torch.no_grad()
    def predict(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The mean and the deviation, (basin, attribute)."""
        factor = torch.linalg.cholesky(self._covariance().double())
        cross = self._kernel(self.x, x).double()
        solved = torch.cholesky_solve(cross, factor)
        own = self._kernel(x, x).diagonal(dim1=1, dim2=2) + self._noise()
        variance = (own - (cross * solved).sum(1)).maximum(self._noise())
        return (solved * self.y[..., None]).sum(1).T.float(), variance.sqrt().T.float()

    def _kernel(self, a: Tensor, b: Tensor) -> Tensor:
        w = (self.common + self.relevance).exp() / (2 * a.shape[-1] ** 0.5)
        a, b = a * w, b * w
        product = a @ b.mT
        squares = a.square().sum(-1)[..., None] + b.square().sum(-1)[:, None]
        distance = torch.add(squares, product, alpha=-2).clamp(min=1e-4).sqrt()
        smooth, linear, _ = self.sizes.exp().T[..., None, None]
        return smooth * (-distance).exp() + linear * product

    def _noise(self) -> Tensor:
        return self.sizes[:, 2:].exp() + 0.003

    def _covariance(self) -> Tensor:
        return self._kernel(self.x, self.x) + (self._noise() + UNKNOWN * self.missing).diag_embed()
