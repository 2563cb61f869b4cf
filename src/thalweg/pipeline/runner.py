"""Runs one job: reads its inputs, calls its function, and publishes its outputs and record."""

import json
import os
import pkgutil
import platform
import shutil
import time
from contextlib import ExitStack, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from types import NoneType
from typing import Any, get_type_hints

from filelock import FileLock
from pydantic import ConfigDict, TypeAdapter

from thalweg.core.atomic import staged
from thalweg.nn.device import on_device
from thalweg.pipeline.digest import checksum, value_digest
from thalweg.pipeline.recipe import Job

LOCKS = Path(".snakemake/job-locks")
CHECKPOINTS = Path(".snakemake/checkpoints")
LIBRARIES = "matplotlib netCDF4 numba numpy optuna pandas scipy torch xarray"


def run(job: Job, device: str) -> None:
    """Bring the job's outputs up to date."""
    key = value_digest(str(job.record_path))
    LOCKS.mkdir(parents=True, exist_ok=True)
    # The lock dies with its process. A job that outlived a killed Snakemake is waited for.
    with FileLock(LOCKS / key):
        current = cache(checksum)
        if job.is_fresh(current):
            print(f"Kept {', '.join(job.outputs.values())}: the inputs came out the same.")
            return
        recipe = job.recipe(current)
        with on_device(device):
            _produce(job, checkpoint=CHECKPOINTS / key / f"{value_digest(recipe)}.safetensors")
        _record(job, recipe, device)
        shutil.rmtree(CHECKPOINTS / key, ignore_errors=True)


def undo_future_times(files: list[str]) -> None:
    """Snakemake rejects a finished job if one of its inputs is dated in the future."""
    for file in files:
        if Path(file).stat().st_mtime > time.time():
            with suppress(PermissionError):
                os.utime(file)


def _produce(job: Job, checkpoint: Path) -> None:
    """Call the entry. It returns its output, or a mapping of several by name, where "x.csv" and
    "x.tex" both take "x". One that returns None is given their paths instead. One that takes
    `checkpoint` may keep its progress there."""
    from thalweg.pipeline.formats import load, save  # slow to import, and a kept job needs none

    function = pkgutil.resolve_name(job.entry)
    types = get_type_hints(function, include_extras=True)
    config = ConfigDict(arbitrary_types_allowed=True)
    arguments = {
        name: TypeAdapter(tuple[types[name]], config=config).validate_python([value])[0]  # type: ignore[valid-type]
        for name, value in job.settings.items()
    }
    for name, files in job.inputs.items():
        read = Path if types[name] in (Path, Path | None, list[Path]) else lambda f: load(Path(f))
        arguments[name] = list(map(read, files)) if isinstance(files, list) else read(files)
    if "checkpoint" in types:
        arguments["checkpoint"] = checkpoint

    with ExitStack() as stack:
        drafts = {name: stack.enter_context(staged(Path(p))) for name, p in job.outputs.items()}
        if types["return"] is NoneType:
            function(**arguments, **drafts)
            return
        result = function(**arguments)
        for name, draft in drafts.items():
            save(result if name == "out" else result[name.partition(".")[0]], draft)


def _record(job: Job, recipe: dict[str, Any], device: str) -> None:
    """Written last: outputs without their record are stale."""
    record = {
        "recipe": recipe,
        "outputs": {file: checksum(file) for file in job.outputs.values()},
        "environment": {
            "machine": platform.machine(),
            "device": device,
            "python": platform.python_version(),
            **{library: version(library) for library in LIBRARIES.split()},
        },
    }
    with staged(job.record_path) as draft:
        draft.write_text(json.dumps(record, indent=1) + "\n")
