"""GLM's side of glm.py. It runs in an environment of its own.

What is not calibrated is as in the Sparkling Lake example that ships with glm-py.
"""

import json
import os
import subprocess
import sys
import tempfile

import cma
import f90nml
import netCDF4
import numpy as np
import pandas as pd
from glmpy.simulation import glmpy_glm_path

# The first guess and the bounds. All are searched on a log scale.
PARAMETERS = {
    "wind_factor": (1.0, 0.25, 2.0),
    "sw_factor": (1.0, 0.6, 1.4),
    "lw_factor": (1.0, 0.7, 1.3),
    "kw": (0.7, 0.1, 4.0),
    "coef_mix_hyp": (0.5, 0.05, 2.0),
    "sed_temp_mean": (5.0, 2.0, 12.0),
}
COLUMNS = {
    "shortwave": "ShortWave",
    "longwave": "LongWave",
    "air_temperature": "AirTemp",
    "humidity": "RelHum",
    "wind": "WindSpeed",
}
SNOW_PER_RAIN = 10
FAILED = 10.0  # °C, the RMSE of a run that GLM gives up


def write_weather(weather):
    water, is_cold = weather["rain"] / 1000, weather["air_temperature"] < 0
    table = weather[list(COLUMNS)].rename(columns=COLUMNS)
    table = table.assign(Rain=water * ~is_cold, Snow=SNOW_PER_RAIN * water * is_cold)
    table.to_csv("weather.csv", index_label="time")


def namelist(p, site, days):
    bed, areas = site["depth"][-1], site["area"][::-1]
    width = 2 * (areas[-1] / np.pi) ** 0.5
    return {
        "glm_setup": {
            "sim_name": "lake",
            "max_layers": 200,
            "min_layer_vol": 0.5,
            "min_layer_thick": 0.15,
            "max_layer_thick": 0.5,
            "density_model": 1,
            "non_avg": True,
        },
        "time": {"timefmt": 3, "start": days[0], "num_days": len(days) - 1, "dt": 3600.0},
        "morphometry": {
            "latitude": site["latitude"],
            "longitude": 0.0,
            "bsn_len": width,
            "bsn_wid": width,
            "bsn_vals": len(areas),
            "h": [bed - depth for depth in site["depth"][::-1]],
            "a": areas,
        },
        "init_profiles": {
            "lake_depth": bed,
            "num_depths": 2,
            "the_depths": [0.0, bed],
            "the_temps": [4.0, 4.0],
            "the_sals": [0.0, 0.0],
        },
        "mixing": {
            "surface_mixing": 1,
            "coef_mix_conv": 0.2,
            "coef_wind_stir": 0.402,
            "coef_mix_shear": 0.2,
            "coef_mix_turb": 0.51,
            "coef_mix_kh": 0.3,
            "deep_mixing": 2,
            "coef_mix_hyp": p["coef_mix_hyp"],
        },
        "output": {"out_dir": ".", "out_fn": "output", "nsave": 24},
        "light": {"light_mode": 0, "kw": p["kw"]},
        "sediment": {
            "benthic_mode": 2,
            "n_zones": 1,
            "zone_heights": [2 * bed],
            "sed_heat_ksoil": 2.0,
            "sed_temp_depth": 0.2,
            "sed_temp_mean": [p["sed_temp_mean"]],
            "sed_temp_amplitude": [1.0],
            "sed_temp_peak_doy": [242],
            "sed_reflectivity": [0.01],
            "sed_roughness": [0.01],
        },
        "meteorology": {
            "met_sw": True,
            "meteo_fl": "weather.csv",
            "subdaily": False,
            "rad_mode": 1,
            "albedo_mode": 1,
            "lw_type": "LW_IN",
            "cloud_mode": 4,
            "ce": 0.00132,
            "ch": 0.0014,
            "cd": 0.0013,
            **{name: p[name] for name in ("wind_factor", "sw_factor", "lw_factor")},
        },
    }


def rmse(p, site, days, casts):
    """GLM saves each midnight, so a cast meets the mean of the two around it."""
    f90nml.write(namelist(p, site, days[: max(casts["day"]) + 2]), "glm3.nml", force=True)
    if subprocess.run([glmpy_glm_path()], capture_output=True).returncode:
        return FAILED
    with netCDF4.Dataset("output.nc") as output:
        output.set_auto_mask(False)
        counts, tops, degrees = output["NS"][:], output["z"][..., 0, 0], output["temp"][..., 0, 0]

    def at(day, depths):
        row = np.clip(day, 0, len(counts) - 1)
        top = tops[row, : counts[row]]
        centres = top - np.diff(top, prepend=0) / 2
        return np.interp(top[-1] - depths, centres, degrees[row, : counts[row]])

    observed, first = np.unique(casts["day"], return_index=True)
    modelled = [
        (at(day - 1, depths) + at(day, depths)) / 2
        for day, depths in zip(observed, np.split(np.array(casts["depth"]), first[1:]), strict=True)
    ]
    errors = np.concatenate(modelled) - casts["temperature"]
    return float(np.nan_to_num(np.mean(errors**2) ** 0.5, nan=FAILED))


def calibrated(site, days, weather, train, test, runs):
    write_weather(pd.DataFrame(weather, days))
    first, low, high = np.log(list(PARAMETERS.values())).T

    def named(x):
        return dict(zip(PARAMETERS, np.exp(low + x * (high - low)).tolist(), strict=True))

    start = sum(os.times()[:4])  # with the children's
    options = {"bounds": [0, 1], "maxfevals": runs - 1, "seed": 1, "verbose": -9}
    search = cma.CMAEvolutionStrategy((first - low) / (high - low), 0.2, options)
    best = search.optimize(lambda x: rmse(named(x), site, days, train)).result
    return {
        "seconds": sum(os.times()[:4]) - start,
        "training": best.fbest,
        "test": rmse(named(best.xbest), site, days, test),
        "parameters": named(best.xbest),
    }


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    print(json.dumps(calibrated(**json.load(sys.stdin))))
