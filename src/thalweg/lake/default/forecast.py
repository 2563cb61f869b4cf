"""Forecasts of profiles: the errors that the casts have shown, which then fade.

Every forecast takes the same random numbers, so that a hindcast repeats it exactly.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.durations import DAY
from thalweg.lake.casts import SLOTTED
from thalweg.lake.default.ice_errors import ice_samples
from thalweg.lake.default.model import Profiler, conditions
from thalweg.lake.default.noise import SENSOR, Noise, features
from thalweg.lake.default.updating import REMEMBERED, Known, known_at
from thalweg.lake.samples import start_mix, with_intervals
from thalweg.physics.column import stabilise
from thalweg.uq.intervals import interval

DRAWN = 200  # samples at least
LONGEST_MEMORY = 60  # days; a fit may find far more, but an error does not outlast its season
STREAM = 5


class Days(NamedTuple):
    """What the errors do to each day's `profiles`; see `Noise.design`. The `departures` (day,
    member, depth) are those of the unknown start."""

    profiles: np.ndarray
    design: np.ndarray
    nugget: np.ndarray
    departures: np.ndarray


class Draws(NamedTuple):
    """The errors at the issue, and by lead the `shocks` since then and a cast's `own` error."""

    first: np.ndarray
    shocks: np.ndarray
    own: np.ndarray
    starts: np.ndarray


