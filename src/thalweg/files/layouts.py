"""Finds the header, the units and the rows among all that a file of text or a sheet has."""

import io
import re

import pandas as pd

from thalweg.core.errors import InputError
from thalweg.files.table import Table, heading, is_named, key
from thalweg.files.units import SUFFIXES

VALUE = r"\W*\d+(\W|$)|.*\d{4}"  # a number or a date, and no unit such as 0.1 mm or format as 14n
DATED = r"^\s*[^#\s]*\d|\d{8}|\d[-/.]\w+[-/.]\d"  # a line of readings
CLOCK = r"(?:1899-12-3\d )?(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([aApP][mM])?"  # Excel's day 0
CELL_ERROR = "#[A-Z/0]{3,}[!?]?"
GLUE = "\u00a0"  # a space that parts no columns
RDB_FORMAT = r"\d+[sdn]"  # what the USGS writes in place of units
USGS_UNITS = {
    "00010": "C",
    "00011": "F",
    "00020": "C",
    "00021": "F",
    "00045": "in",
    "00060": "cfs",
}


def header_row(rows: list[list[str]], wanted: str) -> tuple[int, int]:
    """How many wanted names the likeliest row has, and which it is."""

    def merit(row: int) -> tuple[int, int, int]:
        filled = [cell for cell in rows[row] if cell.strip()]
        names = [cell for cell in filled if not re.match(VALUE, cell) or "_" in cell or "(" in cell]
        found = sum(is_named(name, wanted) for name in names)
        return found, len(filled if found else names), -row  # depths may be names too

    found, _, row = max(map(merit, range(len(rows))))
    return found, -row


def one_word_each(text: str) -> str:
    """Where spaces part the columns, a name keeps its bracket and a time its AM or PM."""
    pattern = r"(?<=\w) [(\[][^)\]\n]*[)\]]|:\d\d [AP]M"
    return re.sub(pattern, lambda match: match[0].replace(" ", GLUE), text)


def aligned(name: str, words: pd.DataFrame, lines: list[str]) -> pd.DataFrame:
    """Where rows have fewer words than others, only a word's position tells its column."""
    text = pd.Series(lines[: len(words)], words.index)
    counts, top = words.count(axis="columns"), words.index[0]
    is_data = text.str.contains(DATED) & (text.index > top)
    if is_data.any():
        most, first = counts[is_data].max(), words.loc[is_data.idxmax()]
        clocks = [c for c in words if re.fullmatch(CLOCK, str(first[c]).replace(GLUE, " "))]
        is_label = (text.index > top) & (text.index < is_data.idxmax()) & text.str.match(r"[^#]*\w")
        short = (is_data & (counts < most)) | ((is_data | is_label) & (counts < counts[top]))
        if short.any():
            if counts[top] > most:
                text[top] = re.sub(r"(?<=\S) (?=\S)", GLUE, text[top])
            words = _by_position(text.where(is_data | is_label | (text.index == top), ""))
            if any(words[c][is_data].str.contains(r"\d +[-\d.,]+(?: |$)").any() for c in words):
                raise InputError(
                    f"{name}: row {short.idxmax()} has fewer cells than the header, and the "
                    "columns are not aligned; write NA in empty cells"
                )
        elif clocks:  # the date and the time may have one name, and one unit
            for row in words.index[(is_label | (text.index == top)) & (counts < most)]:
                words.loc[row, clocks[0] :] = words.loc[row, clocks[0] :].shift(fill_value="clock")
    return words.apply(lambda column: column.str.replace(GLUE, " "))


def check_quotes(name: str, cells: pd.DataFrame) -> None:
    """Two ditto marks or signs for inches make one cell of all the rows between them."""
    for _, column in cells.items():
        if (swallows := column.str.contains(r"\n.*\d[,;\t|].*\d[,;\t|]")).any():
            raise InputError(f"{name}: row {swallows.idxmax()} opens a quote that spans other rows")


