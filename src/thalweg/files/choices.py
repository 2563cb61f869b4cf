"""What options about files can be. It imports no library, so that `--help` is quick."""

from typing import Literal

Decimal = Literal[".", ","]
DepthUnit = Literal["mm", "mm/h", "mm/day", "in", "m"]
TemperatureUnit = Literal["C", "F", "K"]
FlowUnit = Literal["mm/day", "m3/s", "L/s", "cfs"]
Forcing = Literal["maurer_extended", "maurer", "daymet", "nldas"]

READ_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet", ".feather", ".nc")
