"""Digests of data and of code."""

import ast
import hashlib
import json
from itertools import groupby
from pathlib import Path
from typing import Any


def value_digest(value: Any) -> str:
    """SHA-256 of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def checksum(path: str | Path) -> str | None:
    """SHA-256 of a file, or of a folder's visible files; None where there is neither."""
    path = Path(path)
    if path.is_dir():
        entries = (entry for entry in path.iterdir() if not entry.name.startswith("."))
        return value_digest({entry.name: checksum(entry) for entry in entries})
    if not path.exists():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def source_digest(source: bytes) -> str:
    """Comments, docstrings, layout and the version of Python do not count."""
    return value_digest(_meaning(ast.parse(source)))


def _meaning(node: Any) -> Any:
    """A syntax tree as plain values, without the empty fields that Python versions differ in."""
    if isinstance(node, list):
        return [_meaning(item) for item in node if not _is_docstring(item)]
    if not isinstance(node, ast.AST):
        return ascii(node)
    if isinstance(node, ast.JoinedStr):
        return _pieces(node.values)
    if isinstance(node, ast.FormattedValue):
        return [_meaning(node.value), node.conversion, _pieces([node.format_spec])]
    fields = {name: _meaning(value) for name, value in ast.iter_fields(node) if value is not None}
    return [type(node).__name__, {name: value for name, value in fields.items() if value != []}]


def _pieces(nodes: list[Any]) -> list[Any]:
    """An f-string's texts and fields. Each version of Python splits and nests them its own way."""
    flat = [piece for node in nodes if node for piece in getattr(node, "values", [node])]
    pieces: list[Any] = []
    for is_text, run in groupby(flat, lambda piece: isinstance(piece, ast.Constant)):
        if is_text:
            pieces.append("".join(text.value for text in run))
        else:
            pieces += map(_meaning, run)
    return [piece for piece in pieces if piece]


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
