"""Follows a result back to the parameters, data, code and libraries behind it."""

from pathlib import Path
from typing import Any

from thalweg.core.errors import InputError
from thalweg.pipeline.digest import checksum, value_digest
from thalweg.pipeline.recipe import RECORD_SUFFIX, read_record

FOLDERS = ("data", "results", "demo")


def trace(file: Path) -> list[dict[str, Any]]:
    """The step that made `file`, then each step behind it. Run from the project's folder.

    Steps are matched by checksum. An input that no record here explains, such as a file of the
    user's or a model not yet pulled, ends its branch with its checksum.
    """
    makers = {
        output: record
        for folder in FOLDERS
        for path in Path(folder).rglob(f"*{RECORD_SUFFIX}")
        if (record := read_record(path))
        for output in record["outputs"].items()
    }
    here = [made for made in makers if Path(made[0]).resolve() == file.resolve()]
    pending = [made for made in here if made[1] == checksum(file)]
    if not pending:
        cause = "has changed since it was made" if here else "was not made by this project"
        raise InputError(f"{file} {cause}. Run this from the project's folder, after snakemake.")

    steps: dict[int, dict[str, Any]] = {}
    while pending:
        record = makers.get(pending.pop(0))
        if record and id(record) not in steps:
            recipe = record["recipe"]
            steps[id(record)] = {
                "outputs": record["outputs"],
                **{part: recipe[part] for part in ("entry", "settings", "inputs")},
                "code": value_digest(recipe["code"]),
                "environment": record["environment"],
            }
            pending += recipe["inputs"].items()
    return list(steps.values())
