"""Kinds of parameters that the studies share."""

from datetime import date
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field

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
Seed = Annotated[int, Field(ge=0)]


def check_periods(train: tuple[date, date], test: tuple[date, date]) -> None:
    if train[0] >= train[1] or test[0] >= test[1]:
        raise ValueError("a period is its first day, then its last")
    if train[0] <= test[1] and test[0] <= train[1]:
        raise ValueError("train and test overlap")
