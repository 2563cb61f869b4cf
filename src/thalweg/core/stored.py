"""Saved models: JSON that names its study and its format, alone or with weights."""

import hashlib
import json
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import safetensors.numpy
from pydantic import BaseModel, ValidationError

from thalweg.core.atomic import staged
from thalweg.core.errors import InputError

FORMAT = 2
HEADER_KEY = "thalweg"

Contents = TypeVar("Contents", bound=BaseModel)
Weights = dict[str, np.ndarray]  # on no device, and without torch


def save_weights(path: Path, study: str, contents: BaseModel, networks: list[Weights]) -> None:
    """As one safetensors file, with the JSON in its header."""
    arrays = joined(networks)
    header = {
        HEADER_KEY: encode(
            study, contents, checksum=checksum(contents.model_dump(mode="json"), arrays)
        )
    }
    with staged(path) as draft:
        draft.write_bytes(safetensors.numpy.save(arrays, header))


def load_weights(path: Path, study: str, schema: type[Contents]) -> tuple[Contents, list[Weights]]:
    text, arrays = _open(path)
    return decode(text, study, schema, path, arrays), separated(arrays)


def load(path: Path, study: str, schema: type[Contents]) -> Contents:
    return load_weights(path, study, schema)[0]


def _open(path: Path) -> tuple[str | bytes, Weights]:
    """Either kind of file, so that a model of another study can be named as such."""
    data = path.read_bytes()
    try:
        with safetensors.safe_open(path, "numpy") as file:
            return (file.metadata() or {}).get(HEADER_KEY, ""), safetensors.numpy.load(data)
    except safetensors.SafetensorError:
        return data, {}


def encode(study: str, contents: BaseModel, **more: str) -> str:
    document = {"study": study, "format": FORMAT, **more, **contents.model_dump(mode="json")}
    return json.dumps(document, indent=1) + "\n"


def decode(
    text: str | bytes, study: str, schema: type[Contents], path: Path, arrays: Weights
) -> Contents:
    """Nothing in the file is run; it is only checked against `schema`, whose validators find the
    file's `format` in their context and migrate an older one."""
    try:
        document: dict[str, Any] = json.loads(text)
        found, version = document.pop("study"), int(document.pop("format"))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{path} is not a {study} model, or it was cut short") from None
    if found != study:
        raise InputError(f"{path} is a model for `thalweg {found}`, not for `thalweg {study}`")
    if version > FORMAT:
        raise InputError(f"{path} has format {version}; upgrade thalweg, which reads {FORMAT}")
    if version > 1 and arrays and document.pop("checksum", None) != checksum(document, arrays):
        raise InputError(f"{path} is damaged or was edited: its checksum does not match")
    try:
        return schema.model_validate(document, context={"format": version})
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise InputError(f"{path} is damaged at {where}: {problem['msg']}") from None
    except (KeyError, TypeError, AttributeError) as error:  # from a migration
        raise InputError(f"{path} is damaged: it lacks or garbles {error}") from None


def checksum(document: dict[str, Any], arrays: Weights) -> str:
    digest = hashlib.sha256(json.dumps(document, sort_keys=True).encode())
    for name, values in sorted(arrays.items()):
        digest.update(f"{name} {values.dtype.name} {values.shape}".encode() + values.tobytes())
    return digest.hexdigest()


def joined(parts: list[Weights]) -> Weights:
    """Several as one, under names that start with their number."""
    return {f"{i}/{name}": values for i, part in enumerate(parts) for name, values in part.items()}


def separated(weights: Weights) -> list[Weights]:
    parts: dict[int, Weights] = {}
    for key, values in weights.items():
        number, _, name = key.partition("/")
        parts.setdefault(int(number), {})[name] = values
    return [parts[number] for number in sorted(parts)]
