"""The default basins model, fitted to many made-up basins of two years, with one network."""

import sys

import pandas as pd

from benchmarks.timing import timed_command

COUNTS = [500, 5000]
FIT = """
from thalweg import basins
from thalweg.datasets.synthetic_basins import generate
basins.fit(generate(basins={count}, years=2, seed=0), members=1, steps=300)
"""


def measure():
    found = {n: timed_command(sys.executable, "-c", FIT.format(count=n)) for n in COUNTS}
    return pd.DataFrame(found, ["Seconds", "Peak MB"]).T.rename_axis("Basins")
