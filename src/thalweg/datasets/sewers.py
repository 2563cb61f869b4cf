"""The public sewer meters, each with its training and test period."""

from pathlib import Path

import matio
import pandas as pd
import xarray as xr

from thalweg.datasets.gauges import Gauge, pack, published
from thalweg.datasets.r_data import read_r

INCH = 25.4  # mm
STATIONS = ["Carlotta", "Keniston", "Mayapple", "Merrill", "Pompano", "Stardust", "Towsend"]
AIRPORTS = ["CRG", "JAX", "NIP", "NRB"]  # those within the city


def read_sewers(
    cub_run: Path, flow_2008: Path, rain_2008: Path, station_flows: Path, station_rain: Path
) -> xr.Dataset:
    meters = {"Cub_Run": _cub_run(cub_run), "meter_2008": _meter_2008(flow_2008, rain_2008)}
    return pack(meters | _jacksonville(station_flows, station_rain))


def read_meter_2011(flow: Path, rain: Path) -> xr.Dataset:
    """A flow counts where its code is 1. The rain file lists only the tips of the bucket."""
    flows, tips = _read_export(flow), _read_export(rain)["rainfall"]
    table = pd.DataFrame({"flow": flows["flow (mgd)"].where(flows["code"] == 1)})
    table["rain"] = INCH * tips.reindex(table.index, fill_value=0)
    return pack({"meter_2011": published(table, "5min", "MGD", ("2011-02-18", "2011-05-10"))})


def _cub_run(file: Path) -> Gauge:
    table = matio.load_from_mat(file)["Data_P_Q"]
    table.index = table.pop("Date_obs").dt.round("h")
    table = table.rename(columns={"P_mm_hr": "rain", "Q_obs_cms": "flow"})
    return published(table, "1h", "m3 s-1", ("2011-01-01", "2015-12-31"))


def _meter_2008(flow: Path, rain: Path) -> Gauge:
    table = pd.DataFrame({"rain": INCH * _read_export(rain)["rain (inch)"]})
    table = table.asfreq("15min", fill_value=0)  # the hour that summer time skips
    table["flow"] = _read_export(flow)["flow_mgd"]
    return published(table, "15min", "MGD", ("2008-02-16", "2008-03-31"))


def _jacksonville(flow: Path, rain: Path) -> dict[str, Gauge]:
    """Only the airports' rain gauges are hourly: the others book a storm hours after it, in one
    sum. The rain is the mean of the airports that report."""
    flows, rains = read_r(flow), read_r(rain)
    hourly = INCH * rains[rains["station"].isin(AIRPORTS)].groupby("datetime")["rainfall_in"].mean()
    by_station = flows.set_index("datehour").groupby(flows["location"].str.split().str[0].values)
    tables = {
        name: pd.DataFrame({"rain": hourly, "flow": by_station.get_group(name)["flow"]})
        for name in STATIONS
    }
    return {
        name: published(table.loc["2018":"2019"], "1h", "gpm", ("2018-01-01", "2018-12-31"))
        for name, table in tables.items()
    }


def _read_export(file: Path) -> pd.DataFrame:
    table = pd.read_csv(file).rename(columns=str.lower)
    return table.set_index(pd.to_datetime(table[["year", "month", "day", "hour", "minute"]]))
