"""Rivers: the default and GR4J on the same rain and evaporation, as medians over basins"""

import numpy as np
import pandas as pd
import xarray as xr

from benchmarks.timing import ask_peer, timed
from thalweg import runoff
from thalweg.datasets.camels import as_gauges
from thalweg.datasets.gauges import unpack
from thalweg.uq.scores import nse

FRANCE, CAMELS = "data/prepared/ingested/gauges/france.nc", "data/prepared/ingested/camels.nc"
CAMELS_PERIODS = ("1999-10-01", "2008-09-30"), ("1989-10-01", "1999-09-30")
BASINS = 20
MOST_SNOW = 0.02  # as a share of the precipitation
SPIN_UP = pd.DateOffset(years=1)
INPUTS = {"flow": "flow", "rain": "rain", "pet": "pet"}


def measure():
    sets = {"France": french_basins(), "CAMELS-US without snow": camels_basins()}
    ours(*[sets["France"][0][0]] * 2)  # compiles, as the peer's imports are not counted either
    rows = [[name, *row] for name in sets for basin in sets[name] for row in compared(*basin)]
    table = pd.DataFrame(rows, columns=["Basins", "", "Fit (s)", "Test NSE", "Best at"])
    how = {"Fit (s)": "median", "Test NSE": "median", "Best at": "sum"}
    return table.groupby(["Basins", ""], sort=False).agg(how).reset_index("")


def compared(record, train, test):
    training = record[train[0] : train[1]]
    spun_up = record[pd.Timestamp(test[0]) - SPIN_UP : test[1]]
    results = {"thalweg": ours(training, spun_up)}
    results |= ask_peer("fit_gr4j", train=training.to_dict("list"), test=spun_up.to_dict("list"))
    observed = spun_up["flow"].where(spun_up.index >= test[0]).to_numpy()
    skill = {name: float(nse(flow, observed)) for name, (_, flow) in results.items()}
    wins = {name: (name == "thalweg") == (skill["thalweg"] > skill["GR4J"]) for name in skill}
    return [[name, results[name][0], skill[name], wins[name]] for name in skill]


def ours(training, spun_up):
    model, seconds = timed(runoff.fit, training[list(INPUTS)], **INPUTS)
    return seconds, model.predict(spun_up[["rain", "pet"]])["flow"].to_numpy()


def french_basins():
    return [
        (record, tuple(map(str, about.train)), tuple(map(str, about.test)))
        for record, about in unpack(xr.load_dataset(FRANCE)).values()
    ]


def camels_basins():
    """Evenly spread over the ids."""
    camels = xr.load_dataset(CAMELS)
    mild = np.flatnonzero(camels["attributes"].sel(attribute="frac_snow") < MOST_SNOW)
    gauges = as_gauges(camels.isel(basin=mild[np.linspace(0, len(mild) - 1, BASINS).astype(int)]))
    records = (gauge.record for gauge in unpack(gauges).values())
    return [
        (record.assign(pet=oudin(record["temperature"], latitude)), *CAMELS_PERIODS)
        for record, latitude in zip(records, gauges["latitude"].values, strict=True)
    ]


def oudin(temperature, latitude):
    """Potential evaporation in mm/day (Oudin et al. 2005), with the radiation of FAO 56."""
    season, place = 2 * np.pi * temperature.index.day_of_year.to_numpy() / 365, np.radians(latitude)
    sun = 0.409 * np.sin(season - 1.39)
    sunset = np.arccos(-np.tan(place) * np.tan(sun))
    height = sunset * np.sin(place) * np.sin(sun) + np.cos(place) * np.cos(sun) * np.sin(sunset)
    radiation = 37.6 * (1 + 0.033 * np.cos(season)) * height  # MJ/m² a day
    return radiation / 2.45 * (temperature + 5).clip(lower=0) / 100
