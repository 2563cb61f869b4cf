"""Reading the weather, flow and attributes of the 531 CAMELS-US basins"""

import pandas as pd

from benchmarks.timing import CAMELS, ask_peer, timed
from thalweg.datasets.camels import read_camels
from thalweg.datasets.camels_download import benchmark_basins, parts


def measure():
    basins, seconds = timed(read_camels, **parts(CAMELS), basins=benchmark_basins())
    rows = {
        "thalweg": [seconds, basins["flow"].astype(float).sum().item()],
        "neuralhydrology": ask_peer(
            "read_neuralhydrology", camels=str(CAMELS), basins=benchmark_basins()
        ),
    }
    return pd.DataFrame.from_dict(rows, "index", columns=["Read (s)", "Sum of all flows (mm)"])
