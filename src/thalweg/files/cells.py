"""Users' tables, as they save them: finds the header and the columns, and reads numbers."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, TypeAlias
from zipfile import BadZipFile

import numpy as np
import pandas as pd
import xarray as xr
from charset_normalizer import from_path

from thalweg.core.errors import InputError
from thalweg.files.choices import Decimal

MAX_BYTES = 4 * 10**9
LINES_ABOVE_HEADER = 200
SEPARATORS = (",", ";", "\t", "|", " ")
MISSING_WORDS = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "--", "–", "—")
MISSING_CODES = (-99, -99.9, -99.99, -999, -999.9, -999.99, -9999, -9999.9, -99999, -999999)

Wanted: TypeAlias = Sequence[str | re.Pattern[str]]
TableSource: TypeAlias = pd.DataFrame | Path | str


@dataclass(frozen=True)
class Table:
    """`cells` has the header's names as columns and the file's row numbers as index."""

    name: str
    cells: pd.DataFrame

    def has(self, column: str) -> bool:
        return bool(column) and _key(column) in map(_key, self.cells.columns)

    def matching(self, pattern: str) -> list[str]:
        """The columns whose name, in lower case and with spaces for underscores, is `pattern`."""
        return [name for name in self.cells.columns if re.fullmatch(pattern, _key(name))]

    @staticmethod
    def literal(name: str) -> str:
        """The pattern of one name."""
        return re.escape(_key(name))

    def column(self, column: str) -> pd.Series:
        found = [i for i, name in enumerate(self.cells.columns) if _key(name) == _key(column)]
        exact = [i for i in found if self.cells.columns[i] == column]
        if len(exact or found) != 1:
            count = "several columns" if found else "no column"
            listed = ", ".join(map(str, self.cells.columns))
            raise InputError(f"{self.name} has {count} named {column!r}; it has: {listed}")
        return self.cells.iloc[:, (exact or found)[0]]

    def refuse(self, column: str, wrong: pd.Series, problem: str) -> NoReturn:
        """Stop at the first row that `wrong` marks."""
        row = wrong.idxmax()
        value = self.column(column)[row]
        cell = "an empty cell" if pd.isna(value) or value == "" else f"'{value}'"
        raise InputError(f"{self.name}, column {column!r}, row {row}: {cell} {problem}")

    def numbers(self, columns: list[str], decimal: Decimal | None = None) -> pd.DataFrame:
        """NaN for the usual words and codes for a missing value."""
        cells = {column: self.column(column) for column in columns}
        texts = self._texts(columns)
        decimal = decimal or self._decimal_of(texts)
        parsed = {column: self._parse(column, text, decimal) for column, text in texts.items()}
        numbers = pd.DataFrame(cells | parsed).astype(float)
        for column in columns:
            if (infinite := np.isinf(numbers[column])).any():
                self.refuse(column, infinite, "is not a finite number")
        return numbers.mask(numbers.isin(MISSING_CODES))

    def decimal(self, columns: list[str], given: Decimal | None) -> Decimal:
        return given or self._decimal_of(self._texts(columns))

    def _decimal_of(self, texts: dict[str, pd.Series]) -> Decimal:
        """A mark is the decimal one if, anywhere, it cannot be separating thousands."""
        with_comma = {c: text.str.contains(",", regex=False) for c, text in texts.items()}
        if not any(found.any() for found in with_comma.values()):
            return "."
        for mark in (",", "."):
            last = rf".*\d\{mark}\d+(e[-+]?\d+)?"
            for text in texts.values():
                if (text.str.fullmatch(last) & ~text.str.fullmatch(_grouped(mark))).any():
                    return mark
        column = next(c for c, found in with_comma.items() if found.any())
        self.refuse(column, with_comma[column], "may have decimals or thousands; give --decimal")

    def _texts(self, columns: list[str]) -> dict[str, pd.Series]:
        cells = {column: self.column(column) for column in columns}
        return {c: _tidy(v) for c, v in cells.items() if not pd.api.types.is_numeric_dtype(v)}

    def _parse(self, column: str, text: pd.Series, decimal: Decimal) -> pd.Series:
        grouping = ", '’\u00a0\u202f" if decimal == "." else ". '’\u00a0\u202f"
        grouped = text.str.fullmatch(rf"{_grouped(grouping)}(\{decimal}\d*)?")
        text = text.mask(grouped, text[grouped].str.replace(f"[{grouping}]", "", regex=True))
        plain = text.str.fullmatch(rf"[-+]?(\d+\{decimal}?\d*|\{decimal}\d+)(e[-+]?\d+)?")
        if (wrong := ~plain & ~text.isin(MISSING_WORDS)).any():
            self.refuse(column, wrong, f"is not a number with the decimal mark '{decimal}'")
        return text.where(plain).str.replace(decimal, ".", regex=False).astype("float64[pyarrow]")


def read_table(source: TableSource | Table, columns: Wanted) -> Table:
    """From a data frame, or a file (text, Excel, Parquet, Feather, NetCDF) with these `columns`."""
    if isinstance(source, Table):
        return source
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, "the table")
    path = Path(source)
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES / 1e9:.0f} GB")
    try:
        match path.suffix.lower():
            case ".parquet":
                return _from_frame(pd.read_parquet(path), str(path))
            case ".feather":
                return _from_frame(pd.read_feather(path), str(path))
            case ".nc":
                return _from_frame(xr.load_dataset(path).to_dataframe(), str(path))
            case ".xlsx":
                return _from_workbook(path, columns)
        return _from_text(path, columns)
    except InputError:
        raise
    except (ValueError, BadZipFile, csv.Error) as error:
        raise InputError(f"{path} cannot be read as a table: {str(error).strip()}") from None


def _from_frame(frame: pd.DataFrame, name: str) -> Table:
    if isinstance(frame.index, pd.DatetimeIndex) or any(frame.index.names):
        frame = frame.reset_index(drop=frame.index.name in frame.columns)
    return Table(name, frame.set_axis(range(1, len(frame) + 1)).dropna(how="all"))


def _from_workbook(path: Path, columns: Wanted) -> Table:
    sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=object)
    found = [
        _below_header(f"{path}, sheet {name!r}", sheet.iloc[row:], row + 1)
        for name, sheet in sheets.items()
        for row, cells in enumerate(sheet.head(LINES_ABOVE_HEADER).to_numpy())
        if _names(cells, columns)
    ]
    if len(found) != 1:
        raise InputError(f"{path} needs one header with {_listed(columns)}, and has {len(found)}")
    return found[0]


def _from_text(path: Path, columns: Wanted) -> Table:
    text = str(from_path(path).best() or "").removeprefix("\ufeff")
    lines = re.split(r"\r\n?|\n", text, maxsplit=LINES_ABOVE_HEADER)
    for row, line in enumerate(lines[:LINES_ABOVE_HEADER]):
        for separator in SEPARATORS:
            header = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            if _names(header, columns):
                # Blank lines stand in for those above, so that errors count the file's lines.
                body = "\n".join([""] * row + lines[row:]).encode()
                del text, lines
                return _below_header(str(path), _cells(body, separator, row), row + 1)
    first = next((line.strip()[:200] for line in lines if line.strip()), "")
    raise InputError(
        f"{path} has no header with the columns {_listed(columns)}; it starts with {first!r}"
    )


def _cells(body: bytes, separator: str, header_row: int) -> pd.DataFrame:
    return pd.read_csv(
        io.BytesIO(body),
        sep=r"\s+" if separator == " " else separator,
        skiprows=header_row,
        header=None,
        dtype=str,
        skip_blank_lines=False,
        skipinitialspace=True,
    )


def _below_header(name: str, cells: pd.DataFrame, header_row: int) -> Table:
    cells = cells.set_axis(range(header_row, header_row + len(cells))).dropna(axis=1, how="all")
    header = cells.iloc[0].fillna("").astype(str).str.strip()
    rows = cells.iloc[1:].set_axis(header, axis="columns").dropna(how="all")
    return Table(name, rows.iloc[1:] if _starts_with_units(rows) else rows)


def _starts_with_units(rows: pd.DataFrame) -> bool:
    """Loggers write units below the header: no time or number, and only dashes or else a word
    where those follow. A basin's name beside its missing attributes is neither."""
    if len(rows) < 2:
        return False
    first, second = (_tidy(rows.iloc[i].reset_index(drop=True)) for i in range(2))
    value = r"\W*\d+(\W|$)|.*\d{4}"
    words = ~first.isin(MISSING_WORDS)
    is_label = not words.any() or (words & second.str.match(value)).any()
    return bool(is_label and not first.str.match(value).any())


def _names(cells: Any, columns: Wanted) -> bool:
    keys = list(map(_key, cells))
    patterns = [Table.literal(c) if isinstance(c, str) else c for c in columns]
    return all(any(re.fullmatch(pattern, key) for key in keys) for pattern in patterns)


def _listed(columns: Wanted) -> str:
    return ", ".join(repr(c) if isinstance(c, str) else f"one like {c.pattern}" for c in columns)


def _key(name: object) -> str:
    return " ".join(str(name).replace("_", " ").casefold().split())


def _tidy(cells: pd.Series) -> pd.Series:
    return cells.astype(str).fillna("").str.strip().str.lower().str.replace("−", "-", regex=False)


def _grouped(marks: str) -> str:
    return rf"[-+]?[1-9]\d{{0,2}}([{marks}]\d{{3}})+"
