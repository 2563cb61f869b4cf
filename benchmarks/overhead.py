"""The pipeline's own overhead, beside a Snakemake whose as many jobs only touch a file"""

import re
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.timing import BIN, timed_command
from thalweg.project.create import create

SNAKEMAKE = BIN / "snakemake"
SMALL_JOB = "demo/data/prepared/ingested/basins.nc"
BARE = """
rule all:
    input: expand("{{n}}.txt", n=range({jobs}))
rule touch:
    output: "{{n}}.txt"
    shell: "touch {{output}}"
"""


def measure():
    with tempfile.TemporaryDirectory() as ours, tempfile.TemporaryDirectory() as bare:
        create(Path(ours), public=True)
        plan = subprocess.run([SNAKEMAKE, "-n"], cwd=ours, capture_output=True, text=True).stdout
        jobs = int(re.search(r"total +(\d+)", plan)[1])
        Path(bare, "Snakefile").write_text(BARE.format(jobs=jobs))
        columns = {"thalweg (s)": steps(ours, SMALL_JOB), "Bare (s)": steps(bare, "0.txt")}
    return pd.DataFrame(columns, [f"Plan {jobs} jobs", "Run one small job", "Find it fresh"])


def steps(folder, target):
    arguments = (["--dry-run"], [target], [target])
    return [timed_command(SNAKEMAKE, *a, "--cores", "1", folder=folder)[0] for a in arguments]
