"""PGL-LSTM: the baseline, with a penalty where density falls from one depth to the next."""

from torch import Tensor

from thalweg.lake.paper import lstm
from thalweg.lake.paper.network import Profiles


class Network(lstm.Network):
    def physics_loss(self, predicted: Profiles, observed: Tensor) -> Tensor:
        fall = -self.standard_density(predicted.temperature).diff(dim=1)
        return fall.relu().mean((1, 2))
