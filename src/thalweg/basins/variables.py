"""The names of what is known about a basin."""

import xarray as xr

YEAR = 365  # days
WEATHER = ["rain", "radiation", "tmax", "tmin", "vapor_pressure"]

# The 27 attributes of the CAMELS-US benchmark, by where they come from.
SOURCES = {
    "Daymet": [
        "p_mean",
        "pet_mean",
        "p_seasonality",
        "frac_snow",
        "aridity",
        "high_prec_freq",
        "high_prec_dur",
        "low_prec_freq",
        "low_prec_dur",
    ],
    "GLiM": ["carbonate_rocks_frac"],
    "GLHYMPS": ["geol_permeability"],
    "Pelletier": ["soil_depth_pelletier"],
    "STATSGO": [
        "soil_depth_statsgo",
        "soil_porosity",
        "soil_conductivity",
        "max_water_content",
        "sand_frac",
        "silt_frac",
        "clay_frac",
    ],
    "MODIS": ["lai_max", "lai_diff", "gvf_max", "gvf_diff"],
    "USGS": ["elev_mean", "slope_mean", "area_gages2", "frac_forest"],
}
ATTRIBUTES = [name for names in SOURCES.values() for name in names]


def for_fitting(basins: xr.Dataset) -> xr.Dataset:
    """What a fit reads, in the order of the ids. CAMELS-US has more attributes than the benchmark,
    some of them computed from the flow, and those are left out."""
    basins = basins[[*WEATHER, "flow", "attributes"]].sortby("basin").transpose("basin", ...)
    has_benchmark = set(ATTRIBUTES) <= set(basins["attribute"].values)
    return basins.sel(attribute=ATTRIBUTES) if has_benchmark else basins
