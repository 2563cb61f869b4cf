"""Lake fits per minute on one core, at 40% of the training data"""

from datetime import date

import pandas as pd
import xarray as xr

from benchmarks.timing import timed
from thalweg.lake.default import study
from thalweg.lake.paper import pga
from thalweg.lake.paper import training as train
from thalweg.lake.settings import Embedding, Training
from thalweg.lake.study.fitting import prepare
from thalweg.report.names import label

TEST_FROM = {"mendota": date(2013, 4, 8), "fcr": date(2017, 1, 1)}
FRACTION, RUNS = 40, 10


def measure():
    rates = {}
    for name, test_from in TEST_FROM.items():
        lake = xr.load_dataset(f"data/prepared/ingested/lakes/{name}.nc")
        prepared = prepare(lake, test_from, Embedding())
        study.train(lake, test_from, FRACTION, True, 1, seed=0)  # compiles
        seconds = {
            "PGA-LSTM": timed(train.fit, prepared, pga.Network, FRACTION, Training(runs=RUNS))[1],
            "thalweg": timed(study.train, lake, test_from, FRACTION, True, RUNS, seed=0)[1],
        }
        rates[label(name)] = 60 * RUNS / pd.Series(seconds)
    return pd.DataFrame(rates)
