"""The numbers in a table's cells, and the words and codes that stand for none."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from thalweg.core.variables import BAD_FLAG, FILL_ABOVE, GAP_CODES
from thalweg.files.table import Table

BLANKS = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "--", "–", "—")
NO_NUMBER = r"\D*|#\w+/0!|err:\d+"  # agencies' codes and spreadsheets' errors
SPACES = " '’\u00a0\u202f"


def decimal_mark(table: Table, columns: list[str], given: list[str]) -> str:
    """A mark is the decimal one if, anywhere, it cannot be separating thousands. The `given`
    mark decides only where the file does not."""
    texts = [column for column in columns if _is_text(table, column)]
    if not texts:
        return "."
    every = _distinct(pd.concat([table.cells[column] for column in texts]))[1]
    for mark in ",.":
        last = every[every.str.fullmatch(rf".*\d\{mark}\d+(e[-+]?\d+)?")]
        if len(last) and not last.str.fullmatch(_grouped(mark)).all():
            return mark

    def having(pattern: str) -> list[str]:
        return [c for c in texts if _distinct(table.cells[c])[1].str.contains(pattern).any()]

    commas, points, large = map(having, [r"\d,\d", r"\d\.\d", r"^\d{3}$"])
    # A point is doubted only beside large whole numbers, or where commas were kept for decimals.
    doubted = [column for column in points if table.separator == ";" or column in large]
    if given or not (commas or doubted):
        return given[0] if given else "."
    column = (commas or doubted)[0]
    wrong = table.cells[column].astype(str).str.contains("," if commas else ".", regex=False)
    table.refuse(
        column, wrong, "may have decimals or thousands; give the decimal mark with --decimal"
    )


def numbers(table: Table, column: str, decimal: str, zero_words: str = "") -> pd.Series:
    """NaN for what is no reading, which is said unless the cell is simply blank."""
    cells = table.cells[column]
    values = (
        _parsed(table, column, decimal, zero_words)
        if _is_text(table, column)
        else cells.astype(float)
    )
    if not (codes := _is_code(values.to_numpy())).any():
        return values
    table.note(column, pd.Series(codes, values.index), "is a code for a gap")
    return values.mask(codes)


def _parsed(table: Table, column: str, decimal: str, zero_words: str) -> pd.Series:
    cells = table.cells[column]
    if decimal == "." and cells.dtype == "str":
        with suppress(ValueError):  # most columns have nothing but plain numbers
            return pd.Series(np.array(pa.array(cells).cast(pa.float64())), cells.index)
    index, text = _distinct(cells)

    def by_row(distinct: pd.Series) -> pd.Series:
        return pd.Series(distinct.to_numpy()[index], cells.index)

    grouping = ("," if decimal == "." else ".") + SPACES
    grouped = text.str.fullmatch(rf"{_grouped(grouping)}(\{decimal}\d*)?")
    text = text.mask(grouped, text[grouped].str.replace(f"[{grouping}]", "", regex=True))
    if zero_words:
        text = text.mask(text.str.fullmatch(zero_words), "0")
    plain = text.str.fullmatch(rf"[-+]?([0-9]+\{decimal}?[0-9]*|\{decimal}[0-9]+)(e[-+]?[0-9]+)?")
    words = ~plain & ~text.isin(BLANKS)
    if (wrong := words & ~(text.str.fullmatch(NO_NUMBER) & plain.any())).any():
        table.refuse(column, by_row(wrong), f"is not a number with the decimal mark '{decimal}'")
    table.note(column, by_row(words), "is no reading, and counts as a gap")
    digits = text.where(plain).str.replace(decimal, ".", regex=False)
    return by_row(digits.astype("float64[pyarrow]").astype(float))


def _is_code(values: np.ndarray) -> np.ndarray:
    """999 may be a flow and −99 a depth, but not if the rest lie far away."""
    found = (np.abs(values) > FILL_ABOVE) | np.isclose(values, BAD_FLAG, rtol=1e-3, atol=0)
    suspects = np.isin(values, [*GAP_CODES, *np.array(GAP_CODES, np.float32)])
    rest = values[~suspects & ~found & ~np.isnan(values)]
    low, high = rest.min(initial=0), rest.max(initial=0 if len(rest) else np.nan)
    for code, count in zip(*np.unique(values[suspects], return_counts=True), strict=True):
        is_far = not 2 * low <= code <= 2 * high and (count > 1 or not 0 < code < 100)
        if is_far or (count > 2 and code > max(high, 9000)):
            found |= values == code
    return found


def _is_text(table: Table, column: str) -> bool:
    return not pd.api.types.is_numeric_dtype(table.cells[column])


def _distinct(cells: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Records repeat their values, so each is read once."""
    index, distinct = pd.factorize(cells.astype(str).fillna(""))
    text = pd.Series(distinct).str.strip().str.lower().str.replace("−", "-", regex=False)
    return index, text


def _grouped(marks: str) -> str:
    return rf"[-+]?[1-9]\d{{0,2}}([{marks}]\d{{3}})+"
