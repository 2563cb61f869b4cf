"""The temporal autoencoder: a week of weather as a few numbers."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from thalweg.lake.settings import Embedding
from thalweg.nn.training import train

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


def embed(
    weather: np.ndarray, training_days: int, settings: Embedding, checkpoint: Path | None = None
) -> np.ndarray:
    """(day, size) from standardised (day, feature), fitted on the first `training_days` alone."""
    padded = np.pad(weather, [(settings.days, 0), (0, 0)], mode="edge")
    windows = torch.tensor(padded, dtype=torch.float32).unfold(0, settings.days + 1, 1).mT
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(settings.seed)
        network = Autoencoder(weather.shape[1], settings.size)

    def loss(step: int) -> Tensor:
        batch = windows[np.random.default_rng([settings.seed, step]).choice(training_days, BATCH)]
        return (network(batch) - batch).square().mean()[None]

    train(network, loss, settings.steps, LEARNING_RATE, checkpoint=checkpoint)
    with torch.no_grad():
        return network.encode(windows).numpy()
