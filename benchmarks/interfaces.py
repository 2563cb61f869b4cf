"""Every command and Python call, on made-up inputs of the usual size and of ten times that

A command's figures include starting Python, reading and writing, and any plot. The calls are given
the same files in a process that has made them once before. A forecast has 31 members of 15 days,
and a hindcast covers half the record.
"""

import compileall
import sys
import tempfile
import warnings
from contextlib import chdir
from pathlib import Path

import pandas as pd

import thalweg
from benchmarks.timing import BIN, timed, timed_command
from thalweg import basins, lake, runoff
from thalweg.datasets import synthetic_basins, synthetic_lake

SEED = 2027
MEMBERS, AHEAD = 31, 15
BRIEF = {"members": 1, "steps": 100}  # training costs the same per step, whatever the data
GAUGE, LAKE = ["gauge.csv"], ["profiles.csv", "weather.csv"]
LEADS = [1, 3, 7]


def calls(size):
    """Each command's arguments, and the call that does the same."""
    columns = {"flow": "flow", "rain": "rain", "temperature": "tmax"}
    named = " ".join(f"--{option} {column}" for option, column in columns.items())
    found = {
        f"runoff fit gauge.csv {named} -o runoff": lambda: runoff.fit(*GAUGE, **columns),
        "lake fit profiles.csv weather.csv -o lake": lambda: lake.fit(*LAKE),
        "basins fit folder --members 1 --steps 100 -o own": lambda: basins.fit("folder", **BRIEF),
        "basins check folder -o out.csv": lambda: basins.check("folder"),
        "basins attributes camels gauge.csv -o out.csv": lambda: basins.load("camels").attributes(
            *GAUGE
        ),
    }
    found |= uses(runoff, "runoff", GAUGE, f"{2000 + 5 * size}-10-01")
    found |= uses(lake, "lake", LAKE, f"{2001 + 5 * size // 2}-01-01")
    # A basin is bound anew for each year of a hindcast, so both sizes get five.
    return found | uses(basins, "camels", GAUGE, f"{1995 + 10 * size}-10-01")


def uses(study, model, files, start):
    name, past, ahead = study.__name__.split(".")[1], " ".join(files), f"ahead_{files[-1]}"
    return {
        f"{name} predict {model} {files[-1]} -o out.csv": lambda: study.load(model).predict(
            files[-1]
        ),
        f"{name} forecast {model} {past} --ahead {ahead} -o out.csv": lambda: study.load(
            model
        ).forecast(*files, ahead),
        f"{name} hindcast {model} {past} --from {start} --leads 1 3 7 -o out.csv": lambda: (
            study.load(model).hindcast(*files, start, LEADS)
        ),
    }


def measure():
    compileall.compile_dir(Path(thalweg.__file__).parent, quiet=1)  # as an install does
    plain = {"import pandas": [sys.executable, "-c", "import pandas"]}
    plain["--help"] = [BIN / "thalweg", "--help"]
    rows = {name: {"Command (s)": timed_command(*command)[0]} for name, command in plain.items()}
    warnings.simplefilter("ignore")
    for size, prefix in {1: "", 10: "10× "}.items():
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            write_inputs(size)
            for command, call in calls(size).items():
                if size == 1:
                    call()  # compiles
                seconds, memory = timed_command(BIN / "thalweg", *command.split())
                row = rows.setdefault(" ".join(command.split()[:2]), {})
                row |= {f"{prefix}Command (s)": seconds, f"{prefix}GB": memory / 1000}
                row[f"{prefix}Python (s)"] = timed(call)[1]
    return pd.DataFrame.from_dict(rows, "index").sort_index().astype(object).where(pd.notna, None)


def write_inputs(size):
    """Times `size`: ten years of a gauge, five of a lake, and twelve basins of four years."""
    gauge = synthetic_basins.generate(1, 10 * size, SEED).drop_dims("attribute").squeeze(drop=True)
    tables = synthetic_lake.generate(5 * size, SEED)
    weather, profiles = (tables[name].set_index("time") for name in ("weather", "profiles"))
    profiles[: weather.index[-AHEAD - 1]].to_csv("profiles.csv")
    for name, table in {"gauge.csv": gauge.to_dataframe(), "weather.csv": weather}.items():
        table[:-AHEAD].to_csv(name)
        ahead = table[-AHEAD:].drop(columns="flow", errors="ignore")
        pd.concat([ahead.assign(member=i) for i in range(MEMBERS)]).to_csv(f"ahead_{name}")
    Path("folder").mkdir()
    many = synthetic_basins.generate(12 * size, 4, SEED)
    many["attributes"].to_pandas().to_csv("folder/attributes.csv")
    for name, basin in many.drop_dims("attribute").groupby("basin"):
        basin.squeeze(drop=True).to_dataframe().to_csv(f"folder/{name}.csv")
