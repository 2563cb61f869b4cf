"""neuralhydrology's side of reader.py."""

import json
import sys
import time
from pathlib import Path

from neuralhydrology.datasetzoo import camelsus

request = json.load(sys.stdin)
folder, total = Path(request["camels"]), 0.0

start = time.process_time()
camelsus.load_camels_us_attributes(folder, request["basins"])
for basin in request["basins"]:
    weather, area = camelsus.load_camels_us_forcings(folder, basin, "maurer_extended")
    weather["flow"] = camelsus.load_camels_us_discharge(folder, basin, area)
    total += weather["flow"].clip(lower=0).sum()
print(json.dumps([time.process_time() - start, total]))
