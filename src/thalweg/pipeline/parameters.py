"""The schema of `params.yaml`."""

from copy import deepcopy
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError, model_validator
from snakemake.utils import update_config

from thalweg.core.errors import InputError
from thalweg.core.settings import Settings
from thalweg.core.variables import Forcing
from thalweg.pipeline.basins_parameters import BasinsStudy
from thalweg.pipeline.fields import OwnFiles
from thalweg.pipeline.lake_parameters import LakeStudy
from thalweg.pipeline.runoff_parameters import RunoffStudy


class Camels(Settings):
    folder: Path | None = None
    forcing: Forcing = "maurer_extended"

    @model_validator(mode="after")
    def _is_to_be_had(self) -> Self:
        if self.folder is None and self.forcing != "maurer_extended":
            raise ValueError(f"{self.forcing} is not downloaded; set folder to your CAMELS-US")
        return self


class Studies(Settings):
    camels: Camels = Camels()
    lake: LakeStudy | None = None
    runoff: RunoffStudy | None = None
    basins: BasinsStudy | None = None

    def own_entries(self) -> dict[str, list[str]]:
        """For each study that has any on the user's files."""
        found = {
            study: [name for name, entry in entries.items() if isinstance(entry, OwnFiles)]
            for study, entries in self._entries().items()
        }
        return {study: names for study, names in found.items() if names}

    def as_run(self) -> dict[str, Any]:
        """The values that apply, without those that no job reads."""
        studies = {"lake": self.lake, "runoff": self.runoff, "basins": self.basins}
        sources = {entry.source for each in self._entries().values() for entry in each.values()}
        camels = (
            {"camels": self.camels.model_dump(exclude_none=True)} if "camels" in sources else {}
        )
        return camels | {name: study.as_run() for name, study in studies.items() if study}

    def _entries(self) -> dict[str, dict[str, Any]]:
        return {
            "lake": self.lake.lakes if self.lake else {},
            "runoff": self.runoff.data if self.runoff else {},
            "basins": {"basins": self.basins.data} if self.basins else {},
        }


class Parameters(Studies):
    """`presets` replace some of the studies' keys, if `preset` names them."""

    demo: Studies = Studies()
    preset: str | None = None
    presets: dict[str, dict[str, Any]] = {}


def validate(config: dict[str, Any]) -> dict[str, Studies]:
    """The studies' parameters by the folder that they write below: "" or "demo/"."""
    try:
        parameters = Parameters.model_validate(config)
        if parameters.preset is not None:
            parameters = Parameters.model_validate(_with_preset(config, parameters))
    except ValidationError as error:
        problems = "".join(f"\n  {_describe(problem)}" for problem in error.errors())
        raise InputError(f"params.yaml cannot be used:{problems}") from None
    return {"": parameters, "demo/": parameters.demo}


def _with_preset(config: dict[str, Any], parameters: Parameters) -> dict[str, Any]:
    if parameters.preset not in parameters.presets:
        known = ", ".join(parameters.presets) or "none"
        raise InputError(f"params.yaml has no preset {parameters.preset!r}; it has: {known}")
    merged = deepcopy(config)
    preset = parameters.presets[parameters.preset]
    # A preset does not bring back a study that was deleted.
    deleted = {name for name, study in parameters if study is None}
    update_config(merged, {key: preset[key] for key in preset.keys() - deleted})
    return merged


def _describe(problem: Any) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        return f"{key}: unknown key"
    value = "" if isinstance(problem["input"], dict) else f" (found {problem['input']!r})"
    return f"{key}: {problem['msg'].removeprefix('Value error, ')}{value}"
