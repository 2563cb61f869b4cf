import os
import shutil
import subprocess
import sys
from pathlib import Path

import thalweg

SCRIPT = """
import numpy as np
from thalweg.physics.column import stabilise
print(stabilise(np.array([[10.0, 20.0]]))[0].tolist())
"""


def test_an_edit_to_the_density_reaches_the_cached_column(tmp_path):
    ignore = shutil.ignore_patterns("__pycache__", "*.safetensors")
    shutil.copytree(Path(thalweg.__file__).parent, tmp_path / "thalweg", ignore=ignore)

    def profile():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-c", SCRIPT]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).strip()

    assert profile() == "[15.0, 15.0]"  # cold water over warm overturns
    assert any((tmp_path / "cache").rglob("*.nbi"))
    with (tmp_path / "thalweg/physics/density.py").open("a") as file:
        file.write("\ndef density_anomaly(temperature):\n    return temperature\n")
    assert profile() == "[10.0, 20.0]"
