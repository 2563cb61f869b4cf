"""Opens a file of any format as a table. `wanted` is a pattern for the names that its header is
known by, since titles, comments and units may surround it."""

import csv
import io
import math
import re
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd
import xarray as xr

from thalweg.core.errors import InputError
from thalweg.files import layouts
from thalweg.files.table import Table, is_named

MAX_BYTES = 4 * 10**9
FIRST_LINES = 300  # among which the header must be
SNIFFED_LINES = 30
# A table has too few letters to tell more apart: °F would pass for a Chinese character.
ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
COMPRESSED = (".gz", ".bz2", ".xz", ".zip")
TEXTS = (".csv", ".tsv", ".txt", ".dat", ".rdb", ".wtr")
SUFFIXES = (*TEXTS, *WORKBOOKS, *COMPRESSED, ".parquet", ".feather", ".nc", ".cnv")
WRAPPED_NAME = r'((?<![^,;\t\n])"[^",;\t\n]+)\n([^",;\t\n]+")'  # as spreadsheets save it

Source: TypeAlias = Table | pd.DataFrame | xr.Dataset | Path | str


def open_table(source: Source, wanted: str) -> Table:
    if isinstance(source, Table):
        return source
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, "the table")
    if isinstance(source, xr.Dataset):
        return _from_dataset(source, "the dataset", wanted)
    path = Path(source)
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES / 1e9:.0f} GB")
    try:
        match suffix := path.suffix.lower():
            case ".parquet":
                return _from_frame(pd.read_parquet(path), str(path))
            case ".feather":
                return _from_frame(pd.read_feather(path), str(path))
            case ".nc":
                with xr.open_dataset(path, engine="netcdf4", decode_timedelta=False) as dataset:
                    return _from_dataset(dataset, str(path), wanted)
            case ".cnv":
                return _from_cast(path)
        return _from_workbook(path, wanted) if suffix in WORKBOOKS else _from_text(path, wanted)
    except (InputError, PermissionError):
        raise
    except Exception as error:  # each library has its own kinds
        cause = str(error).strip().partition("\n")[0]
        if long := re.search(r"Expected \d+ fields in line (\d+)", cause):
            cause = f"row {long[1]} has more cells than the header"
        elif unclosed := re.search(r"inside string starting at row (\d+)", cause):
            cause = f"row {int(unclosed[1]) + 1} opens a quote that is never closed"
        raise InputError(f"{path} cannot be read as a table: {cause}") from None


def _from_frame(frame: pd.DataFrame, name: str) -> Table:
    if not pd.api.types.is_integer_dtype(frame.index) or any(frame.index.names):
        frame = frame.reset_index(drop=frame.index.name in frame.columns)
    cells = frame.set_axis(range(1, len(frame) + 1)).rename(columns=str)
    return Table(name, cells.dropna(how="all"))


def _from_dataset(dataset: xr.Dataset, name: str, wanted: str) -> Table:
    """Only what is asked for, since other variables may have other dimensions."""
    chosen = dataset[[k for k in dataset if is_named(str(k), wanted)] or list(dataset)]
    if (size := pd.Series(chosen.sizes, dtype=float).prod()) > MAX_BYTES / 8:
        raise InputError(f"{name} has {size:.0f} values a variable; cut out your site first")
    for dimension, index in chosen.indexes.items():
        if isinstance(index, xr.CFTimeIndex):
            chosen = chosen.convert_calendar("standard", dimension, "year", use_cftime=False)
    units = {
        str(k): str(v.attrs["units"]) for k, v in chosen.variables.items() if "units" in v.attrs
    }
    return replace(_from_frame(chosen.to_dataframe(), name), units=units)


