"""Learns the river equation's prior from the training years of CAMELS-US, and writes it.

    snakemake ingest && python -m benchmarks.learn_prior

The basins are fitted under the weak prior, so that the result does not feed on itself.
"""

import json

import pandas as pd
import xarray as xr

from thalweg.datasets.camels import as_gauges
from thalweg.runoff.default import prior
from thalweg.runoff.default.calibration import Calibration
from thalweg.runoff.default.fit import river_parameters

CAMELS = "data/prepared/ingested/camels.nc"
TRAINING = slice("1999-10-01", "2008-09-30")


def positions(record):
    problem = Calibration(record, river_parameters(record))
    problem.prior = prior.weak(problem.spans)
    found = problem.solve(problem.expected())
    return {name: span.to_unit(found[name]) for name, span in problem.spans.items()}


def learn(records):
    table = pd.DataFrame(map(positions, records))
    learnt = {
        "mean": table.mean().round(3).to_dict(),
        "covariance": table.cov().round(5).to_numpy().tolist(),
    }
    prior.LEARNT.write_text(json.dumps(learnt).replace("], [", "],\n[") + "\n")


if __name__ == "__main__":
    gauges = as_gauges(xr.load_dataset(CAMELS))[["rain", "temperature", "flow"]].sel(time=TRAINING)
    learn(
        gauges.sel(gauge=name, drop=True).to_dataframe().astype(float)
        for name in gauges["gauge"].values
    )
