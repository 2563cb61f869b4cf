"""A basins model bound to one gauge's record: weather → flow, from an explicit state.

The state is the LSTMs' `cells`, and whatever the feed of their daily inputs remembers. Each
network runs on its estimate of the attributes, which is draw 0, and on any further draws.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.basins import forward
from thalweg.basins.errors import errors_of
from thalweg.core.durations import DAY, YEAR
from thalweg.core.model import State, following, member_scores, moment
from thalweg.uq.residuals import Errors

SPIN_UP = 365  # days
SHIFTS = np.linspace(-10, 10, 8)  # days from the date to where each spin-up ends
CELLS = ("member", "network", "draw", "memory", "cell")
FEED_FLOW = "feed_flow"  # the daily input that has a feed's own flow, in the gauge's units


class Feed(Protocol):
    """Turns the weather into the networks' daily inputs."""

    def start(self, when: pd.Timestamp, members: int) -> State: ...

    def advance(self, state: State, weather: xr.Dataset) -> tuple[State, forward.Daily]:
        """Each input is by time, or by member and time."""


class BoundNetwork(NamedTuple):
    """A network with the names of its `daily` inputs, and its `static` ones by (draw, input).
    `feed_share` of its flow is the feed's own."""

    network: forward.Network
    daily: list[str]
    static: np.ndarray
    feed_share: float = 0


@dataclass(frozen=True)
class Gauge:
    """`record` has the weather and flow that the usual state and the errors come from. The
    networks give flow in multiples of `unit` mm/day."""

    record: xr.Dataset
    feed: Feed
    networks: list[BoundNetwork]
    unit: float
    widening: float = 1
    unusual: bool = False

    def start(self, when: pd.Timestamp, members: int) -> State:
        """The cells are the mean of spin-ups to this time of year in the record's years. They
        spread along what sets the wet spin-ups apart from the dry ones."""
        days = _spin_up_days(self.record.indexes["time"], when)
        scores, cells = member_scores(members), []
        for network, names, static, _ in self.networks:
            seen = forward.stacked(self._recorded, names).reshape(-1, len(names))
            daily = np.where(days[..., None] < len(seen), seen.take(days, 0, mode="clip"), np.nan)
            output, ends = network.advance(daily, static, None)
            flow = output[:, 0, -1]
            wetness = (flow - flow.mean()) / (flow.std() or 1)
            wetter = np.tensordot(wetness, ends, 1) / len(ends)
            cells.append(ends.mean(axis=0) + np.multiply.outer(scores, wetter))
        state = self.feed.start(when, members)
        return state.assign(cells=(CELLS, np.stack(cells, axis=1, dtype="float32")))

    def advance(self, state: State, weather: xr.Dataset) -> tuple[State, xr.Dataset]:
        """Gives the `flow` in mm/day, which is the mean of the `networks` on draw 0."""
        before = state["cells"].transpose(*CELLS).values
        after, daily = self.feed.advance(state.drop_vars("cells"), weather)
        flows, cells = [], []
        for i, (network, names, static, share) in enumerate(self.networks):
            shape = len(before), weather.sizes["time"], len(names)
            given = np.broadcast_to(forward.stacked(daily, names), shape)
            output, last = network.advance(given, static, before[:, i])
            flow = output.clip(min=0).astype(float)
            flows.append(flow + share * (daily[FEED_FLOW][:, None] - flow) if share else flow)
            cells.append(last)
        each = self.unit * np.stack(flows, axis=1)
        run = xr.Dataset(
            {
                "flow": (("member", "time"), each[:, :, 0].mean(axis=1), {"units": "mm day-1"}),
                "networks": (("member", "network", "draw", "time"), each),
            },
            {"time": weather["time"].values},
        )
        return after.assign(cells=(CELLS, np.stack(cells, axis=1))), run

    def with_errors(self, run: xr.Dataset, samples: int, seed: int) -> xr.Dataset:
        """The drawn attributes' effect on each network adds to the errors seen in the record."""
        networks = run["networks"].isel(member=0)
        changes = networks.values[:, 1:] - networks.values[:, :1]
        drawn = np.sqrt(np.square(changes).mean(axis=(0, 1))) if changes.size else 0
        return self.errors.around(run["flow"], samples, seed, drawn).assign(networks=networks)

    @cached_property
    def errors(self) -> Errors:
        return errors_of(self.simulated(), self.record["flow"].values, self.widening)

    def simulated(self) -> np.ndarray:
        """The flow on the record's own days."""
        state = self.start(self.record.indexes["time"][0], 1)
        return self.advance(state, self.record)[1]["flow"].values[0]

    @cached_property
    def _recorded(self) -> forward.Daily:
        return inputs_over(self.record, self.feed)


class WeatherFeed:
    """The weather as it is, with no memory."""

    def start(self, when: pd.Timestamp, members: int) -> State:
        return xr.Dataset(coords={"next": moment(when)})

    def advance(self, state: State, weather: xr.Dataset) -> tuple[State, forward.Daily]:
        return state.assign_coords(following(state, weather, DAY)), forward.weather_inputs(weather)


def inputs_over(record: xr.Dataset, feed: Feed) -> forward.Daily:
    """From the usual start."""
    return feed.advance(feed.start(record.indexes["time"][0], 1), record)[1]


def _spin_up_days(times: pd.Index, when: pd.Timestamp) -> np.ndarray:
    """(spin-up, day): rows of the record, whose whole years are joined in a ring. A record of
    under a year has rows beyond its end."""
    year = YEAR / DAY
    years = max(int((len(times) + 1) // year), 1)
    chosen = np.linspace(0, years - 1, len(SHIFTS)).round()
    ends = ((moment(when) - times[0]) / DAY % year + year * chosen + SHIFTS).round().astype(int)
    return (ends[:, None] + np.arange(-SPIN_UP, 0)) % int(years * year)
