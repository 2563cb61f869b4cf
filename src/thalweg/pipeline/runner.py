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
from threading import RLock
from types import NoneType
from typing import Any, get_type_hints

from filelock import SoftFileLease
from pydantic import ConfigDict, TypeAdapter

from thalweg.core.atomic import staged
from thalweg.nn.device import on_device
from thalweg.pipeline.digest import checksum, value_digest
from thalweg.pipeline.recipe import Job, read_record
from thalweg.pipeline.used_code import REGISTRY, is_unchanged, watch

LOCKS = Path(".snakemake/job-locks")
LEASE = 60  # seconds without a sign of life, after which a job on another node counts as dead
CHECKPOINTS = Path(".snakemake/checkpoints")
LIBRARIES = "matplotlib netCDF4 numba numpy optuna pandas scipy torch xarray"
SHOWN = (".csv", ".md", ".tex", ".png", ".html")  # files that show models' labels and colours


def run(job: Job, device: str) -> None:
    """Bring the job's outputs up to date. A process runs one job."""
    key = value_digest(str(job.record_path))
    LOCKS.mkdir(parents=True, exist_ok=True)
    # A job that outlived a killed Snakemake is waited for. Not every shared file system has flock.
    with SoftFileLease(LOCKS / f"{key}.lease", lease_duration=LEASE, on_compromise=_give_way):
        current = cache(checksum)
        if job.is_fresh(current):
            print(f"Kept {', '.join(job.outputs.values())}: the inputs came out the same.")
            return
        recipe, record = job.recipe(current), read_record(job.record_path)
        kept = job.raw_outputs if record and job.follows(record, current) else []
        code = {} if job.pinned else _follow_code(job, CHECKPOINTS / key)
        with on_device(device):
            _produce(job, kept, CHECKPOINTS / key / f"{value_digest(recipe)}.safetensors")
        _record(job, recipe | {"code": dict(sorted(code.items()))}, device)
        shutil.rmtree(CHECKPOINTS / key, ignore_errors=True)


def undo_future_times(files: list[str]) -> None:
    """Snakemake rejects a finished job if one of its inputs is dated in the future."""
    for file in files:
        if Path(file).stat().st_mtime > time.time():
            with suppress(PermissionError):
                os.utime(file)


def _give_way(_: object) -> None:
    """At once and without tidying up, since the drafts are now the other job's."""
    print("This job was taken for dead, and another has taken over.", flush=True)
    os._exit(1)


def _follow_code(job: Job, checkpoints: Path) -> dict[str, str | None]:
    """The code that the job uses, filled in as it runs. A copy lies beside the checkpoints,
    which are dropped if any of the code behind them has changed."""
    listing, draft = (checkpoints.absolute() / name for name in ("code.json", "code.draft"))
    code = json.loads(listing.read_bytes() or "{}") if listing.exists() else {}
    if not code or not is_unchanged(code):
        code = {}
        shutil.rmtree(checkpoints, ignore_errors=True)
    checkpoints.mkdir(parents=True, exist_ok=True)
    shows_models = any(file.endswith(SHOWN) for file in job.outputs.values())
    writing = RLock()

    def note(name: str, digest: str | None) -> None:
        with writing:
            if name not in code and (name != REGISTRY or shows_models) and listing.parent.exists():
                code[name] = digest
                draft.write_text(json.dumps(code))
                draft.replace(listing)

    watch(note)
    return code


def _produce(job: Job, kept: list[str], checkpoint: Path) -> None:
    """Call the entry. It returns its output, or a mapping of several by name, where "x.csv" and
    "x.tex" both take "x". One that returns None is given their paths instead. One that takes
    `checkpoint` may keep its progress there. The outputs in `kept` only get what they lack."""
    from thalweg.pipeline.formats import load, save  # here, so that it counts as the job's code

    function = pkgutil.resolve_name(job.entry)
    types = get_type_hints(function, include_extras=True)
    arguments = {
        name: _validate(value, types.get(name, Any)) for name, value in job.settings.items()
    }
    for name, files in job.inputs.items():
        as_path = types.get(name) in (Path, Path | None, list[Path])
        read = Path if as_path else lambda file: load(Path(file))
        arguments[name] = list(map(read, files)) if isinstance(files, list) else read(files)
    if "checkpoint" in types:
        arguments["checkpoint"] = checkpoint

    with ExitStack() as stack:
        drafts = {name: stack.enter_context(staged(Path(p))) for name, p in job.outputs.items()}
        present = {Path(p): drafts[name] for name, p in job.outputs.items() if p in kept}
        _copy(present)  # so that the step can skip what is there
        if types.get("return") is NoneType:
            function(**arguments, **drafts)
        else:
            result = function(**arguments)
            for name, draft in drafts.items():
                save(result if name == "out" else result[name.partition(".")[0]], draft)
        _copy(present)  # in case it did not


def _validate(value: Any, kind: Any) -> Any:
    config = ConfigDict(arbitrary_types_allowed=True)
    return TypeAdapter(tuple[kind], config=config).validate_python([value])[0]


def _copy(targets: dict[Path, Path]) -> None:
    for source, target in targets.items():
        if source.is_dir():
            shutil.copytree(source, target, dirs_exist_ok=True)
        elif source.exists():
            shutil.copy(source, target)


def _record(job: Job, recipe: dict[str, Any], device: str) -> None:
    """Written last: outputs without their record are stale."""
    record = {
        "recipe": recipe,
        "outputs": {file: checksum(file) for file in job.outputs.values()},
        "raw": {
            output: sorted(str(file.relative_to(output)) for file in Path(output).rglob("[!.]*"))
            for output in job.raw_outputs
        },
        "environment": {
            "machine": platform.machine(),
            "device": device,
            "python": platform.python_version(),
            **{library: version(library) for library in LIBRARIES.split()},
        },
    }
    with staged(job.record_path) as draft:
        draft.write_text(json.dumps(record, indent=1) + "\n")
