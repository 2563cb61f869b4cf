"""Users' profiles, weather and process model, as the dataset that every lake model takes."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.durations import DAY
from thalweg.core.errors import InputError
from thalweg.core.model import SPREAD
from thalweg.files import gaps, joins, series
from thalweg.files.bathymetry import read_bathymetry
from thalweg.files.columns import File, Sources, Wanted, check_options, open_files, refuse_absent
from thalweg.files.formats import Source
from thalweg.files.options import Reading
from thalweg.files.profiles import open_profiles, read_profiles
from thalweg.files.steps import COMPLETE
from thalweg.files.table import announce

CELSIUS, METRES = {"units": "degC"}, {"units": "m"}
CLEAREST = 80  # m; the Secchi depth of pure water
STEFAN_BOLTZMANN = 5.67e-8
DRIVERS = ["air_temperature", "shortwave", "longwave", "humidity", "wind", "rain"]
DRIVERS += ["inflow", "inflow_temperature", "oxygenation_flow"]


def _saturation(air: pd.Series) -> pd.Series:
    """In hPa."""
    return 6.108 * np.exp(17.27 * air / (air + 237.3))


def _longwave(weather: pd.DataFrame) -> pd.Series:
    """Brutsaert's (1975) clear sky, with clouds as black bodies (Crawford and Duchon 1999)."""
    air, cloud = weather["air_temperature"], weather["cloud"]
    vapour = weather.get("humidity", 70) / 100 * _saturation(air)
    clear = 1.24 * (vapour / (air + 273.15)) ** (1 / 7)
    return (cloud + (1 - cloud) * clear) * STEFAN_BOLTZMANN * (air + 273.15) ** 4


# What stands in for a driver that the files lack.
DERIVED: dict[str, tuple[list[str], Callable[[pd.DataFrame], pd.Series]]] = {
    "air_temperature": (["tmax", "tmin"], lambda w: (w["tmax"] + w["tmin"]) / 2),
    "wind": (["wind_u", "wind_v"], lambda w: (w["wind_u"] ** 2 + w["wind_v"] ** 2) ** 0.5),
    "humidity": (
        ["dew_point"],
        lambda w: (100 * _saturation(w["dew_point"]) / _saturation(w["air_temperature"])).clip(
            upper=100
        ),
    ),
    "longwave": (["cloud"], _longwave),
}


def read_lake(
    profiles: Sources,
    weather: Sources,
    process: Sources | None,
    reading: Reading,
    bathymetry: Source | None = None,
    secchi: float | None = None,
) -> xr.Dataset:
    """Its attributes are the `reading` for more weather like this, and a `summary`."""
    if secchi is not None and not 0 < secchi <= CLEAREST:
        raise InputError(f"the Secchi depth must be above 0 and at most {CLEAREST} m, not {secchi}")
    files = open_profiles(profiles, reading)
    observed, lake = read_profiles(files), read_weather(weather, process, reading, beside=files)
    kept, span = within(observed, lake), _span(observed)
    told = [file.summary() for file in files[:3]]
    told += [f"and {len(files) - 3} more files"] * (len(files) > 3)
    told.append(
        f"{span}: {len(observed):,} temperatures on {observed['time'].nunique():,} days, "
        f"down to {observed['depth'].max():g} m."
    )
    if bathymetry is not None:
        area, read = read_bathymetry(bathymetry, kept["depth"].max(), reading)
        lake.coords["area_depth"] = "area_depth", area.index.to_numpy(), METRES
        lake["area"] = "area_depth", area.to_numpy(), {"units": "m2"}
        told.append(read)
    if secchi is not None:
        lake["secchi"] = (), float(secchi), METRES
    lake.attrs["summary"] = "\n".join([*told, lake.attrs["summary"]])
    return _with_observed(lake, kept)


def read_days(
    weather: Sources,
    process: Sources | None,
    profiles: Sources | None,
    reading: Reading,
    drivers: list[str],
) -> xr.Dataset:
    """For a fitted model: its `drivers`, and any `profiles` on their days."""
    files = [] if profiles is None else open_profiles(profiles, reading)
    days = read_weather(weather, process, reading, drivers, files)
    return _with_observed(days, within(read_profiles(files), days)) if files else days


def read_past(
    weather: Sources, profiles: Sources | None, reading: Reading, drivers: list[str], since: bool
) -> xr.Dataset:
    """For a forecast, which may have no casts. If it goes on `since` a saved state, days before
    this weather are kept for their casts."""
    files = [] if profiles is None else open_profiles(profiles, reading)
    if not files:
        return read_weather(weather, None, reading, drivers)
    observed = read_profiles(files)
    days = read_weather(weather, None, reading, drivers, files, observed["time"].max())
    times = days.indexes["time"]
    if since:
        days = days.reindex(time=pd.date_range(min(times[0], observed["time"].min()), times[-1]))
    kept = observed[observed["time"].isin(days.indexes["time"])]
    if left_out := len(observed) - len(kept):
        announce(f"{left_out} observations on days without weather are left out")
    return _with_observed(days, kept)


def within(observed: pd.DataFrame, days: xr.Dataset) -> pd.DataFrame:
    kept = observed[observed["time"].isin(days.indexes["time"])]
    if kept.empty:
        raise InputError(
            f"no profile lies within the days of the weather: they run from {_span(observed)}"
        )
    if left_out := len(observed) - len(kept):
        announce(f"{left_out} observations on days without weather are left out")
    return kept


