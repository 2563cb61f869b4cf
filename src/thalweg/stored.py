"""The JSON that describes a saved model: which study it is of, and in which format."""

import json
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from thalweg.errors import InputError

FORMAT = 1

Contents = TypeVar("Contents", bound=BaseModel)


def encode(study: str, contents: BaseModel) -> str:
    document = {"study": study, "format": FORMAT, **contents.model_dump(mode="json")}
    return json.dumps(document, indent=1) + "\n"


def decode(text: str | bytes, study: str, schema: type[Contents], path: Path) -> Contents:
    """Nothing in the file is run; it is only checked against `schema`."""
    try:
        document: dict[str, Any] = json.loads(text)
        found, version = document.pop("study"), int(document.pop("format"))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError(f"{path} is not a {study} model, or it was cut short") from None
    if found != study:
        raise InputError(f"{path} is a model for `thalweg {found}`, not for `thalweg {study}`")
    if version > FORMAT:
        raise InputError(f"{path} has format {version}; upgrade thalweg, which reads {FORMAT}")
    try:
        return schema.model_validate(document)
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise InputError(f"{path} is damaged at {where}: {problem['msg']}") from None
