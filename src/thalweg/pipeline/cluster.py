"""What jobs ask of a machine or a cluster."""

import argparse
import getpass
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import chdir
from typing import Any

import yaml
from snakemake.cli import get_profile_dir

GPU_FILE = "gpu.yaml"
CUDA_MB = 3000  # of the host's memory, for CUDA's libraries and kernels
HANDED_ON = "THALWEG_GPU_RESOURCES"  # to the nodes, which are not told the profile


def gpu_resources(is_submitting: bool, started_in: str) -> dict[str, Any]:
    """From the `GPU_FILE` of the profiles in use. They have a file of their own because an option
    on the command line replaces the whole of that key in a profile's config.yaml."""
    if is_submitting:
        with chdir(started_in):
            files = [found[0] / GPU_FILE for found in map(get_profile_dir, _profiles()) if found]
            each = [yaml.safe_load(file.read_bytes()) or {} for file in files if file.exists()]
        os.environ[HANDED_ON] = json.dumps({k: v for found in each for k, v in found.items()})
    return json.loads(os.environ.get(HANDED_ON, "{}"))


def resources(mb: int, minutes: int, on_gpu: dict[str, Any]) -> dict[str, Any]:
    """Each retry asks for twice the memory and time of the last."""

    def doubling(first: int) -> Callable[[Any, int], int]:
        return lambda wildcards, attempt: first * 2 ** (attempt - 1)

    mb += CUDA_MB * (on_gpu.get("device") == "cuda")
    return {"mem_mb": doubling(mb), "runtime": doubling(minutes), "device": "cpu"} | on_gpu


def default_account() -> str:
    """The one that `sbatch` would charge. Empty where Slurm keeps no accounts."""
    if (account := os.environ.get("SBATCH_ACCOUNT", "")) or not shutil.which("sacctmgr"):
        return account
    query = [
        "--noheader",
        "--parsable2",
        "show",
        "user",
        getpass.getuser(),
        "format=DefaultAccount",
    ]
    answer = subprocess.run(["sacctmgr", *query], capture_output=True, text=True)
    return "" if answer.returncode else answer.stdout.strip().partition("\n")[0]


def _profiles() -> list[str]:
    parser = argparse.ArgumentParser(add_help=False)
    for option in ("--profile", "--workflow-profile"):
        parser.add_argument(option, action="append", default=[])
    given = parser.parse_known_args(sys.argv[1:])[0]
    usual = filter(None, [os.environ.get("SNAKEMAKE_PROFILE")])
    return [*(given.profile or usual), *given.workflow_profile]
