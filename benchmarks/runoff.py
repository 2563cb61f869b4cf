"""Runoff: nine years of a CAMELS-US basin fitted and ten simulated, as medians over basins"""

import numpy as np
import pandas as pd
import xarray as xr

from benchmarks.timing import ask_peer, timed
from thalweg.physics.wetness import thaw
from thalweg.runoff import model
from thalweg.runoff.paper import modpods
from thalweg.uq.scores import nse

GAUGES = "data/prepared/ingested/gauges/camels.nc"
BASINS = 30
ORDER, KERNELS = 3, 1  # the package's default order; a second kernel doubles its time
TRAIN, TEST = slice("1999-10-01", "2008-09-30"), slice("1989-10-01", "1999-09-30")
SIMULATED = slice("1988-10-01", TEST.stop)
PACKAGE = "The modpods package"
LEAD = {"lead": 1}


def measure():
    records = basins()
    for fit in OURS.values():
        ours(fit, records[0])  # compiles, as the peer's imports are not counted either

    rows = []
    for record in records:
        observed = record[TEST]["flow"].to_numpy()
        results = {PACKAGE: theirs(record)} | {n: ours(fit, record) for n, fit in OURS.items()}
        skill = {n: float(nse(r[-1][-len(observed) :], observed)) for n, r in results.items()}
        for name, (*times, _) in results.items():
            rows.append([name, *times, skill[name], skill[name] > skill[PACKAGE]])
    columns = ["", "Fit (s)", "Simulate (s)", "Test NSE", "Beats the package at"]
    table = pd.DataFrame(rows, columns=columns).groupby("", sort=False)
    return table.median().assign(**{columns[-1]: table[columns[-1]].sum()})


def at_equal_work(record):
    """One search on all the training years, and their simulation, as the package does."""
    options = modpods.Options(max_kernels=KERNELS, **LEAD)
    *_, equation = modpods.discover(record, ["rain"], ORDER, options)
    equation.simulate(record)
    return equation


OURS = {
    "Our modpods, same order and kernels": at_equal_work,
    "Our modpods, whole grid": lambda record: model.fit(record, "modpods", LEAD).equation,
    "thalweg": lambda record: model.fit(record, "thalweg", {}).equation,
}


def ours(fit, record):
    equation, fitting = timed(fit, record[TRAIN])
    flow, simulating = timed(equation.simulate, record[SIMULATED])
    return fitting, simulating, flow


def basins():
    """Evenly spaced among those without gaps in the flow, which the package cannot take."""
    gauges = xr.load_dataset(GAUGES)[["rain", "temperature", "flow"]]
    whole = gauges.sel(time=slice(SIMULATED.start, TRAIN.stop)).dropna("gauge")
    chosen = np.linspace(0, whole.sizes["gauge"] - 1, BASINS).astype(int)
    return [whole.isel(gauge=i, drop=True).to_dataframe().astype(float) for i in chosen]


def theirs(record):
    """On its authors' input: rain plus melt a day earlier, and the flow above its lowest."""
    lowest, periods = record[TRAIN]["flow"].min(), {}
    for name, rows in {"train": record[TRAIN], "test": record[SIMULATED]}.items():
        rain, air = rows[["rain", "temperature"]].to_numpy().T
        water, _ = thaw(rain, air, 1, 0, modpods.MELT_FACTOR)
        periods[name] = {"flow": list(rows["flow"] - lowest), "water": [*water[1:], 0]}
    *times, flow = ask_peer("fit_modpods", order=ORDER, kernels=KERNELS, **periods)
    return *times, lowest + np.array(flow)
