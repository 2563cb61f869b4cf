"""Fits and simulates CAMELS-US basins with thalweg and with the modpods package, side by side.

Usage: python benchmarks/runoff.py PEER_PYTHON [BASINS]

PEER_PYTHON is an interpreter that has modpods. Run `snakemake ingest` first. Times are CPU
seconds on one thread, with imports and compilation left out for both.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import pandas as pd
import xarray as xr

from thalweg import runoff
from thalweg.uq.scores import nse

GAUGES = "data/prepared/ingested/gauges/camels.nc"
TRAIN, TEST = slice("1999-10-01", "2008-09-30"), slice("1989-10-01", "1999-09-30")
VARIANTS = {
    "thalweg": {"temperature": "temperature"},
    "thalweg, rain alone": {},
    "our modpods": {"model": "modpods"},
}


def timed(function, *arguments, **options):
    start = time.process_time()
    result = function(*arguments, **options)
    return result, time.process_time() - start


def ours(record, options):
    model, fitting = timed(runoff.fit, record[TRAIN], flow="flow", rain="rain", **options)
    flows, simulating = timed(model.predict, record[TEST])
    return fitting, simulating, flows["flow"].to_numpy()


def peer(record, python):
    periods = {"train": record[TRAIN], "test": record[TEST]}
    request = json.dumps({name: table.to_dict("list") for name, table in periods.items()})
    script = Path(__file__).with_name("peer_modpods.py")
    reply = subprocess.run(
        [python, script], input=request, capture_output=True, text=True, check=True
    )
    return json.loads(reply.stdout.splitlines()[-1])


def growth(record):
    """How much longer a record of ten times the length takes to fit."""
    short = record[TRAIN]
    long = pd.concat([short] * 10).set_axis(pd.date_range("1900-10-01", periods=10 * len(short)))
    options = {"flow": "flow", "rain": "rain", **VARIANTS["thalweg"]}
    return timed(runoff.fit, long, **options)[1] / timed(runoff.fit, short, **options)[1]


def main(python, basins=8):
    gauges = xr.load_dataset(GAUGES)[["rain", "temperature", "flow"]]
    chosen = np.linspace(4, gauges.sizes["gauge"] - 5, int(basins)).astype(int)
    records = [gauges.isel(gauge=i, drop=True).to_dataframe().astype(float) for i in chosen]
    for options in VARIANTS.values():
        ours(records[0], options)

    rows = []
    for record in records:
        results = {name: ours(record, options) for name, options in VARIANTS.items()}
        results["modpods package"] = peer(record, python)
        for name, (fitting, simulating, flow) in results.items():
            skill = nse(np.array(flow)[-3000:], record[TEST]["flow"].to_numpy()[-3000:])
            rows.append([name, fitting, simulating, float(skill)])
    table = pd.DataFrame(rows, columns=["Median of", "Fit (s)", "Simulate (s)", "Test NSE"])
    print(table.groupby("Median of", sort=False).median().to_markdown(floatfmt=".3f"))
    print(f"Ten times the record: {np.median([growth(r) for r in records]):.1f} times the time")


if __name__ == "__main__":
    main(*sys.argv[1:])
