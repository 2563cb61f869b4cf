"""Opens a file of any format as a table. `wanted` is a pattern for the names that its header is
known by, since titles, comments and units may surround it."""

import csv
import io
import re
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd
import xarray as xr

from thalweg.core.errors import InputError
from thalweg.files.table import Table, is_named, key

MAX_BYTES = 4 * 10**9
FIRST_LINES = 300  # among which the header must be
SNIFFED_LINES = 30
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
COMPRESSED = (".gz", ".bz2", ".xz", ".zip")
TEXTS = (".csv", ".tsv", ".txt", ".dat", ".rdb", ".wtr")
SUFFIXES = (*TEXTS, *WORKBOOKS, *COMPRESSED, ".parquet", ".feather", ".nc", ".cnv")
VALUE = r"\W*\d+(\W|$)|.*\d{4}"  # a number or a date, and no unit such as 0.1 mm or format as 14n
RDB_FORMAT = r"\d+[sdn]"  # what the USGS writes in place of units
CLOCK = r"\d{1,2}:\d\d(:\d\d(\.\d+)?)?( ?[aApP][mM])?"

Source: TypeAlias = pd.DataFrame | xr.Dataset | Path | str


def open_table(source: Source, wanted: str) -> Table:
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
        name: _header(sheet.head(FIRST_LINES).fillna("").to_numpy().tolist(), wanted)
        for name, sheet in sheets.items()
        if not sheet.empty
    }
    best = [name for name in headers if headers[name][0] == max(headers.values())[0]]
    if len(best) != 1:
        raise InputError(f"{path} needs one sheet with the columns, and has {len(best)}")
    sheet = sheets[best[0]]
    cells = sheet.set_axis(sheet.index + 1)
    return _below_header(f"{path}, sheet {best[0]!r}", cells.iloc[headers[best[0]][1] :], [])


def _from_text(path: Path, wanted: str) -> Table:
    from clevercsv import Detector  # slow to import

    *lines, rest = re.split(r"\r\n?|\n", _text(path) + "\n", maxsplit=FIRST_LINES)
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
    top = _header(rows, wanted)[1]
    # Blank lines stand in for those above, so that errors count the file's lines.
    body = "\n".join(
        [""] * top + [re.sub("^# +", "", lines[top]), *lines[top + 1 :], rest]
    ).encode()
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
    if separator == " ":
        cells = _aligned(cells, body.decode().splitlines()[top:])
    cells.index += top + 1
    above = [row[0].strip() for row in rows[:top] if row]
    table = _below_header(str(path), cells, above)
    return replace(table, units=_legend(lines[:top], table) | table.units, separator=separator)


def _text(path: Path) -> str:
    from charset_normalizer import from_bytes
    from fsspec import open as open_any

    with open_any(path.absolute().as_posix(), compression="infer", expand=False) as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} unpacks to more than the limit of {MAX_BYTES / 1e9:.0f} GB")
    return str(from_bytes(data).best() or "").removeprefix("\ufeff")


def _header(rows: list[list[str]], wanted: str) -> tuple[int, int]:
    """How many wanted names the likeliest row has, and which it is."""

    def merit(row: int) -> tuple[int, int, int]:
        names = [cell for cell in rows[row] if cell.strip() and not re.match(VALUE, cell)]
        return sum(is_named(name, wanted) for name in names), len(names), -row

    found, _, row = max(map(merit, range(len(rows))))
    return found, -row


def _aligned(words: pd.DataFrame, lines: list[str]) -> pd.DataFrame:
    """Where rows have fewer words than others, only a word's position tells its column."""
    counts = words.count(axis="columns")
    data = counts[(counts > 0) & words.iloc[:, 0].str.contains(r"\d")]
    clocks = [c for c in words if len(data) and re.fullmatch(CLOCK, str(words[c][data.index[0]]))]
    if data.nunique() > 1 or (len(data) and counts[0] > data.iloc[0]):
        text = io.StringIO("\n".join(lines))
        options = {
            "header": None,
            "dtype": str,
            "skip_blank_lines": False,
            "keep_default_na": False,
        }
        return pd.read_fwf(text, infer_nrows=len(lines), na_values=[""], **options)
    if clocks and counts[0] < data.iloc[0]:  # the date and the time have one name
        words.loc[0, clocks[0] :] = words.loc[0, clocks[0] :].shift(fill_value="clock")
    return words


def _below_header(name: str, cells: pd.DataFrame, above: list[str]) -> Table:
    """`above` has the first cell of each line above the header. Those, the header and its units
    come again where files were joined."""
    cells = cells.dropna(axis="columns", how="all").dropna(how="all")
    header, rows = cells.iloc[0].fillna("").str.strip(), cells.iloc[1:]
    if len(rows) > 1 and not header.iloc[-1]:
        last = rows.iloc[:, -1].notna()
        if last.all() and rows.iloc[:2, 0].tolist() == ["1", "2"]:  # R gives row numbers no name
            header = header.shift(fill_value="")
        elif (
            last.mean() < 0.5
            and (split := last & rows.iloc[:, -1].str.fullmatch(r"-?[\d.]+")).any()
        ):
            raise InputError(f"{name}: row {split.idxmax()} has more cells than the header")
    labels = rows.iloc[: _label_rows(rows.head(5).fillna(""))]
    repeated = {*above, header.iloc[0], *labels.iloc[:, 0].dropna()} - {""}
    rows = rows.iloc[len(labels) :]
    rows = rows[~(rows.iloc[:, 0].isin(repeated) | rows.iloc[:, 0].str.startswith("#"))]
    for label in [header, *(row for _, row in labels.fillna("").iterrows())]:
        if not label.iloc[0] and (filled := label[label != ""]).any():
            rows = rows[rows[filled.index[0]] != filled.iloc[0]]
    stated = labels.iloc[0].fillna("").str.strip("()[] ") if len(labels) else []
    units = {
        column: unit
        for column, unit in zip(header, stated, strict=False)
        if unit and not re.fullmatch(RDB_FORMAT, unit)
    }
    return Table(name, rows.set_axis(header.tolist(), axis="columns"), units)


def _label_rows(rows: pd.DataFrame) -> int:
    """How many rows of units or formats follow the header: no time or number, and only dashes or
    else a word where those come later. A basin's name beside its missing attributes is neither."""
    is_value = rows.map(
        lambda cell: bool(re.match(VALUE, cell)) and not re.fullmatch(r"0\.1 \w.*", cell)
    )
    is_word = rows.map(lambda cell: key(cell).strip("-–— ") not in ("", "na", "n/a", "nan"))
    for row in range(len(rows) - 1):
        words = is_word.iloc[row]
        if is_value.iloc[row].any() or (words.any() and not (words & is_value.any()).any()):
            return row
    return max(len(rows) - 1, 0)


def _legend(lines: list[str], table: Table) -> dict[str, str]:
    """Units that are explained above the header, as in `RH = daily rain in 0.1 mm`."""
    unit = r"(?:0\.1 )?(?:mm|inches|m/s|hPa|J/cm2|(?:degrees|graden) Celsius)"
    found = (re.match(rf"\W*(\w+) *[=:].*?\bin \(?({unit})\b", line) for line in lines)
    return {match[1]: match[2] for match in found if match and match[1] in table.cells}
