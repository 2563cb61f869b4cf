"""A paper's model as a whole: runs of an inverse model, each with a forward network on its
estimates. The registry gives a variant its `layer`, or the model that UBL trains on `after`."""

from collections.abc import Iterator
from pathlib import Path

import xarray as xr

from thalweg.basins.forward import WEATHER_INPUTS
from thalweg.basins.gauge import Gauge
from thalweg.basins.paper import attributes, flow, training, ubl
from thalweg.basins.saved import STUDY, Contents, Fitted
from thalweg.basins.settings import Forward, Inverse, Training, Tuned
from thalweg.basins.variables import WEATHER
from thalweg.core import registry
from thalweg.core.stored import Weights
from thalweg.uq.intervals import interval

NEEDED = WEATHER
MIN_SAMPLES = 100  # behind an estimate and its interval


def fit(basins: xr.Dataset, model: str, settings: Training) -> tuple[Fitted, xr.Dataset]:
    """The model, and its estimates of these basins."""
    from thalweg.basins.paper.tuning import tune  # Optuna is slow to import

    tuned, runs = tune(basins, model, settings.tuning, settings.inverse), range(settings.runs)
    inverses = [fit_inverse(basins, model, tuned, run, settings.inverse) for run in runs]
    members = [
        fit_member(basins, model, inverses[run], run, settings.inverse, settings.small)
        for run in runs
    ]
    fitted = assemble(basins, model, inverses, members, settings.inverse, settings.draws)
    return fitted, estimate(fitted, basins, 1)


def fit_inverse(
    basins: xr.Dataset,
    model: str,
    tuned: Tuned,
    run: int,
    settings: Inverse,
    earlier: Weights | None = None,
    checkpoint: Path | None = None,
) -> Weights:
    """`earlier` is the model that this one trains on after, if that is already fitted."""
    if after := registry.entry(STUDY, model).options.get("after"):
        earlier = earlier or fit_inverse(basins, after, tuned, run, settings)
        return ubl.fit(basins, earlier, model, tuned, run, settings, checkpoint)
    return training.fit(basins, model, tuned, run, settings, checkpoint)


def fit_member(
    basins: xr.Dataset,
    model: str,
    inverse: Weights,
    run: int,
    inverse_settings: Inverse,
    settings: Forward,
    checkpoint: Path | None = None,
) -> Weights:
    estimates = attributes.sample(basins, inverse, model, MIN_SAMPLES, inverse_settings)
    return flow.fit(basins, estimates["value"].values, run, settings, checkpoint)


def assemble(
    basins: xr.Dataset,
    model: str,
    inverses: list[Weights],
    members: list[Weights],
    settings: Inverse,
    draws: int,
) -> Fitted:
    contents = Contents(
        kind=model,
        attributes=basins["attribute"].values.tolist(),
        daily=[WEATHER_INPUTS],
        inverse=settings,
        inverses=len(inverses),
        draws=draws,
    )
    return Fitted(contents, inverses, members)


def estimate(fitted: Fitted, basins: xr.Dataset, samples: int) -> xr.Dataset:
    """The mean of the runs, whose samples take turns."""
    runs = xr.concat(_estimates(fitted, basins, samples), "run")
    drawn = runs["samples"].transpose("sample", "run", "basin", "attribute").values
    drawn = drawn.reshape(-1, *drawn.shape[2:])
    lower, upper = interval(drawn)
    return (
        runs.drop_vars("samples")
        .mean("run")
        .assign(
            samples=(("basin", "sample", "attribute"), drawn[:samples].swapaxes(0, 1)),
            lower=(("basin", "attribute"), lower),
            upper=(("basin", "attribute"), upper),
        )
    )


def bind(fitted: Fitted, basins: xr.Dataset) -> Iterator[Gauge]:
    """From each basin's weather and flow alone."""
    draws, (daily,) = fitted.contents.draws, fitted.contents.daily
    by_run = [flow.static_inputs(found, draws) for found in _estimates(fitted, basins, draws)]
    statics = [by_run[i % len(by_run)] for i in range(len(fitted.members))]
    return flow.bind(basins, fitted.members, statics, daily)


def describe(fitted: Fitted) -> list[str]:
    """Nothing, since it has held out no basins to tell its skill by."""
    return []


def _estimates(fitted: Fitted, basins: xr.Dataset, samples: int) -> list[xr.Dataset]:
    contents, count = fitted.contents, max(samples, MIN_SAMPLES)
    basins = basins.drop_dims("attribute", errors="ignore")
    named, settings = basins.assign_coords(attribute=contents.attributes), contents.inverse
    return [
        attributes.sample(named, weights, contents.kind, count, settings or Inverse())
        for weights in fitted.inverses
    ]
