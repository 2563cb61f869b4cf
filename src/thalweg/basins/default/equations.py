"""Each basin's own runoff equation. Its simulation and its parameters tell the networks what the
basin's flow has already shown, which they would otherwise need far longer to learn."""

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.errors import InputError
from thalweg.core.progress import progress
from thalweg.runoff.calibration import Calibration
from thalweg.runoff.ranges import ranges
from thalweg.runoff.simulator import DEMAND, KERNELS, PATHS, SNOW, SOIL, Simulator

LAW = "polynomial"
GAINS = [name for names in PATHS.values() for name in names]
FITTED = [*SNOW, *DEMAND, *SOIL, *GAINS, *KERNELS, "base_flow", "recession_rate"]
FITTED += [f"{LAW}_curvature"]
STATES = ["flow", "water", "runoff", "drainage"]
MIN_FLOWS = 250
BEFORE = {"fast": 0.2, "slow": 0.4}  # each kernel's term before the record, in mean flows


def calibrate(basins: xr.Dataset) -> xr.Dataset:
    """`parameters` by basin, the mean flow among them, and their `position` in their ranges."""
    values, positions = [], []
    for name in progress(basins["basin"].values, "Fitting each basin's equation"):
        record = _record(basins.sel(basin=name, drop=True))
        flow = record["flow"].dropna()
        if len(flow) < MIN_FLOWS or flow.iloc[30:].nunique() < 2 or not record["rain"].any():
            raise InputError(f"basin {name} needs {MIN_FLOWS} days with rain and changing flow")
        problem = Calibration(record, diurnal=False)
        p = problem.solve(problem.first_guesses(FITTED)[0], LAW)
        values.append([*(p[key] for key in FITTED), problem.mean_flow])
        usual = ranges(mean_flow=problem.mean_flow, mean_rain=record["rain"].mean())
        positions.append([usual[key].to_unit(p[key]) for key in FITTED])
    return xr.Dataset(
        {
            "parameters": (("basin", "parameter"), values),
            "position": (("basin", "fitted"), positions),
        },
        {"basin": basins["basin"], "parameter": [*FITTED, "mean_flow"], "fitted": FITTED},
    )


def simulate(basins: xr.Dataset, buckets: xr.Dataset) -> np.ndarray:
    """(basin, time, state) in mm/day, from the weather alone."""
    states = np.empty((basins.sizes["basin"], basins.sizes["time"], len(STATES)), "float32")
    for i, name in enumerate(basins["basin"].values):
        p = buckets["parameters"].sel(basin=name).to_series().to_dict()
        record = _record(basins.sel(basin=name, drop=True))
        simulator = Simulator(record)
        inflows = [simulator.inflow(p, path, BEFORE[path] * p["mean_flow"]) for path in PATHS]
        flow = simulator.route(sum(inflows) + p["base_flow"], p, LAW, p["mean_flow"])
        states[i] = np.stack([flow, *simulator.sources(p)], axis=-1)
    return states


def _record(basin: xr.Dataset) -> pd.DataFrame:
    """A day without weather gets the mean of its month, and its flow does not count."""
    days = basin.indexes["time"]
    temperature = (basin["tmax"].values + basin["tmin"].values) / 2
    weather = pd.DataFrame(
        {"rain": basin["rain"].values, "temperature": temperature}, days, dtype=float
    )
    complete = weather.notna().all(axis="columns")
    if not complete.all():
        weather = weather.fillna(weather.groupby(days.month).transform("mean")).fillna(
            weather.mean()
        )
    flow = basin["flow"].values.astype(float) if "flow" in basin else np.nan
    return weather.assign(flow=np.where(complete, flow, np.nan))
