"""`make install`: checks the machine, and fills .venv with thalweg and the right torch.

It runs before anything is installed, and on any Python 3, so that it can say what is missing.
"""

import platform
import re
import shutil
import subprocess
import sys
from pathlib import Path

CONSTRAINTS = Path("constraints.txt")
CPU_INDEX = "https://download.pytorch.org/whl/cpu"
PIP = [".venv/bin/python", "-m", "pip", "install", "--disable-pip-version-check"]
MACOS_OF_THE_PIN = 14  # the oldest that the pinned torch has a wheel for


def obstacle(system, machine, python):
    """Why thalweg cannot be installed here, if it cannot."""
    if python < (3, 11):
        return "thalweg needs Python 3.11 or later. Name one, as in `make PYTHON=python3.13`."
    if system not in ("Linux", "Darwin"):
        return (
            "On Windows, install thalweg in WSL 2: https://learn.microsoft.com/windows/wsl/install"
        )
    if system == "Darwin" and machine != "arm64":
        return (
            "torch has no wheels for an Intel Python on macOS. On Apple silicon, use an arm64 "
            "Python; on an Intel Mac, a Linux container or machine."
        )
    return None


def ways_to_torch(system, macos, has_gpu, pinned):
    """pip's arguments for each, to be tried in turn. The last is the usual index's own build."""
    if system == "Darwin" and macos < MACOS_OF_THE_PIN:
        return [["torch>=2.11"]]
    if system != "Linux" or has_gpu:
        return [[pinned]]
    cpu = [pinned + "+cpu", "--no-deps"]
    return [cpu, [*cpu, "--index-url", CPU_INDEX, "--retries", "1"], [pinned]]


def install():
    system, macos = platform.system(), int(platform.mac_ver()[0].split(".")[0] or 0)
    problem = obstacle(system, platform.machine(), sys.version_info)
    if problem:
        sys.exit(problem)
    pins = CONSTRAINTS.read_text()
    pinned = re.search(r"^torch==\S+", pins, re.MULTILINE).group()
    subprocess.run([sys.executable, "-m", "venv", ".venv"], check=True)

    print("Installing torch (1 of 2)", flush=True)
    *quiet, last = ways_to_torch(system, macos, bool(shutil.which("nvidia-smi")), pinned)
    if all(subprocess.run(PIP + way, stderr=subprocess.DEVNULL).returncode for way in quiet):
        if quiet:
            print("No CPU build can be reached, so torch comes with 3 GB of CUDA.", flush=True)
        subprocess.run(PIP + last, check=True)

    print("Installing thalweg and its other libraries (2 of 2)", flush=True)
    others = Path(".venv/constraints.txt")
    others.write_text(pins.replace(pinned, ""))
    subprocess.run([*PIP, "--constraint", str(others), "--editable", ".[dev]"], check=True)


if __name__ == "__main__":
    try:
        install()
    except subprocess.CalledProcessError:
        sys.exit("The installation failed; the cause is above.")
