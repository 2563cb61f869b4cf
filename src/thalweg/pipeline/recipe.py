"""What a job is made from, and the record of it that travels with its outputs."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from thalweg.pipeline.digest import code_digests

RECORD_SUFFIX = ".recipe.json"
# Every step's files pass through this module, so it is part of every step's code.
FORMATS_MODULE = "thalweg.pipeline.formats"
CODE_REFERENCE = re.compile(r"(thalweg[\w.]*):\w+")

Checksum = Callable[[str], str | None]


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
    def record_path(self) -> Path:
        return Path(next(iter(self.outputs.values())) + RECORD_SUFFIX)

    def recipe(self, checksum: Checksum) -> dict[str, Any]:
        """Everything that decides the outputs."""
        references = CODE_REFERENCE.findall(json.dumps([self.entry, self.settings]))
        return {
            "entry": self.entry,
            "settings": self.settings,
            "code": {} if self.pinned else code_digests([*references, FORMATS_MODULE]),
            "arguments": self.inputs,
            "inputs": {file: checksum(file) for file in self.input_files},
        }

    def is_fresh(self, checksum: Checksum) -> bool:
        """Whether the outputs on disk are the ones that today's recipe made."""
        record = read_record(self.record_path)
        found = {file: checksum(file) for file in self.outputs.values()}
        if record is None or None in found.values():
            return False
        # A step without inputs makes raw data, which users may correct by hand.
        intact = record["outputs"] == found or not self.inputs
        return intact and record["recipe"] == self.recipe(checksum)


def read_record(path: Path) -> dict[str, Any] | None:
    """The record in `path`, or None if it is missing or damaged, as by a merge conflict."""
    try:
        record = json.loads(path.read_bytes())
        return {part: record[part] for part in ("recipe", "outputs", "environment")}
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None
