"""What a job is made from, and the record of it that travels with its outputs."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from thalweg.pipeline.used_code import is_unchanged

RECORD_SUFFIX = ".recipe.json"
RAW = ("data/raw/", "demo/data/raw/")

Checksum = Callable[[str], str | None]
Record = dict[str, Any]


@dataclass(frozen=True)
class Job:
    """One call of `entry` ("module:function") on files and settings, by argument name.

    `pinned` says that the settings alone fix the outputs, as a download's checksum does.
    """

    entry: str
    inputs: dict[str, str | list[str]]
    settings: dict[str, Any]
    outputs: dict[str, str]
    pinned: bool = False

    @property
    def input_files(self) -> list[str]:
        groups = ([files] if isinstance(files, str) else files for files in self.inputs.values())
        return [file for group in groups for file in group]

    @property
    def raw_outputs(self) -> list[str]:
        """The outputs that users may correct by hand."""
        return [file for file in self.outputs.values() if file.startswith(RAW)]

    @property
    def record_path(self) -> Path:
        return Path(next(iter(self.outputs.values())) + RECORD_SUFFIX)

    def recipe(self, checksum: Checksum) -> dict[str, Any]:
        """All that decides the outputs but the code, which is known once the job has run."""
        return {
            "entry": self.entry,
            "settings": self.settings,
            "arguments": self.inputs,
            "inputs": {file: checksum(file) for file in self.input_files},
        }

    def follows(self, record: Record, checksum: Checksum) -> bool:
        """Whether `record` is of today's recipe and code."""
        made = record["recipe"]
        return all(
            made.get(part) == value or (self.pinned and part == "entry")
            for part, value in self.recipe(checksum).items()
        ) and is_unchanged(made["code"])

    def is_fresh(self, checksum: Checksum) -> bool:
        """Whether the outputs on disk are the ones that today's recipe made."""
        record = read_record(self.record_path)
        if record is None or record["outputs"].keys() != set(self.outputs.values()):
            return False

        def is_intact(output: str) -> bool:
            if files := record["raw"].get(output):
                return all(Path(output, file).exists() for file in files)
            if output in self.raw_outputs and Path(output).is_file():
                return True
            return checksum(output) == record["outputs"][output]

        return all(map(is_intact, self.outputs.values())) and self.follows(record, checksum)


def read_record(path: Path) -> Record | None:
    """The record in `path`, or None if it is missing or damaged, as by a merge conflict.
    Its part `raw` lists the files of each raw folder."""
    try:
        record = {"raw": {}} | json.loads(path.read_bytes())
        return {part: record[part] for part in ("recipe", "outputs", "raw", "environment")}
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None
