"""The temporal autoencoder: a week of weather as a few numbers."""

import numpy as np
import torch
from torch import Tensor, nn

from thalweg.core.stored import Weights
from thalweg.lake.settings import Embedding
from thalweg.nn.sequence import seeded
from thalweg.nn.training import export, restore, train

BATCH = 64
LEARNING_RATE = 0.02
DECODER_UNITS = 16


class Autoencoder(nn.Module):
    """An LSTM reads a window (batch, day, feature); a second rebuilds it from the last state."""

    def __init__(self, features: int, size: int) -> None:
        super().__init__()
        self.encoder = nn.LSTM(features, size, batch_first=True)
        self.decoder = nn.LSTM(size, DECODER_UNITS, batch_first=True)
        self.readout = nn.Linear(DECODER_UNITS, features)

    def encode(self, windows: Tensor) -> Tensor:
        return self.encoder(windows)[0][:, -1]

    def forward(self, windows: Tensor) -> Tensor:
        repeated = self.encode(windows)[:, None].expand(-1, windows.shape[1], -1)
        return self.readout(self.decoder(repeated)[0])


def fit(weather: np.ndarray, settings: Embedding, run: int) -> Weights:
    """On standardised (day, feature)."""
    windows = _windows(np.pad(weather, [(settings.days, 0), (0, 0)], mode="edge"), settings.days)
    seed = settings.seed, run
    with seeded(*seed):
        network = Autoencoder(weather.shape[1], settings.size)

    def loss(step: int) -> Tensor:
        batch = windows[np.random.default_rng([*seed, step]).choice(len(windows), BATCH)]
        return (network(batch) - batch).square().mean()[None]

    train(network, loss, settings.steps, LEARNING_RATE)
    return export(network) | {"days": np.array([settings.days])}


@torch.no_grad()
def encode(weights: Weights, weather: np.ndarray) -> np.ndarray:
    """(day, size), for all but the first `days`, which only fill the first window."""
    with seeded(0):
        network = Autoencoder(weather.shape[1], weights["encoder.weight_hh_l0"].shape[1])
    restore(network, {name: values for name, values in weights.items() if name != "days"})
    return network.encode(_windows(weather, int(weights["days"][0]))).numpy(force=True)


def _windows(weather: np.ndarray, days: int) -> Tensor:
    return torch.tensor(weather, dtype=torch.float32).unfold(0, days + 1, 1).mT
