"""hydrogr's side of gr4j.py. It runs in an environment of its own."""

import json
import sys
import time

import numpy as np
import pandas as pd
from hydrogr import ModelGr4j
from scipy.optimize import differential_evolution

BOUNDS = [(10, 3000), (-10, 10), (1, 1000), (0.5, 10)]  # X1 to X4
SPIN_UP = 365  # days


def by_its_interface(x, weather):
    model = ModelGr4j(dict(zip(ModelGr4j.parameters_names, x, strict=True)))
    return model.run(weather)["flow"].to_numpy()


def by_its_core(x, weather):
    """The compiled routine alone, from the same start, without the checks of each run."""
    stores = np.array([0.3 * x[0], 0.5 * x[2]])
    return ModelGr4j.model(list(x), *weather, stores, np.zeros(20), np.zeros(40))[-1]


def as_table(record):
    days = pd.date_range("2000-01-01", periods=len(record["rain"]))
    return pd.DataFrame(
        {"precipitation": record["rain"], "evapotranspiration": record["pet"]}, days
    )


def as_arrays(record):
    return np.array(record["rain"]), np.array(record["pet"])


def calibrated(run, prepare, train, test):
    weather, flow = prepare(train), np.array(train["flow"])
    scored = ~np.isnan(flow) & (np.arange(len(flow)) >= SPIN_UP)
    observed = flow[scored]
    variance = observed.var()

    def unexplained(x):
        return np.mean((run(x, weather)[scored] - observed) ** 2) / variance  # 1 − NSE

    start = time.process_time()
    best = differential_evolution(unexplained, BOUNDS, rng=0).x
    return time.process_time() - start, run(best, prepare(test)).tolist()


request = json.load(sys.stdin)
ways = {"GR4J": (by_its_interface, as_table), "GR4J, compiled core alone": (by_its_core, as_arrays)}
print(json.dumps({name: calibrated(*way, **request) for name, way in ways.items()}))