def below_header(name: str, cells: pd.DataFrame, above: list[str]) -> Table:
    """`above` has the first cell of each line above the header."""
    cells = cells.dropna(axis="columns", how="all").dropna(how="all")
    head = cells.iloc[: 1 + (_label_rows(cells.iloc[1:6].fillna("")) if len(cells) > 1 else 0)]
    rows = _without_heads(name, cells.iloc[len(head) :], head, above)
    comments = rows.iloc[:, 0][rows.iloc[:, 0].str.startswith("#")]
    if len(comments):
        rows = rows.drop(comments.index[~comments.str.strip().str.fullmatch(CELL_ERROR)])
    header = head.iloc[0].fillna("").str.strip()
    if len(rows) > 1 and not header.iloc[-1]:
        beyond = rows.loc[:, header.index > header[header != ""].index.max()].dropna(
            axis="columns", how="all"
        )
        if beyond.shape[1] == 1 and beyond.notna().all(axis=None) and _counts(rows.iloc[:, 0]):
            header = header.shift(fill_value="")  # R gives row numbers no name
        elif not beyond.empty:
            split = beyond.iloc[:, 0].str.fullmatch(r"-?[\d.]+")
            if 0 < split.mean() < 0.5:
                raise InputError(f"{name}: row {split.idxmax()} has more cells than the header")
    labels = [[cell.strip("()[] ") for cell in row] for row in head[1:].fillna("").to_numpy()]
    stated = max(labels, key=lambda row: sum(map(_is_unit, row)), default=[])
    units = {
        column: unit
        for column, unit in zip(header, stated, strict=False)
        if unit and not re.fullmatch(RDB_FORMAT, unit)
    }
    return Table(name, rows.set_axis(header.tolist(), axis="columns"), units)


def legend(lines: list[str], table: Table) -> dict[str, str]:
    """Units that are explained above the header: KNMI's `RH = daily rain in 0.1 mm`, and the
    parameters that the USGS lists."""
    unit = r"(?:0\.1 )?(?:mm|inches|m/s|hPa|J/cm2|(?:degrees|graden) Celsius)"
    found = (re.match(rf"\W*(\w+) *[=:].*?\bin \(?({unit})\b", line) for line in lines)
    units = {match[1]: match[2] for match in found if match and match[1] in table.cells}
    for code in USGS_UNITS.keys() & " ".join(lines).split():
        units |= dict.fromkeys(table.matching(rf"\d+ {code}( \d+)?"), USGS_UNITS[code])
    return units


def _is_unit(cell: str) -> bool:
    return bool(re.fullmatch(rf"[(\[]?(0\.\d+ ?)?({SUFFIXES})[)\]]?", key(cell)))


def _by_position(lines: pd.Series) -> pd.DataFrame:
    return pd.read_fwf(
        io.StringIO("\n".join(lines) + "\n"),
        infer_nrows=len(lines),
        header=None,
        dtype=str,
        skip_blank_lines=False,
        keep_default_na=False,
        na_values=[""],
    ).set_axis(lines.index)


def _counts(cells: pd.Series) -> bool:
    """Whether they may be row numbers, perhaps of a part of a table."""
    first = cells.head(20)
    return bool(first.str.fullmatch(r"\d{1,7}").all() and first.is_unique)


def _without_heads(
    name: str, rows: pd.DataFrame, head: pd.DataFrame, above: list[str]
) -> pd.DataFrame:
    """The header and what surrounds it come again where files were joined."""
    column = head.iloc[0].first_valid_index()
    starts = rows.index[rows[column] == head[column].iloc[0]]
    if starts.empty:
        return rows
    dropped = []
    for offset, labels in zip(head.index - head.index[0], head.fillna("").to_numpy(), strict=True):
        for row, again in rows.reindex(starts + offset).fillna("").iterrows():
            if list(map(heading, again)) != list(map(heading, labels)):
                raise InputError(f"{name}: row {row} starts a table with other columns or units")
            dropped.append(row)
    before = rows[rows.index.isin([s - n for s in starts for n in range(1, head.index[0])])]
    is_title = (before.count(axis="columns") == 1) | (
        before.iloc[:, 0].isin(above) & ~before.iloc[:, 0].isin(rows.iloc[:1, 0])
    )
    return rows.drop([*dropped, *before.index[is_title]])


def _label_rows(rows: pd.DataFrame) -> int:
    """How many rows of units or formats follow the header: no time or number, and only dashes or
    else a word where those come later. A basin's name beside its missing attributes is neither."""
    is_unit = rows.map(_is_unit)
    is_value = rows.map(lambda cell: bool(re.fullmatch(rf"(?!0\.1 \w)(?:{VALUE}).*", cell)))
    is_value &= ~is_unit & ~((rows == "1") & is_unit.any(axis="columns").to_numpy()[:, None])
    is_word = rows.map(lambda cell: key(cell).strip("-–— ") not in ("", "na", "n/a", "nan"))
    for row in range(len(rows) - 1):
        words = is_word.iloc[row]
        if is_value.iloc[row].any() or (words.any() and not (words & is_value.any()).any()):
            return row
    return max(len(rows) - 1, 0)
