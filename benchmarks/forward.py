"""Forward model: time to neuralhydrology's best median NSE on eight basins

Both train on the first six training years and are scored on the last three, with the same weather
and attributes. Reading and scoring are not timed. A model that never gets there shows its best.
"""

import numpy as np
import pandas as pd
import xarray as xr

from benchmarks.timing import CAMELS, ask_peer, timed
from thalweg.basins.default import flow as default_flow
from thalweg.basins.default.embedding import embed
from thalweg.basins.default.model import assemble, bind_known
from thalweg.basins.forward import WEATHER_INPUTS
from thalweg.basins.paper import flow as paper_flow
from thalweg.basins.settings import Benchmark
from thalweg.basins.variables import ATTRIBUTES
from thalweg.nn.memory import keep_freed_memory
from thalweg.uq.scores import nse

BASINS, UNITS, EPOCHS = 8, 64, 12
TRAIN, SCORED = ("1999-10-01", "2005-09-30"), ("2005-10-01", "2008-09-30")
STEPS = range(50, 301, 50)


def measure():
    keep_freed_memory()
    basins = xr.load_dataset("data/prepared/ingested/camels.nc").sel(attribute=ATTRIBUTES)
    basins = basins.isel(basin=np.linspace(10, basins.sizes["basin"] - 11, BASINS).astype(int))
    training, whole = (basins.sel(time=slice(TRAIN[0], end)) for end in (TRAIN[1], SCORED[1]))
    observed = whole["flow"].sel(time=slice(*SCORED)).values

    def skill(flows):
        return np.median(nse(np.array(flows)[:, -observed.shape[1] :], observed, axis=1))

    epochs = ask_peer(
        "train_neuralhydrology",
        camels=str(CAMELS),
        basins=basins["basin"].values.tolist(),
        attributes=ATTRIBUTES,
        periods={"train": TRAIN, "test": SCORED},
        units=UNITS,
        epochs=EPOCHS,
    )
    steps, seconds, flows = max(epochs, key=lambda epoch: skill(epoch[-1]))
    rows = {"neuralhydrology": [steps, seconds, goal := skill(flows)]}
    for name, model in {"thalweg's LSTM alone": lstm, "A default member": member}.items():
        tried = []
        for steps in STEPS:
            bind, seconds = timed(model, training, Benchmark(units=UNITS, steps=steps, twin=0))
            tried.append([steps, seconds, skill([gauge.simulated() for gauge in bind(whole)])])
            if tried[-1][-1] >= goal:
                break
        rows[name] = max(tried, key=lambda row: row[-1])
    return pd.DataFrame.from_dict(rows, "index", columns=["Steps", "Training (s)", "Median NSE"])


def lstm(training, settings):
    static = training["attributes"].values
    weights = paper_flow.fit(training, static, 0, settings)
    return lambda days: paper_flow.bind(days, [weights], [static[:, None]], WEATHER_INPUTS)


def member(training, settings):
    embedded = embed(training)
    members = [default_flow.fit(training, embedded, 0, settings)]
    return lambda days: bind_known(
        assemble(training, "thalweg", embedded, {}, members, settings),
        days,
        embedded.sel(view="first"),
    )
