"""Lake fits per minute on one core, at 40% of the training data"""

from datetime import date

import pandas as pd
import xarray as xr

from benchmarks.timing import timed
from thalweg.lake import fitted
from thalweg.lake.settings import Embedding, Fit, Training
from thalweg.lake.study.fitting import periods, prepare
from thalweg.report.names import label

TEST_FROM = {"mendota": date(2013, 4, 8), "fcr": date(2017, 1, 1)}
FRACTION, RUNS = 40, 10


def measure():
    rates = {}
    for name, test_from in TEST_FROM.items():
        lake = xr.load_dataset(f"data/prepared/ingested/lakes/{name}.nc")
        training = periods(lake, test_from)[0]
        features = prepare(lake, test_from, Embedding(), RUNS)
        fitted.fit(training, Fit(fraction=FRACTION))  # compiles
        runs = {"fraction": FRACTION, "training": Training(runs=RUNS)}
        seconds = {
            "PGA-LSTM": timed(fitted.fit, training, Fit(model="pga", **runs), features=features)[1],
            "thalweg": timed(fitted.fit, training, Fit(**runs))[1],
        }
        rates[label(name)] = 60 * RUNS / pd.Series(seconds)
    return pd.DataFrame(rates)