def _span(observed: pd.DataFrame) -> str:
    return f"{observed['time'].min():%Y-%m-%d} to {observed['time'].max():%Y-%m-%d}"


def _with_observed(days: xr.Dataset, kept: pd.DataFrame) -> xr.Dataset:
    return days.assign(
        observed=("observation", kept["temperature"].to_numpy(), CELSIUS)
    ).assign_coords(
        observed_time=("observation", kept["time"].to_numpy()),
        observed_depth=("observation", kept["depth"].to_numpy(), METRES),
    )


def read_own(
    profiles: list[Path],
    weather: list[Path],
    process: list[Path],
    reading: Reading,
    bathymetry: Path | list[Path] | None = None,
    secchi: float | None = None,
) -> xr.Dataset:
    """As a step of the pipeline."""
    if isinstance(bathymetry, list):
        bathymetry = bathymetry[0] if bathymetry else None
    lake = read_lake(profiles, weather, process or None, reading, bathymetry, secchi)
    print(lake.attrs["summary"])
    return lake


def read_weather(
    weather: Sources,
    process: Sources | None,
    reading: Reading,
    drivers: list[str] | None = None,
    beside: list[File] | None = None,
    last_cast: pd.Timestamp | None = None,
) -> xr.Dataset:
    """The `drivers`, or all that there are, on the days that the process model shares with them.
    The options may also be meant for the files `beside` these."""
    names = [*(drivers or DRIVERS), *(name for parts, _ in DERIVED.values() for name in parts)]
    wanted = {name: Wanted.of(name, name, reading) for name in names}
    files = open_files(weather, list(wanted.values()), reading)
    check_options([*files, *(beside or [])], reading)
    found, derived = _gather(files, wanted, drivers)
    step = joins.coarsest(found, ("air_temperature", "tmax"))
    table = joins.joined(found, step, ("air_temperature", "tmax"), reading)
    if last_cast:
        times = pd.DatetimeIndex(table.index)
        evening = (last_cast + DAY - pd.Timedelta("1s")).tz_localize(times.tz, ambiguous=False)
        table = table.reindex(joins.up_to(evening, times, step))
    told = [*(file.summary() for file in files), joins.period(table, step)]
    for name in derived:
        table[name] = DERIVED[name][1](table)
        told.append(f"{name} is derived from {' and '.join(DERIVED[name][0])}.")
    days = _by_day(gaps.filled(table.filter(drivers or DRIVERS), step), step).to_xarray()
    if days.sizes["time"] < (1 if reading.known_step else 2):
        raise InputError("the weather needs two whole days or more")
    days.attrs = {
        "reading": joins.remembered(reading, found, table.index).model_dump_json(),
        "summary": "\n".join(told),
    }
    return days if process is None else _with_process(days, process, reading)


def _gather(
    files: list[File], wanted: dict[str, Wanted], drivers: list[str] | None
) -> tuple[list[series.Series], list[str]]:
    """The series, and the drivers that are to be derived from them."""
    named = [each.column for each in wanted.values() if each.column]

    def is_there(name: str) -> bool:
        return any(file.find(wanted[name], named) for file in files)

    asked = drivers or DRIVERS
    derived = [
        n
        for n, (parts, _) in DERIVED.items()
        if n in asked and not is_there(n) and all(map(is_there, parts))
    ]
    read = [n for n in asked if n not in derived] + [
        part for n in derived for part in DERIVED[n][0]
    ]
    if "air_temperature" in read and not is_there("air_temperature"):
        refuse_absent(files, wanted["air_temperature"])
    needed = {*(drivers or ["air_temperature"]), *(part for n in derived for part in DERIVED[n][0])}
    return series.gather(files, [wanted[name] for name in read], needed), derived


def _by_day(table: pd.DataFrame, step: pd.Timedelta) -> pd.DataFrame:
    days = table.groupby(pd.DatetimeIndex(table.index).tz_localize(None).normalize())
    is_whole = days.size() >= COMPLETE * (DAY // step)  # the first and last may be partial
    means = days.mean()[is_whole]
    totals = means.columns.intersection(["rain", "rain" + SPREAD])
    return means.assign(**{name: means[name] * (DAY / step) for name in totals}).rename_axis("time")


def read_process(process: Sources, reading: Reading) -> pd.DataFrame:
    """By time and depth."""
    shared_options = {"time_format", "decimal", "temperature_unit"}
    long = read_profiles(
        open_profiles(process, Reading(**reading.model_dump(include=shared_options)))
    )
    modelled = long.pivot_table(index="time", columns="depth", values="temperature")
    return modelled.interpolate("index", axis="columns", limit_direction="both")


def _with_process(days: xr.Dataset, process: Sources, reading: Reading) -> xr.Dataset:
    modelled = read_process(process, reading)
    shared = days.sel(time=slice(modelled.index[0], modelled.index[-1]))
    times = shared.indexes["time"]
    if times.empty or modelled.shape[1] < 2:
        raise InputError("the process model needs two depths or more, on the days of the weather")
    if len(missing := times.difference(modelled.index)):
        raise InputError(f"the process model has no profile on {missing[0]:%Y-%m-%d}")
    if left_out := days.sizes["time"] - len(times):
        announce(f"{left_out} days of weather lie outside the process model's run")
    return shared.assign(
        process=(("time", "process_depth"), modelled.loc[times].to_numpy(), CELSIUS)
    ).assign_coords(process_depth=("process_depth", modelled.columns.to_numpy(float), METRES))
