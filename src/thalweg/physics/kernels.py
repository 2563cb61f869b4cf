"""Gamma kernels, which spread rain over the time after it fell."""

import numpy as np
import scipy
from pydantic import Field
from scipy.special import gammainc

from thalweg.core.settings import Settings

LONGEST_DIRECT = 200  # weights; a longer kernel is faster by Fourier transform
LONGEST_WHOLE = 100_000  # steps; a longer source is faster in blocks that fit the cache


class Kernel(Settings):
    """The gamma density of `shape` α and `rate` β (per day), shifted by `delay` (days)."""

    shape: float = Field(gt=0)
    rate: float = Field(gt=0)
    delay: float = Field(ge=0)

    @property
    def lag(self) -> float:
        """The mean, in days."""
        return self.delay + self.shape / self.rate

    @property
    def reach(self) -> float:
        """The days after which less than a billionth is still to come."""
        return self.delay + (self.shape + 7 * self.shape**0.5 + 16) / self.rate

    def weights(self, step: float, most: int) -> np.ndarray:
        """The share of a step's rain that arrives 0, 1, 2… steps later, for at most `most`.

        Differences of the distribution function keep the mass of however sharp a kernel. They
        are centred on the steps, which keeps its mean.
        """
        edges = (np.arange(min(int(self.reach / step) + 2, most) + 1) - 0.5) * step
        arrived = gammainc(self.shape, self.rate * np.maximum(edges - self.delay, 0))
        return arrived[1:] - arrived[:-1]


def convolve(source: np.ndarray, weights: np.ndarray, before: float = 0) -> np.ndarray:
    """`source` through a kernel, taking it to have been constant at `before` until it starts."""
    if len(weights) <= LONGEST_DIRECT:
        return np.convolve(source - before, weights)[: len(source)] + before
    if len(source) > LONGEST_WHOLE:
        return scipy.signal.oaconvolve(source - before, weights)[: len(source)] + before
    size = scipy.fft.next_fast_len(len(source) + len(weights), real=True)
    product = scipy.fft.rfft(source - before, size) * scipy.fft.rfft(weights, size)
    return scipy.fft.irfft(product, size)[: len(source)] + before


def still_arriving(
    recent: np.ndarray, fed: np.ndarray, kernels: list[Kernel], step: float
) -> np.ndarray:
    """Of what kernels were fed (..., time), the part that has not all come out yet."""
    reach = int(max(kernel.reach for kernel in kernels) / step) + 2
    return np.concatenate([recent, fed[..., -reach:]], axis=-1)[..., -reach:]
