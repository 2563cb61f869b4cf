"""The networks' forecasts when they are told the flows up to an issue, and none after it."""

from dataclasses import dataclass

import numpy as np
import torch
import xarray as xr
from torch import Tensor

from thalweg.basins.forward import last_seen, tensor
from thalweg.basins.gauge import FEED_FLOW, BoundNetwork, Gauge
from thalweg.uq.updating import Guide, Seen

LONGEST = 7  # days, beyond which the errors' own persistence tells as much


@dataclass(frozen=True)
class Told:
    gauge: Gauge

    def along(self, run: xr.Dataset, seen: Seen) -> Guide:
        def guide(rows: np.ndarray, leads: np.ndarray) -> np.ndarray:
            days = rows + np.arange(1, min(leads.max(), LONGEST) + 1)[:, None]
            later = run["inputs"].values.take(days, axis=0, mode="clip")
            flows = np.r_[self._flows(run, seen, rows, later), np.full((1, len(rows)), np.nan)]
            return flows.take(leads - 1, axis=0, mode="clip").T

        return guide

    def ahead(self, run: xr.Dataset, seen: Seen, runs: list[xr.Dataset]) -> np.ndarray:
        row, found = seen.latest[-1], np.full((len(runs), runs[0].sizes["time"]), np.nan)
        since = run["inputs"].values[row + 1 :]
        if row >= 0 and len(since) < LONGEST:
            later = np.stack([np.r_[since, each["inputs"].values][:LONGEST] for each in runs], 1)
            flows = self._flows(run, seen, np.full(len(runs), row), later)[len(since) :]
            found[:, : len(flows)] = flows.T
        return found

    @torch.no_grad()
    def _flows(
        self, run: xr.Dataset, seen: Seen, rows: np.ndarray, later: np.ndarray
    ) -> np.ndarray:
        """(day, issue), from the inputs (day, issue, input) that follow each of the `rows`."""
        names, unit = run.indexes["input"], self.gauge.unit
        past, observed = (
            tensor(run["inputs"].values)[:, None],
            tensor(seen.observed / unit)[:, None],
        )
        feed = past[..., names.get_loc(FEED_FLOW)]
        unseen = torch.full(later.shape[:2], torch.nan)
        at_issue = (torch.cat([each[rows].T, unseen]) for each in (observed, feed))
        told, told_later = last_seen(observed, feed), last_seen(*at_issue)[1:]

        def flows(bound: BoundNetwork) -> Tensor:
            network = bound.twin or bound.network
            own, static = names.get_indexer(bound.daily), tensor(bound.static)
            x = network.encoded(torch.cat([past[..., own], told], dim=-1), static)
            hidden, cell = (each[rows][None] for each in network.lstm.every_state(x[:, 0]))
            return network(
                torch.cat([tensor(later)[..., own], told_later], -1), static, (hidden, cell)
            )[0]

        mean = torch.stack([flows(bound).clamp(min=0) for bound in self.gauge.networks]).mean(0)
        return unit * mean.numpy(force=True).astype(float)
