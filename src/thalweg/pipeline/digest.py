"""Digests of data and of code."""

import ast
import hashlib
import json
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

PACKAGE = Path(__file__).parents[1]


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


def code_digests(modules: Iterable[str]) -> dict[str, str]:
    """The digest of each of these modules and of all that they import from this package.

    Nothing is imported. Comments, docstrings and layout do not count.
    """
    digests: dict[str, str] = {}
    pending = list(modules)
    while pending:
        module = pending.pop()
        if module not in digests and (source := _source(module)):
            digests[module], imports = _inspect(source)
            pending += [*imports, module.rpartition(".")[0]]
    return dict(sorted(digests.items()))


@cache
def _source(module: str) -> Path | None:
    package, *parts = module.split(".")
    if package != PACKAGE.name:
        return None
    path = PACKAGE.joinpath(*parts)
    return next((p for p in (path / "__init__.py", path.with_suffix(".py")) if p.is_file()), None)


@cache
def _inspect(source: Path) -> tuple[str, list[str]]:
    tree = ast.parse(source.read_bytes(), source)
    return value_digest(_meaning(tree)), list(_imports(tree, source))


def _imports(tree: ast.Module, source: Path) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = source.relative_to(PACKAGE.parent).parts[: -node.level] if node.level else ()
            module = ".".join(filter(None, [*base, node.module]))
            yield module
            yield from (f"{module}.{alias.name}" for alias in node.names)


def _meaning(node: Any) -> Any:
    """A syntax tree as plain values. Unlike `ast.dump`, it omits the empty fields that Python
    versions differ in."""
    if isinstance(node, list):
        return [_meaning(item) for item in node if not _is_docstring(item)]
    if not isinstance(node, ast.AST):
        return repr(node)
    fields = {name: _meaning(value) for name, value in ast.iter_fields(node) if value is not None}
    return [type(node).__name__, {name: value for name, value in fields.items() if value != []}]


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