@dataclass(frozen=True)
class LakeForecaster:
    model: Profiler
    step: pd.Timedelta = field(default=DAY, init=False)
    observed: tuple[str, ...] = field(default=SLOTTED, init=False)
    remembered: int = field(default=REMEMBERED, init=False)

    @property
    def lighter(self) -> Profiler:
        ends = [0, -1]
        return replace(
            self.model, depths=self.model.depths[ends], support=self.model.support[:, ends]
        )

    @property
    def noise(self) -> Noise:
        return self.model.noise._replace(memory=self.model.noise.memory.clip(max=LONGEST_MEMORY))

    def ahead(
        self, run: xr.Dataset, past: xr.Dataset, runs: list[xr.Dataset], samples: int, seed: int
    ) -> xr.Dataset:
        (known,) = known_at(np.array([run.sizes["time"] - 1]), self.noise, run, past)
        leads, count = 1 + np.arange(runs[0].sizes["time"]), max(samples, DRAWN * min(len(runs), 2))
        draws = self._draws(leads[-1], count, runs[0].sizes["member"], seed)
        traces = np.resize(np.random.default_rng(seed).permutation(len(runs)), count)
        drawn, ice = (
            np.empty((count, len(leads), len(self.model.depths))),
            np.empty((count, len(leads))),
        )
        first, centres = self._days(runs[0]), []
        for i, each in enumerate(runs):
            days, own = self._days(each)._replace(departures=first.departures), traces == i
            some = Draws(
                draws.first[own], draws.shocks[:, own], draws.own[:, own], draws.starts[own]
            )
            centre, drawn[own] = self._profiles(days, leads, known, some)
            centres.append(centre)
            folds = np.concatenate([run["fold_ice"][:1, :, -30:], each["fold_ice"][:1]], axis=-1)
            found = ice_samples(folds, np.arange(folds.shape[-1]), max(own.sum(), 1), seed + i)
            ice[own] = found[: own.sum(), -len(leads) :]
        central = stabilise(np.mean(centres, axis=0))
        result = with_intervals(central, drawn, runs[0]["time"], self.model.depths, count)
        last = past.indexes["time"][-1] - min(known.age, REMEMBERED) * DAY
        told = f"The last cast that was used is of {last:%Y-%m-%d}."
        return result.assign(ice_samples=(("sample", "time"), ice, {"units": "m"})).assign_attrs(
            observations=told if known.age < REMEMBERED / 2 else "There is no recent cast."
        )

    def along(
        self, run: xr.Dataset, past: xr.Dataset, issues: np.ndarray, leads: np.ndarray
    ) -> xr.Dataset:
        found = np.empty((3, len(issues), len(self.model.depths)))
        for pairs, central, drawn in self.issued(run, past, issues, leads):
            found[:, pairs] = central, *interval(drawn)
        names = ["temperature", "lower", "upper"]
        fields = {name: (("pair", "depth"), each) for name, each in zip(names, found, strict=True)}
        return xr.Dataset(fields, {"depth": self.model.depths})

    def issued(
        self, run: xr.Dataset, past: xr.Dataset, issues: np.ndarray, leads: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """For each issue: the places of its pairs, their estimates, and their samples."""
        by_issue, first = pd.Series(leads).groupby(issues).indices, issues.min()
        days = self._days(run.isel(time=slice(first, None)))
        draws = self._draws(leads.max(), DRAWN, run.sizes["member"], 0)
        knowns = known_at(np.array(list(by_issue)), self.noise, run, past)
        for (issue, pairs), known in zip(by_issue.items(), knowns, strict=True):
            own = Days(*(values[issue - first + leads[pairs]] for values in days))
            yield pairs, *self._profiles(own, leads[pairs], known, draws)

    def _days(self, run: xr.Dataset) -> Days:
        noise, depths, at = self.noise, self.model.depths, conditions(run)
        design, sigma = noise.loads(features(at, depths), depths[-1])
        members = run["temperature"].values.swapaxes(0, 1)
        nugget = np.hypot(noise.nugget * sigma, SENSOR)
        return Days(at.profiles, design, nugget, members[:, 1:] - members[:, :1])

    def _draws(self, days: int, count: int, members: int, seed: int) -> Draws:
        """In opposite pairs, so that few samples are not biased. More days change no others."""
        process, rng = self.noise.process(), np.random.default_rng([seed, STREAM])
        half = rng.standard_normal((days + 1, (count + 1) // 2, len(process.memory) + 1))
        half /= np.sqrt(np.mean(half**2, axis=1, keepdims=True))
        normal = np.stack([half, -half], axis=2).reshape(days + 1, -1, half.shape[-1])[:, :count]
        kept = np.exp(-1 / process.memory)
        shocks = np.sqrt(1 - kept**2) * (
            normal[1:, :, 1:] @ np.linalg.cholesky(process.covariance).T
        )
        for day in range(1, days):
            shocks[day] += kept * shocks[day - 1]
        return Draws(
            normal[0, :, 1:], shocks, normal[1:, :, :1], start_mix(count, members - 1, seed)
        )

    def _profiles(
        self, days: Days, leads: np.ndarray, known: Known, draws: Draws
    ) -> tuple[np.ndarray, np.ndarray]:
        """The estimate (lead, depth) and its samples. The filter knows the stretch by its slope
        alone, so its true curve comes back only as the last cast is forgotten."""
        noise, depths = self.noise, self.model.depths
        memory = np.repeat(noise.memory, len(noise.knots) + 1)
        kept = np.exp(-leads[:, None, None] / memory)
        root = np.linalg.cholesky(known.covariance + 1e-9 * np.eye(len(memory)))
        mean, scale = kept * known.mean, known.scale(leads)[:, None, None]
        state = mean + scale * (kept * (draws.first @ root.T) + draws.shocks[leads - 1])
        central = days.profiles + (mean @ days.design.mT)[:, 0]
        drawn = days.profiles[:, None] + state @ days.design.mT
        drawn += scale * draws.own[leads - 1] * days.nugget[:, None]
        is_stretch = slice(len(noise.knots), None, len(noise.knots) + 1)
        for i, forgotten in enumerate(1 - np.exp(-(known.age + leads) / noise.memory.max())):
            stretch, profile = state[i][:, is_stretch], days.profiles[i]
            curved = np.interp(np.outer(np.exp(stretch @ noise.stretch), depths), depths, profile)
            straight = profile + stretch @ days.design[i][:, is_stretch].T
            drawn[i] += forgotten * (curved - straight + draws.starts @ days.departures[i])
        stable = stabilise(drawn.reshape(-1, len(depths))).reshape(drawn.shape)
        return stabilise(central), stable.swapaxes(0, 1)
