"""ERA5-Land's precipitation and temperature for 426 basins of CAMELS-US, as Caravan has them."""

from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from thalweg.core.errors import InputError

FIRST_DAY = "1981-01-01"  # the files have no dates
COLUMNS = ["rain_2", "temperature_2", "evaporation", "flow"]
LEAST_CORRELATION = 0.99


def with_era5(camels: xr.Dataset, folder: Path) -> xr.Dataset:
    """As the second product. Each file's flow must be CAMELS's, which proves its dates."""
    days, tables = camels.indexes["time"], {}
    for file in sorted(folder.glob("*.csv")):
        if file.stem in camels["basin"]:
            table = pd.read_csv(file, names=COLUMNS, dtype="float32")
            table = table.set_axis(pd.date_range(FIRST_DAY, periods=len(table))).reindex(days)
            if (
                table["flow"].corr(camels["flow"].sel(basin=file.stem).to_series())
                < LEAST_CORRELATION
            ):
                raise InputError(f"{file} does not begin on {FIRST_DAY}: its flow is not CAMELS's")
            tables[file.stem] = table
    coordinates = {"basin": list(tables), "time": days}

    def of_all(name: str, units: str) -> xr.DataArray:
        values = np.reshape([table[name] for table in tables.values()], (-1, len(days)))
        return xr.DataArray(values, coordinates, attrs={"units": units})

    return camels.assign(
        rain_2=of_all("rain_2", "mm day-1"), temperature_2=of_all("temperature_2", "degC")
    )
