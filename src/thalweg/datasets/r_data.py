"""Reads R's data files, with their times and time series as pandas has them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import rdata
from rdata.conversion import DEFAULT_CLASS_MAP


def read_r(file: Path) -> Any:
    """The object that the file is named after."""
    tables = dict.fromkeys(["tbl_df", "grouped_df"], DEFAULT_CLASS_MAP["data.frame"])
    times = {
        "POSIXct": lambda seconds, _: pd.to_datetime(seconds, unit="s").to_numpy(),
        "Date": lambda days, _: pd.to_datetime(days, unit="D").to_numpy(),
    }
    classes: Any = {**DEFAULT_CLASS_MAP, **tables, **times, "zooreg": _series}
    return rdata.read_rda(file, constructor_dict=classes)[file.stem]


def _series(values: Any, attributes: Mapping[str, Any]) -> pd.DataFrame:
    columns = list(map(str, attributes["dimnames"][1]))
    return pd.DataFrame(values.values, attributes["index"], columns)
