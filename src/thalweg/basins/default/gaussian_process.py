"""Gaussian processes from a basin's features to each of its attributes.

k(x, x′) = a·exp(−|w·(x − x′)|) + b·⟨w·x, w·x′⟩ + noise, with each attribute's own a, b, noise and
relevance w of every feature. Shapes are (attribute, basin, …).
"""

from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from thalweg.nn.training import train

RELEVANCE_PRIOR = 0.5  # the deviation of log w about the attributes' common value
UNKNOWN = 1e6  # the noise of a missing attribute, which takes it out of the fit
MOST_KEPT = 600  # basins; time grows with their cube, and with the number of others
JITTER = 1e-6  # for basins that are there twice


class Processes(nn.Module):
    x: Tensor
    y: Tensor
    missing: Tensor

    def __init__(self, basins: int, features: int, attributes: int) -> None:
        super().__init__()
        kept = min(basins, MOST_KEPT)
        self.register_buffer("x", torch.zeros(kept, features))
        self.register_buffer("y", torch.zeros(attributes, kept))
        self.register_buffer("missing", torch.zeros(attributes, kept))
        self.common = nn.Parameter(torch.zeros(features))
        self.relevance = nn.Parameter(torch.zeros(attributes, 1, features))
        self.sizes = nn.Parameter(torch.tensor([0.0, -1, -2.5]).repeat(attributes, 1))

    def fit(self, x: Tensor, y: Tensor, steps: int, learning_rate: float) -> None:
        """Maximise the marginal likelihood of standardised (basin, feature), (basin, attribute)."""
        kept = np.sort(np.random.default_rng(0).permutation(len(x))[:MOST_KEPT])
        self.x, self.y, self.missing = x[kept], y[kept].T.nan_to_num(), y[kept].T.isnan().float()

        def loss(_: int) -> Tensor:
            covariance = self._covariance()
            with torch.no_grad():
                precision = torch.cholesky_inverse(torch.linalg.cholesky(covariance))
                weights = precision @ self.y[..., None]
                # The likelihood's gradient in closed form, at a third of autograd's cost.
                slope = (precision - weights * weights.mT) / 2
            prior = (self.relevance.square().sum() + self.common.square().sum()) / 2
            return ((slope * covariance).sum() + prior / RELEVANCE_PRIOR**2)[None]

        train(self, loss, steps, learning_rate)
        if len(kept) < len(x):
            self._sum_up(x, y)

    @torch.no_grad()
    def predict(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """The mean and the deviation, (basin, attribute)."""
        means, variances = torch.zeros(2, len(self.y), len(x))
        for i, noise in enumerate(self._noise()):  # one at a time stays in the processor's cache
            kernel = partial(self._kernel, attribute=i)
            factor = torch.linalg.cholesky(self._covariance(i))
            whitened = partial(torch.linalg.solve_triangular, factor, upper=False)
            cross = whitened(kernel(self.x, x))
            own = kernel(x[:, None], x[:, None]).flatten()
            means[i] = (cross * whitened(self.y[i, :, None])).sum(0)
            variances[i] = (own - cross.square().sum(0)).clamp(min=0) + noise
        return means.T, variances.sqrt().T

    @torch.no_grad()
    def _sum_up(self, x: Tensor, y: Tensor) -> None:
        """Gives the kept basins the values that make them predict as a sparse process on all
        would. The deviations stay those of the kept ones, and cross-validation scales them."""
        from thalweg.basins.default.sparse import mean_at  # GPyTorch is slow to import

        kept, weights = self.x.double(), torch.zeros_like(self.y)
        for i, (values, noise) in enumerate(zip(y.T.double(), self._noise(), strict=True)):
            if (known := values.isfinite()).any():
                kernel = partial(self._kernel, attribute=i, nearest=0)
                mean = mean_at(kept, x[known].double(), values[known], kernel, noise)
                among = kernel(kept, kept) + JITTER * torch.eye(len(kept))
                weights[i], self.missing[i] = torch.linalg.solve(among, mean), 0
        self.y = (self._covariance() @ weights[..., None])[..., 0]

    def _kernel(
        self, a: Tensor, b: Tensor, attribute: int | slice = slice(None), nearest: float = 0.01
    ) -> Tensor:
        """Points count as at least `nearest` apart, since a distance of 0 has no gradient."""
        w = (self.common + self.relevance[attribute]).exp() / (2 * a.shape[-1] ** 0.5)
        a, b = a * w, b * w
        product = a @ b.mT
        squares = a.square().sum(-1)[..., None] + b.square().sum(-1)[..., None, :]
        distance = torch.add(squares, product, alpha=-2).clamp(min=nearest**2).sqrt()
        smooth, linear, _ = self.sizes[attribute].exp().movedim(-1, 0)[..., None, None]
        return smooth * (-distance).exp() + linear * product

    def _noise(self) -> Tensor:
        return self.sizes[:, 2:].exp() + 0.003

    def _covariance(self, attribute: int | slice = slice(None)) -> Tensor:
        noise = (self._noise() + UNKNOWN * self.missing)[attribute]
        return self._kernel(self.x, self.x, attribute) + noise.diag_embed()
