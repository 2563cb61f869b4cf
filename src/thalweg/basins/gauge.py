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
from thalweg.basins.errors import NO_ERRORS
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
    `feed_share` of its flow is the feed's own. Its `twin` takes the last observed flow too."""

    network: forward.Network
    daily: list[str]
    static: np.ndarray
    feed_share: float = 0
    twin: forward.Network | None = None

    def inputs(self, daily: forward.Daily) -> np.ndarray:
        """Its own of them, with no observed flow unless `daily` has `LAST_SEEN`."""
        told = forward.LAST_SEEN * self.network.is_updated
        return forward.stacked(dict.fromkeys(told, np.array(np.nan)) | {**daily}, self.daily + told)


@dataclass(frozen=True)
class Gauge:
    """`record` has the weather that the usual state comes from. The networks give flow in
    multiples of `unit` mm/day. The feed's own flow gets `lean` of the whole, on top of its share
    in each network, and the blend is multiplied by `gain`."""

    record: xr.Dataset
    feed: Feed
    networks: list[BoundNetwork]
    unit: float
    errors: Errors = NO_ERRORS
    lean: float = 0
    gain: float = 1
    unusual: bool = False

    def start(self, when: pd.Timestamp, members: int) -> State:
        """The cells are the mean of spin-ups to this time of year in the record's years. They
        spread along what sets the wet spin-ups apart from the dry ones."""
        days = _spin_up_days(self.record.indexes["time"], when)
        scores, cells = member_scores(members), []
        for bound in self.networks:
            seen = bound.inputs(self.recorded)
            seen = seen.reshape(-1, seen.shape[-1])
            daily = np.where(days[..., None] < len(seen), seen.take(days, 0, mode="clip"), np.nan)
            output, ends = bound.network.advance(daily, bound.static, None)
            flow = output[:, 0, -1]
            wetness = (flow - flow.mean()) / (flow.std() or 1)
            wetter = np.tensordot(wetness, ends, 1) / len(ends)
            cells.append(ends.mean(axis=0) + np.multiply.outer(scores, wetter))
        state = self.feed.start(when, members)
        return state.assign(cells=(CELLS, np.stack(cells, axis=1, dtype="float32")))

    def advance(self, state: State, weather: xr.Dataset) -> tuple[State, xr.Dataset]:
        """Gives the `flow` in mm/day, which is the mean of the `networks` on draw 0, and the
        first member's daily `inputs`."""
        before = state["cells"].transpose(*CELLS).values
        after, daily = self.feed.advance(state.drop_vars("cells"), weather)
        flows, cells = [], []
        for i, bound in enumerate(self.networks):
            given = bound.inputs(daily)
            given = np.broadcast_to(given, (len(before), *given.shape[-2:]))
            output, last = bound.network.advance(given, bound.static, before[:, i])
            flow, share = output.clip(min=0).astype(float), self.share_in(bound)
            flows.append(flow + share * (daily[FEED_FLOW][:, None] - flow) if share else flow)
            cells.append(last)
        each = self.gain * self.unit * np.stack(flows, axis=1)
        inputs = forward.stacked(daily, list(daily))
        run = xr.Dataset(
            {
                "flow": (("member", "time"), each[:, :, 0].mean(axis=1), {"units": "mm day-1"}),
                "networks": (("member", "network", "draw", "time"), each),
                "inputs": (("time", "input"), inputs.reshape(-1, *inputs.shape[-2:])[0]),
            },
            {"time": weather["time"].values, "input": list(daily)},
        )
        return after.assign(cells=(CELLS, np.stack(cells, axis=1))), run

    def with_errors(self, run: xr.Dataset, samples: int, seed: int) -> xr.Dataset:
        """The drawn attributes' effect on each network adds to the errors seen in the record."""
        networks = run["networks"].isel(member=0)
        changes = networks.values[:, 1:] - networks.values[:, :1]
        drawn = np.sqrt(np.square(changes).mean(axis=(0, 1))) if changes.size else 0
        return self.errors.around(run["flow"], samples, seed, drawn).assign(networks=networks)

    def simulated(self) -> np.ndarray:
        return self.run()["flow"].values[0]

    def run(self) -> xr.Dataset:
        """Over the record's own days."""
        return self.advance(self.start(self.record.indexes["time"][0], 1), self.record)[1]

    def share_in(self, network: BoundNetwork) -> float:
        """Of the feed's flow."""
        return self.lean + (1 - self.lean) * network.feed_share

    @cached_property
    def recorded(self) -> forward.Daily:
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
