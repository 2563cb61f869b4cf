"""The mean of a Gaussian process on many points, from a few of them (Titsias 2009)."""

from collections.abc import Callable

import gpytorch
import torch
from torch import Tensor

Covariance = Callable[[Tensor, Tensor], Tensor]


class _Given(gpytorch.kernels.Kernel):
    def __init__(self, covariance: Covariance) -> None:
        super().__init__()
        self.covariance = covariance

    def forward(self, a: Tensor, b: Tensor, diag: bool = False, **_: object) -> Tensor:
        if diag:
            return self.covariance(a[:, None], b[:, None]).flatten()
        return self.covariance(a, b)


class _Process(gpytorch.models.ExactGP):
    def __init__(self, x: Tensor, y: Tensor, inducing: Tensor, covariance: Covariance) -> None:
        likelihood = gpytorch.likelihoods.GaussianLikelihood()
        super().__init__(x, y, likelihood)
        self.covariance = gpytorch.kernels.InducingPointKernel(
            _Given(covariance), inducing, likelihood
        )

    def forward(self, x: Tensor) -> gpytorch.distributions.MultivariateNormal:
        return gpytorch.distributions.MultivariateNormal(0 * x[:, 0], self.covariance(x))


@torch.no_grad()
def mean_at(
    inducing: Tensor, x: Tensor, y: Tensor, covariance: Covariance, noise: Tensor
) -> Tensor:
    process = _Process(x, y, inducing, covariance).to(x.dtype).eval()
    process.likelihood.noise = noise
    with gpytorch.settings.skip_posterior_variances(), gpytorch.settings.debug(False):
        return process(inducing).mean
