"""Lakes: the default and a calibrated GLM on the same casts, daily weather and bathymetry"""

import sys
from datetime import date
from typing import NamedTuple

import pandas as pd
import xarray as xr

from benchmarks.timing import ask_peer, timed
from thalweg.lake import fitted
from thalweg.lake.casts import Casts
from thalweg.lake.settings import Fit
from thalweg.lake.study.fitting import periods
from thalweg.report.names import label
from thalweg.uq.prediction import simulate
from thalweg.uq.scores import rmse


class Site(NamedTuple):
    first: str
    test_from: date
    latitude: float


# GLM starts from 4 °C at all depths, so a record starts near the spring turnover.
SITES = {
    "langtjern": Site("2013-05-24", date(2016, 9, 1), 60.37),
    "sparkling": Site("2002-04-20", date(2006, 1, 1), 46.01),
}
DRIVERS = ["air_temperature", "shortwave", "longwave", "humidity", "wind", "rain"]
RUNS = 450  # of GLM: 50 generations of CMA-ES


def measure(sides=("thalweg", "glm")):
    rows = []
    for name, site in SITES.items():
        lake = xr.load_dataset(f"data/prepared/ingested/lakes/{name}.nc")
        lake = lake.sel(time=slice(site.first, None))
        rows += [[label(name), label(side), *SIDES[side](lake, name)] for side in sides]
    columns = ["Lake", "", "Fit (s)", "Training RMSE (°C)", "Test RMSE (°C)"]
    return pd.DataFrame(rows, columns=columns).set_index("Lake")


def ours(lake, name):
    training, test = periods(lake, SITES[name].test_from)
    settings = Fit(leave_out=name)
    fitted.fit(training, settings)  # compiles
    whole, seconds = timed(fitted.fit, training, settings)
    model = whole.runs[0]
    central = simulate(model, lake)["temperature"].values[0]
    errors = [
        rmse(casts.picker(model.depths)(central), casts.temperature)
        for casts in (Casts.of(training), test)
    ]
    return seconds, *errors


def theirs(lake, name):
    training, test = periods(lake, SITES[name].test_from)
    shape = {"depth": lake["area_depth"].values.tolist(), "area": lake["area"].values.tolist()}
    reply = ask_peer(
        "fit_glm",
        site=shape | {"latitude": SITES[name].latitude},
        days=lake.indexes["time"].strftime("%Y-%m-%d").tolist(),
        weather={driver: lake[driver].values.tolist() for driver in DRIVERS},
        train=listed(Casts.of(training)),
        test=listed(test),
        runs=RUNS,
    )
    print(f"GLM's parameters for {label(name)}: {reply['parameters']}", file=sys.stderr)
    return reply["seconds"], reply["training"], reply["test"]


def listed(casts):
    return {name: values.tolist() for name, values in vars(casts).items()}


SIDES = {"thalweg": ours, "glm": theirs}

if __name__ == "__main__":  # python -m benchmarks.glm thalweg: one side alone
    print(measure(sys.argv[1:] or SIDES).to_markdown(floatfmt=".3g"))
