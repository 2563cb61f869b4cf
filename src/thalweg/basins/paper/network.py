"""The inverse model: a year of weather and flow → h → that year again, and → attributes.

h = ReLU(layer([h→; h←])), from the last states of a bidirectional LSTM. The variants differ in
that layer alone.
"""

import numpy as np
import torch
import xarray as xr
from torch import Tensor, nn

from thalweg.basins.settings import Inverse
from thalweg.basins.variables import WEATHER
from thalweg.core import registry
from thalweg.core.errors import InputError
from thalweg.core.stored import Weights
from thalweg.nn import stochastic
from thalweg.nn.sequence import LSTM, Standardise, seeded
from thalweg.nn.stochastic import Layer
from thalweg.nn.training import restore

WINDOW = 365
STRIDE = WINDOW // 2
MIN_OBSERVED = 0.8  # share of a window's days
FLOW_OFFSET = 0.005  # mm/day, so that a dry stream has a logarithm
SERIES = len(WEATHER) + 1


class Network(nn.Module):
    def __init__(self, attributes: int, layer: type[Layer], settings: Inverse) -> None:
        super().__init__()
        self.series_scale, self.attribute_scale = Standardise(SERIES), Standardise(attributes)
        self.encoder = LSTM(SERIES, settings.units, WINDOW, bidirectional=True)
        self.layer = layer(2 * settings.units, settings.embedding)
        self.decoder = LSTM(settings.embedding, settings.units, 30)
        self.rebuild = nn.Linear(settings.units, SERIES)
        self.head = nn.Sequential(
            nn.Linear(settings.embedding, 128), nn.ReLU(), nn.Linear(128, attributes)
        )

    def read(self, windows: Tensor) -> Tensor:
        """(window, 2·units) from standardised (day, window, series)."""
        return torch.cat(self.encoder(windows)[1].unbind(), dim=-1)

    def embed(self, states: Tensor) -> Tensor:
        return self.layer(states).relu()

    def decode(self, h: Tensor) -> Tensor:
        return self.rebuild(self.decoder(h.expand(WINDOW, -1, -1))[0])


def layer_of(model: str) -> type[Layer]:
    options = registry.entry("basins", model).options
    return (
        layer_of(options["after"]) if "after" in options else getattr(stochastic, options["layer"])
    )


def load(weights: Weights, model: str, settings: Inverse) -> Network:
    with seeded(0):
        network = Network(len(weights["attribute_scale.mean"]), layer_of(model), settings)
    restore(network, weights)
    return network


def series_of(basins: xr.Dataset) -> Tensor:
    """(basin, time, series): the weather and the logarithm of the flow."""
    log_flow = np.log10(basins["flow"].values + FLOW_OFFSET)
    columns = [*(basins[name].values for name in WEATHER), log_flow]
    return torch.tensor(np.stack(columns, axis=-1), dtype=torch.float32)


def usable_windows(basins: xr.Dataset) -> Tensor:
    """(basin, window): which of the windows that overlap by half are complete enough."""
    complete = series_of(basins).isfinite().all(dim=-1).float()
    if complete.shape[1] >= WINDOW:
        usable = complete.unfold(1, WINDOW, STRIDE).mean(dim=-1) >= MIN_OBSERVED
    else:
        usable = torch.zeros(len(complete), 1, dtype=torch.bool)
    if (lacking := ~usable.any(dim=1)).any():
        name = basins["basin"].values[lacking.numpy(force=True)][0]
        raise InputError(f"basin {name} has no year with {MIN_OBSERVED:.0%} of its days observed")
    return usable
