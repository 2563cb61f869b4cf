"""Forecasts of flow: a model's simulation, moved by what the gauge has shown."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import ndtri

from thalweg.core.model import Model
from thalweg.uq.intervals import interval
from thalweg.uq.residuals import BOUND, Errors, start_error
from thalweg.uq.scores import crps
from thalweg.uq.updating import Guide, Outlook, Pairs, Seen, Updating

DRAWN = 1000  # samples at least, behind an ensemble's interval and any chance
EVEN_SCORES = ndtri((np.arange(40) + 0.5) / 40)[:, None]
AT_ONCE = 100_000  # pairs of issue and lead


class Guided(Protocol):
    """A model that can be told the observed flow itself."""

    def along(self, run: xr.Dataset, seen: Seen) -> Guide: ...

    def ahead(self, run: xr.Dataset, seen: Seen, runs: list[xr.Dataset]) -> np.ndarray:
        """(trace, time)."""


@dataclass(frozen=True)
class FlowForecaster:
    model: Model
    step: pd.Timedelta
    errors: Errors
    updating: Updating
    guided: Guided | None = None
    observed: tuple[str, ...] = field(default=("flow",), init=False)

    @property
    def lighter(self) -> Model:
        return self.model

    @property
    def remembered(self) -> int | None:
        return None if self.guided else self.updating.remembered(self.step)

    def ahead(
        self, run: xr.Dataset, past: xr.Dataset, runs: list[xr.Dataset], samples: int, seed: int
    ) -> xr.Dataset:
        seen, flows = self._seen(run, past), np.array([each["flow"].values[0] for each in runs])
        age, steps = len(seen.latest) - 1 - seen.latest[-1], flows.shape[1]
        before = np.c_[np.full(len(flows), seen.simulated[-1]), flows[:, :-1]]
        guides = self.guided.ahead(run, seen, runs) if self.guided else np.nan * flows
        rows, leads = np.full(steps, seen.latest[-1]), age + 1 + np.arange(steps)
        outlooks = [
            self.updating.outlook(Pairs(rows, leads, *trace), seen, self.errors)
            for trace in zip(flows, before, guides, strict=True)
        ]
        extra, rng = start_error(runs[0]["flow"].values), np.random.default_rng(seed)
        known = age if seen.latest[-1] >= 0 else np.inf
        drawn = self.errors.scores(max(samples, DRAWN), steps, rng, known)
        # Evenly spread at each time, in the order drawn, so that few samples give steady bounds.
        drawn = ndtri((drawn.argsort(axis=0).argsort(axis=0) + 0.5) / len(drawn))
        traces = np.resize(rng.permutation(len(runs)), len(drawn))
        for i, outlook in enumerate(outlooks):
            drawn[traces == i] = outlook.at(drawn[traces == i], self.errors, extra)
        flow = np.mean([outlook.centre for outlook in outlooks], axis=0)
        lower, upper = interval(drawn) if runs[1:] else self._bounds(outlooks[0], extra)
        series = {"flow": flow, "lower": np.minimum(lower, flow), "upper": np.maximum(upper, flow)}
        result = xr.Dataset({k: ("time", v) for k, v in series.items()}, {"time": runs[0]["time"]})
        return result.assign(samples=(("sample", "time"), drawn)).assign_attrs(
            _readings(past, seen)
        )

    def along(
        self,
        run: xr.Dataset,
        past: xr.Dataset,
        issues: np.ndarray,
        leads: np.ndarray,
        truth: np.ndarray | None = None,
    ) -> xr.Dataset:
        """Given the `truth` by time, with the `crps` too."""
        seen, extras, found = self._seen(run, past), start_error(run["flow"].values), []
        guides, rows = np.full(len(issues), np.nan), seen.latest[issues]
        targets, flow = issues + leads, seen.simulated
        if self.guided:
            told, (starts, start) = (
                self.guided.along(run, seen),
                np.unique(rows, return_inverse=True),
            )
            spans, span = np.unique(targets - rows, return_inverse=True)
            guides = told(starts.clip(0), spans)[start, span]
        every = Pairs(rows, targets - rows, flow[targets], flow[targets - 1], guides)
        for first in range(0, len(issues), AT_ONCE):
            part = slice(first, first + AT_ONCE)
            outlook = self.updating.outlook(Pairs(*(v[part] for v in every)), seen, self.errors)
            extra = extras[targets[part]]
            found.append([outlook.centre, *self._bounds(outlook, extra)])
            if truth is not None:
                drawn = outlook.at(EVEN_SCORES + 0 * extra, self.errors, extra)
                found[-1].append(crps(drawn, truth[targets[part]]))
        columns = zip(["flow", "lower", "upper", "crps"], np.hstack(found), strict=False)
        return xr.Dataset({name: ("pair", values) for name, values in columns})

    def _seen(self, run: xr.Dataset, past: xr.Dataset) -> Seen:
        observed = past["flow"].values.astype(float)
        return self.updating.seen(run["flow"].values[0], observed, self.errors, self.step)

    def _bounds(self, outlook: Outlook, extra: np.ndarray) -> np.ndarray:
        return outlook.at(np.outer([-BOUND, BOUND], 1 + 0 * extra), self.errors, extra)


def _readings(past: xr.Dataset, seen: Seen) -> dict[str, str]:
    last, times = seen.latest[-1], past.indexes["time"]
    told = (
        f"The last reading that was used is of {times[last]}."
        if last >= 0
        else "There is no recent reading."
    )
    if distrusted := np.isfinite(past["flow"].values[last + 1 :]).sum():
        told += f" Left out, as a spike or a stuck sensor: {distrusted} after it."
    return {"observations": told}
