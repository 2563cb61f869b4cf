"""Ten million rows of made-up rain and flow at steps of a minute"""

import tempfile

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from benchmarks.timing import BIN, timed_command

ROWS = 10_000_000
COMMANDS = ["runoff fit gauge.csv -o model.json", "runoff predict model.json gauge.csv -o out.csv"]


def measure():
    rng = np.random.default_rng(0)
    is_wet = np.repeat(rng.random(ROWS // 200) < 0.05, 200)
    rain = (is_wet * rng.exponential(0.04, ROWS)).round(2)
    flow = lfilter([1], [1, -0.999], rain) * rng.lognormal(0, 0.05, ROWS) + 1
    times = pd.date_range("2001", periods=ROWS, freq="min", name="time")
    with tempfile.TemporaryDirectory() as folder:
        pd.DataFrame({"rain": rain, "flow": flow.round(3)}, times).to_csv(f"{folder}/gauge.csv")
        found = {
            " ".join(words[:2]): timed_command(BIN / "thalweg", *words, folder=folder)
            for words in map(str.split, COMMANDS)
        }
    return pd.DataFrame(found, ["Seconds", "Peak MB"]).T
