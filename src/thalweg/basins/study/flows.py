"""Free simulations of the test years by the forward models, with intervals."""

import numpy as np
import xarray as xr

from thalweg.basins import forward
from thalweg.basins.default import flow as hybrid
from thalweg.basins.default.embedding import withheld
from thalweg.basins.gauge import errors_of, find_widening
from thalweg.basins.paper import flow as plain
from thalweg.basins.study.splits import held_out
from thalweg.core.stored import Weights
from thalweg.uq.intervals import LEVELS, calibration, interval
from thalweg.uq.scores import coverage, crps, nse


def sample_default(
    training: xr.Dataset,
    test: xr.Dataset,
    embedded: xr.Dataset,
    members: list[Weights],
    samples: int,
) -> xr.Dataset:
    """On all basins, with their observed attributes."""

    def simulate(period: xr.Dataset) -> np.ndarray:
        inputs = hybrid.inputs(period.drop_vars("flow"), embedded, training["attributes"].values)
        return hybrid.simulate(members, inputs)

    fitted, tested = simulate(training).mean(axis=0), simulate(test)
    widening = find_widening(fitted, training["flow"].values, withheld(training))
    return _summarise(training, test, fitted, tested, 0 * tested[0], widening, samples)


def sample_unseen(
    training: xr.Dataset,
    test: xr.Dataset,
    members: list[Weights],
    estimates: list[xr.Dataset],
    source: str,
    draws: int,
    samples: int,
    embedded: xr.Dataset | None = None,
) -> xr.Dataset:
    """On the unseen basins. Each member has its own `estimates`, if the source has any, and is
    also run on `draws` samples of them; their spread adds to the interval."""
    rows = held_out(training.sizes["basin"], "unseen")

    def simulate(period: xr.Dataset, draw: int | None = None) -> np.ndarray:
        weather, flows = period.isel(basin=rows).drop_vars("flow"), []
        for i, member in enumerate(members):
            own = estimates[i] if estimates else None
            static = plain.static_inputs(training, source, own, embedded, draw)[rows]
            flows.append(forward.simulate(member, plain.inputs(weather, static)))
        return np.stack(flows)

    fitted, tested = simulate(training).mean(axis=0), simulate(test)
    drawn = np.stack([simulate(test, draw) for draw in range(draws)]) if estimates else tested[None]
    extra = np.sqrt(np.square(drawn - tested).mean(axis=(0, 1)))
    training, test = training.isel(basin=rows), test.isel(basin=rows)
    bounds = interval(np.concatenate(drawn))
    alone = coverage(bounds[0], bounds[1], test["flow"].values, axis=-1)
    summary = _summarise(training, test, fitted, tested, extra, 1, samples)
    return summary.assign(coverage_attributes=("basin", alone))


def _summarise(
    training: xr.Dataset,
    test: xr.Dataset,
    fitted: np.ndarray,
    tested: np.ndarray,
    extra: np.ndarray,
    widening: float,
    samples: int,
) -> xr.Dataset:
    """`fitted` is the ensemble's flow in the training years, `tested` each member's in the test."""
    flow, observed = tested.mean(axis=0), test["flow"].values
    fields, inside = np.empty((3, *flow.shape), "float32"), np.empty((len(flow), len(LEVELS)))
    for i, rng in enumerate(np.random.default_rng(0).spawn(len(flow))):
        errors = errors_of(fitted[i], training["flow"].values[i], widening)
        fields[:2, i] = errors.interval(flow[i], extra[i])
        drawn = errors.sample(flow[i], extra[i], samples, rng)
        fields[2, i], inside[i] = crps(drawn, observed[i]), calibration(drawn, observed[i])
    series = zip(["flow", "lower", "upper", "crps"], [flow, *fields], strict=True)
    return xr.Dataset(
        {
            **{name: (("basin", "time"), values) for name, values in series},
            "member_nse": (("member", "basin"), nse(tested, observed, axis=-1)),
            "inside": (("basin", "nominal"), inside),
            "widening": widening,
        },
        {"basin": test["basin"], "time": test["time"], "nominal": LEVELS},
    )
