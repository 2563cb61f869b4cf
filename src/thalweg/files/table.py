"""A user's table below its header, and the names of its columns."""

import re
import unicodedata
import warnings
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NoReturn, Self

import pandas as pd

from thalweg.core.errors import InputError, ReadingWarning
from thalweg.files.units import SUFFIXES

MOST_LISTED = 40


@dataclass(frozen=True)
class Table:
    """`cells` has the header's names as columns and the file's row numbers as index. `units` are
    those stated apart from the names."""

    name: str
    cells: pd.DataFrame
    units: dict[str, str] = field(default_factory=dict)
    separator: str = ""

    def __getitem__(self, rows: pd.Series) -> Self:
        return replace(self, cells=self.cells[rows])

    def matching(self, pattern: str) -> list[str]:
        return [name for name in self.cells.columns if is_named(name, pattern)]

    def named(self, name: str) -> str | None:
        """The column of that name: as it is, else in any letter case, else with any unit."""
        names = list(self.cells.columns)
        for form in (str, key, lambda name: heading(name)[0]):
            if found := [each for each in names if form(each) == form(name)]:
                if len(found) > 1:
                    raise InputError(f"{self.name} has several columns named {name!r}")
                return found[0]
        return None

    def unit_of(self, column: str) -> str | None:
        return self.units.get(column) or heading(column)[1]

    def listed(self) -> str:
        return listed([name for name in self.cells.columns if name])

    def refuse(self, column: str, wrong: pd.Series, problem: str) -> NoReturn:
        """Stop at the first row that `wrong` marks."""
        raise InputError(f"{self._first(column, wrong)} {problem}")

    def note(self, column: str, rows: pd.Series, what: str) -> None:
        """Say what became of the `rows` that are marked, if any are."""
        if count := int(rows.sum()):
            more = f" ({count} such cells)" if count > 1 else ""
            announce(f"{self._first(column, rows)} {what}{more}")

    def _first(self, column: str, marked: pd.Series) -> str:
        value = self.cells[column][row := marked.idxmax()]
        cell = "an empty cell" if pd.isna(value) or value == "" else f"'{str(value)[:60]}'"
        return f"{self.name}, column {column!r}, row {row}: {cell}"


def announce(message: str) -> None:
    warnings.warn(message, ReadingWarning, stacklevel=2)


def listed(names: list[str]) -> str:
    more = f" and {len(names) - MOST_LISTED} more" * (len(names) > MOST_LISTED)
    return ", ".join(name[:60] for name in names[:MOST_LISTED]) + more


def key(name: object) -> str:
    text = unicodedata.normalize("NFKC", str(name)).replace("_", " ").casefold()
    return " ".join(text.lstrip("#").split())


@cache
def heading(name: str) -> tuple[str, str | None]:
    """A column's name without its unit, and what may be that unit."""
    text = re.sub(r" ?(\((lgr|sen) s/n.*|#\d{6,}$)", "", key(name))  # HOBO loggers' numbers
    for pattern in (
        r"(.+?) ?[(\[]((?:[^()\[\]]|\([^()]*\))+)[)\]]()",
        r"(.+?) ?[(\[]([^()\[\]]+)[)\]]( .+)",
        "(.+), (.+)()",
        rf"(.+?)(?: in)?[ .]+({SUFFIXES})\.?()",
        "(.*temp)([cfk])()",
    ):
        if match := re.fullmatch(pattern, text):
            return match[1] + match.groups()[-1], match[2]
    return text, None


@cache
def is_named(name: str, pattern: str) -> bool:
    return any(re.fullmatch(pattern, form) for form in (key(name), heading(name)[0]))


def literal(name: str) -> str:
    """The pattern of one name, with or without its unit."""
    return f"{re.escape(key(name))}|{re.escape(heading(name)[0])}"


def label(text: str) -> str:
    """For comparing cells: spreadsheets and data frames turn 007 into 7 and 1 into 1.0."""
    return re.sub(r"^0*(\d+)(\.0*)?$", r"\1", key(text))
