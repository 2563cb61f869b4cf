"""A fitted lake's forecasts from users' files."""

from typing import Any

import pandas as pd
import xarray as xr

from thalweg.core.climate import check_alike
from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.files.columns import Sources
from thalweg.files.lakes import read_past, read_process, read_weather
from thalweg.files.options import Reading
from thalweg.lake.casts import Casts, with_slots
from thalweg.lake.default.forecast import LakeForecaster
from thalweg.lake.default.model import Profiler
from thalweg.lake.fitted import Contents, LakeModel
from thalweg.lake.stratification import is_stratified
from thalweg.uq import carried, issuing
from thalweg.uq.forecast import hindcast_table

CHANCES = {"turnover": "of turnover (no warm stratification)", "ice": "of ice"}


def issue(
    contents: Contents,
    model: LakeModel,
    profiles: Sources | None,
    weather: Sources,
    ahead: Sources | None,
    options: dict[str, Any],
) -> issuing.Forecast:
    asked, options = issuing.apart(options)
    forecaster, path = forecaster_of(model), asked.get("state")
    new, process, reading = _read(contents, profiles, weather, options, carried.exists(path))
    owner = carried.fingerprint(contents, model.arrays())
    known = carried.resumed(path, owner, new, DAY)

    def member(tables: Sources, reading: Reading) -> xr.Dataset:
        days = read_weather(tables, None, reading)
        check_alike(days.to_dataframe(), contents.climate, is_ahead=True, sure=reading.units)
        return days.merge(process, join="left")

    weather_ahead = issuing.weather_ahead(ahead, reading, member, asked)
    result = issuing.issue(forecaster, known, weather_ahead, with_chances, **asked)
    shown = known.past.isel(time=slice(-issuing.SHOWN * result.sizes["time"], None))
    casts = Casts.from_slots(shown)
    recent = {
        "time": shown.indexes["time"][casts.day],
        "depth": casts.depth,
        "observed": casts.temperature,
    }
    return issuing.Forecast(result, pd.DataFrame(recent))


def hindcast(
    contents: Contents,
    model: LakeModel,
    profiles: Sources,
    weather: Sources,
    start: str,
    leads: list[int],
    options: dict[str, Any],
) -> pd.DataFrame:
    past = _read(contents, profiles, weather, options, False)[0]
    return hindcast_table(forecaster_of(model), past, start, leads, len(model.depths))


def forecaster_of(model: LakeModel) -> LakeForecaster:
    if not isinstance(model, Profiler):
        raise InputError("only the default model can forecast from observed profiles")
    # Format 1 centres its sunshine on each record, but a state needs one model throughout.
    return LakeForecaster(model.for_record(pd.date_range("2001", "2020-12-31")))


def with_chances(result: xr.Dataset) -> xr.Dataset:
    """By day: that the lake is no longer or not yet stratified, and that it has ice."""
    holds = {
        "turnover": ~is_stratified(result["samples"].values),
        "ice": result["ice_samples"].values > 0,
    }
    told = [
        f"The chance {words} is {holds[name][:, 0].mean():.0%} on the first day, and "
        f"{holds[name].any(axis=1).mean():.0%} on some day."
        for name, words in CHANCES.items()
    ]
    chances = {f"chance_{name}": ("time", each.mean(axis=0)) for name, each in holds.items()}
    return result.assign(chances).assign_attrs(chances="\n".join(told))


def _read(
    contents: Contents,
    profiles: Sources | None,
    weather: Sources,
    options: dict[str, Any],
    since: bool,
) -> tuple[xr.Dataset, xr.Dataset, Reading]:
    """The past, all of any process model's run, and how they were read."""
    source, process = options.pop("process", None), xr.Dataset()
    contents.check_process(source)
    reading = contents.columns.then(known_step=DAY, **options)
    days = read_past(weather, profiles, reading, contents.drivers, since)
    table = days[contents.drivers].to_dataframe().dropna()
    check_alike(table, contents.climate)
    if source is not None:
        modelled = read_process(source, reading)
        if len(missing := table.index.difference(modelled.index)):
            raise InputError(f"the process model has no profile on {missing[0]:%Y-%m-%d}")
        process["process"] = xr.DataArray(modelled, dims=["time", "process_depth"])
    return (
        with_slots(days.merge(process, join="left"), [*contents.drivers, "process"]),
        process,
        reading,
    )
