"""Runoff: nine years of a CAMELS-US basin fitted and ten simulated, as medians over basins"""

import numpy as np
import pandas as pd
import xarray as xr

from benchmarks.timing import ask_peer, timed
from thalweg import runoff
from thalweg.uq.scores import nse

GAUGES = "data/prepared/ingested/gauges/camels.nc"
BASINS = 5
TRAIN, TEST = slice("1999-10-01", "2008-09-30"), slice("1989-10-01", "1999-09-30")
SCORED = slice(-3000, None)  # the peer leaves out its wind-up
VARIANTS = {
    "thalweg": {"temperature": "temperature"},
    "thalweg, rain alone": {},
    "Our modpods": {"model": "modpods"},
}


def measure():
    gauges = xr.load_dataset(GAUGES)[["rain", "temperature", "flow"]]
    chosen = np.linspace(4, gauges.sizes["gauge"] - 5, BASINS).astype(int)
    records = [gauges.isel(gauge=i, drop=True).to_dataframe().astype(float) for i in chosen]
    for options in VARIANTS.values():
        ours(records[0], options)  # compiles, as the peer's imports are not counted either

    rows = []
    for record in records:
        results = {name: ours(record, options) for name, options in VARIANTS.items()}
        periods = {"train": record[TRAIN].to_dict("list"), "test": record[TEST].to_dict("list")}
        results["The modpods package"] = ask_peer("fit_modpods", **periods)
        for name, (fitting, simulating, flow) in results.items():
            skill = nse(np.array(flow)[SCORED], record[TEST]["flow"].to_numpy()[SCORED])
            rows.append([name, fitting, simulating, float(skill)])
    table = pd.DataFrame(rows, columns=["", "Fit (s)", "Simulate (s)", "Test NSE"])
    return table.groupby("", sort=False).median()


def ours(record, options):
    model, fitting = timed(runoff.fit, record[TRAIN], flow="flow", rain="rain", **options)
    flows, simulating = timed(model.predict, record[TEST])
    return fitting, simulating, flows["flow"].to_numpy()