def _from_cast(path: Path) -> Table:
    """Sea-Bird's format. The libraries for it fail on casts without a position or a GPS time."""
    head, _, body = _text(path).partition("*END*")
    names = re.findall(r"^# name \d+ = ([^:]+):", head, re.MULTILINE)
    started = re.search(r"start_time = (\w+ +\d+ \d{4} [\d:]+)", head)
    if not (names and started):
        raise InputError(f"{path} is no Sea-Bird cast: it lacks its columns' names or start_time")
    first = head.count("\n") + 2
    cells = pd.read_fwf(
        io.StringIO(body), widths=[11] * len(names), names=names, skiprows=1, dtype=str
    )
    cells = cells.dropna(how="all")
    if "flag" in cells:
        cells = cells[cells["flag"].astype(float) == 0]
    columns, units = {"time": pd.Timestamp(started[1])}, {}
    # In fresh water a decibar is 1.02 m.
    for name, pattern, unit in [
        ("depth", "pr[dDsS]?M", "1.02 m"),
        ("depth", "dep[FS]F", "ft"),
        ("depth", "dep[FS]M", "m"),
        ("temperature", r"t(v2|[04])?\d\dF", "F"),
        ("temperature", r"t(v2|[04])?\d\dC", "C"),
    ]:
        if found := [each for each in names if re.fullmatch(pattern, each)]:
            columns[name], units[name] = cells[found[0]], unit
    return Table(str(path), pd.DataFrame(columns, cells.index).set_axis(cells.index + first), units)


def _from_workbook(path: Path, wanted: str) -> Table:
    sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=str, engine="calamine")
    headers = {
        name: layouts.header_row(sheet.head(FIRST_LINES).fillna("").to_numpy().tolist(), wanted)
        for name, sheet in sheets.items()
        if not sheet.empty
    }
    best = [name for name in headers if headers[name][0] == max(headers.values())[0]]
    if len(best) != 1:
        raise InputError(f"{path} needs one sheet with the columns, and has {len(best)}")
    sheet = sheets[best[0]]
    cells = sheet.set_axis(sheet.index + 1)
    return layouts.below_header(f"{path}, sheet {best[0]!r}", cells.iloc[headers[best[0]][1] :], [])


def _from_text(path: Path, wanted: str) -> Table:
    from clevercsv import Detector  # slow to import

    *lines, rest = re.split(r"\r\n?|\n", _text(path) + "\n", maxsplit=FIRST_LINES)
    lines = re.sub(WRAPPED_NAME, r"\1 \2", "\n".join(lines)).split("\n")
    filled = [line for line in lines if re.search(r"\w", line) and not line.startswith("#")]
    if not filled:
        raise InputError(f"{path} is empty")
    dialect = Detector().detect("\n".join(filled[-SNIFFED_LINES:]), delimiters=list(",;\t|"))
    separator = (dialect and dialect.delimiter) or " "
    quote = (dialect and dialect.quotechar) or '"'
    rows = [
        next(csv.reader([line], delimiter=separator, quotechar=quote, skipinitialspace=True))
        for line in lines
    ]
    found, top = layouts.header_row(rows, wanted)
    # CAMELS parts its columns by tabs and spaces alike.
    words = [line.split() for line in lines]
    if separator == "\t" and not found and (by_words := layouts.header_row(words, wanted))[0] > 1:
        separator, rows, top = " ", words, by_words[1]
    # Blank lines stand in for those above, so that errors count the file's lines.
    head = "\n".join([""] * top + [re.sub("^# +", "", lines[top]), *lines[top + 1 :], ""])
    body = (layouts.one_word_each(head + rest) if separator == " " else head + rest).encode()
    del rest
    cells = pd.read_csv(
        io.BytesIO(body),
        sep=r"\s+" if separator == " " else separator,
        quotechar=quote,
        skiprows=top,
        names=range(max(map(len, rows)) + 1),
        dtype=str,
        keep_default_na=False,
        na_values=[""],
        skip_blank_lines=False,
        skipinitialspace=True,
    ).dropna(axis="columns", how="all")
    cells.index += top + 1
    if separator == " ":
        cells = layouts.aligned(str(path), cells, re.split(r"\r\n?|\n", body.decode())[top:])
    if quote.encode() in body:
        layouts.check_quotes(str(path), cells)
    del body
    table = layouts.below_header(str(path), cells, [row[0].strip() for row in rows[:top] if row])
    units = layouts.legend(lines[:top], table) | table.units
    return replace(table, units=units, separator=separator)


def _text(path: Path) -> str:
    from charset_normalizer import from_bytes
    from fsspec import open as open_any

    with open_any(path.absolute().as_posix(), compression="infer", expand=False) as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} unpacks to more than the limit of {MAX_BYTES / 1e9:.0f} GB")
    text = from_bytes(data, cp_isolation=ENCODINGS, threshold=math.inf).best()
    return str(text or "").replace("\ufeff", "")  # joined files have several such marks
