"""Kinds of parameters that the studies share."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from thalweg.core.settings import Settings
from thalweg.files.options import Reading

T = TypeVar("T")


def _distinct(values: list[T]) -> list[T]:
    if not values or len(set(values)) < len(values):
        raise ValueError("needs at least one value, and none twice")
    return values


def _quoted(value: object) -> object:
    if not isinstance(value, str):
        raise ValueError('write the date in quotes, as in "2020-12-31"; DVC cannot read it bare')
    return value


Day = Annotated[date, BeforeValidator(_quoted)]
Distinct = Annotated[list[T], AfterValidator(_distinct)]
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]  # becomes a file name
Percent = Annotated[int, Field(ge=1, le=100)]
Leads = list[Annotated[int, Field(ge=1)]]  # of hindcasts, in steps; none leaves them out
Seed = Annotated[int, Field(ge=0)]


Files = Annotated[
    list[Path], BeforeValidator(lambda v: v if isinstance(v, list) else [v] if v else [])
]


class OwnFiles(Settings):
    """An entry for a user's files. `columns`, `layout` and `spelling` all hold options for reading
    them, as `reading` does."""

    reading: Reading = Reading()

    @model_validator(mode="before")
    @classmethod
    def _as_one(cls, entry: Any) -> Any:
        groups = [key for key in ("columns", "layout", "spelling", "reading") if key in entry]
        if not all(isinstance(entry[key], dict) for key in groups):
            raise ValueError(f"{' and '.join(groups)} must hold options by name")
        options = {name: value for key in groups for name, value in entry[key].items()}
        return {key: value for key, value in entry.items() if key not in groups} | {
            "reading": options
        }


def check_periods(train: tuple[date, date], test: tuple[date, date]) -> None:
    if train[0] >= train[1] or test[0] >= test[1]:
        raise ValueError("a period is its first day, then its last")
    if train[0] <= test[1] and test[0] <= train[1]:
        raise ValueError("train and test overlap")
