"""Every command and Python call, on made-up inputs of the usual size and of ten times that

A command's figures include starting Python, reading and writing, and for `fit` the plot. The calls
are given the same files in a process that has made them once before.
"""

import tempfile
from contextlib import chdir
from pathlib import Path

import pandas as pd

from benchmarks.timing import BIN, timed, timed_command
from thalweg import basins, lake, runoff
from thalweg.datasets import synthetic_basins, synthetic_lake

SEED = 2027
BRIEF = {"members": 1, "steps": 100}  # training costs the same per step, whatever the data
CALLS = {
    "runoff fit gauge.csv --flow flow --rain rain --temperature tmax -o runoff": lambda: runoff.fit(
        "gauge.csv", flow="flow", rain="rain", temperature="tmax"
    ),
    "runoff predict runoff gauge.csv -o out.csv": lambda: runoff.load("runoff").predict(
        "gauge.csv"
    ),
    "lake fit profiles.csv weather.csv -o lake": lambda: lake.fit("profiles.csv", "weather.csv"),
    "lake predict lake weather.csv -o out.csv": lambda: lake.load("lake").predict("weather.csv"),
    "basins fit folder --members 1 --steps 100 -o basins": lambda: basins.fit("folder", **BRIEF),
    "basins attributes camels gauge.csv -o out.csv": lambda: basins.load("camels").attributes(
        "gauge.csv"
    ),
    "basins predict camels gauge.csv -o out.csv": lambda: basins.load("camels").predict(
        "gauge.csv"
    ),
}


def measure():
    rows = {"--help": {"Command (s)": timed_command(BIN / "thalweg", "--help")[0]}}
    for size, prefix in {1: "", 10: "10× "}.items():
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            write_inputs(size)
            for command, call in CALLS.items():
                seconds, memory = timed_command(BIN / "thalweg", *command.split())
                if size == 1:
                    call()
                row = rows.setdefault(" ".join(command.split()[:2]), {})
                row |= {f"{prefix}Command (s)": seconds, f"{prefix}GB": memory / 1000}
                row[f"{prefix}Python (s)"] = timed(call)[1]
    return pd.DataFrame.from_dict(rows, "index").astype(object).where(pd.notna, None)


def write_inputs(size):
    """Times `size`: ten years of a gauge, five of a lake, and twelve basins of four years."""
    gauge = synthetic_basins.generate(1, 10 * size, SEED).drop_dims("attribute").squeeze(drop=True)
    gauge.to_dataframe().to_csv("gauge.csv")
    for name, table in synthetic_lake.generate(5 * size, SEED).items():
        table.to_csv(f"{name}.csv", index=False)
    Path("folder").mkdir()
    many = synthetic_basins.generate(12 * size, 4, SEED)
    many["attributes"].to_pandas().to_csv("folder/attributes.csv")
    for name, basin in many.drop_dims("attribute").groupby("basin"):
        basin.squeeze(drop=True).to_dataframe().to_csv(f"folder/{name}.csv")
