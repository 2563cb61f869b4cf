"""Learns the lake model's prior from the training years of the public lakes, and writes it.

    snakemake ingest && python -m benchmarks.learn_lake_prior

Each lake is fitted under the textbook prior, so that no lake's entry depends on another.
"""

import json
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
import yaml

from thalweg.lake.casts import Casts, depths_of
from thalweg.lake.climate import climate_of, table_of
from thalweg.lake.default import correction, fit, noise_fit, prior
from thalweg.lake.default.water_column import NAMES
from thalweg.lake.study.fitting import periods

ALL = NAMES + noise_fit.NAMES
TEXTBOOK = prior.Prior(pd.Series(0.0, ALL), pd.Series(1.0, ALL), prior.UNSEEN_ERROR)
SUMMER_DAYS = 122


def entry(training):
    """Its parameters, and the error outside summer of a column that saw summers alone."""
    drivers = fit.usable([name for name, v in training.items() if v.dims == ("time",)])
    weather, casts, depths = table_of(training, drivers), Casts.of(training), depths_of(training)
    climate, day = climate_of(weather), weather.index.day_of_year.to_numpy()

    def column(seen):
        site = fit.site_of(training, depths, correction.support(day[seen.day], seen, depths))
        calibration, recent, _ = fit.calibration_for(weather, climate, site, seen)
        x = calibration.fit(recent, TEXTBOOK)
        run = fit.Calibration(weather, climate, site).run(x)
        return pd.Series(x, NAMES)[calibration.told()], casts.picker(run.centres)(run.temperature)

    from_warmest = (day[casts.day] - climate["air_temperature"].argmax() + 183) % 365 - 183
    is_summer = np.abs(from_warmest) <= SUMMER_DAYS / 2
    errors = (column(casts[is_summer])[1] - casts.temperature)[~is_summer]
    noise = fit.fit_run(training, drivers, casts, TEXTBOOK, 0)[1]
    return {
        "parameters": pd.concat([column(casts)[0], noise]).round(2).to_dict(),
        "unseen_error": round(float(np.mean(errors**2) ** 0.5), 2),
    }


def learn(lakes):
    lines = [f' "{name}": {json.dumps(entry(training))}' for name, training in lakes.items()]
    prior.LEARNT.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def public_training():
    for name, lake in yaml.safe_load(Path("params.yaml").read_bytes())["lake"]["lakes"].items():
        record = xr.load_dataset(f"data/prepared/ingested/lakes/{name}.nc")
        yield lake["source"], periods(record, date.fromisoformat(lake["test_from"]))[0]


if __name__ == "__main__":
    learn(dict(public_training()))
