"""The code that a job uses. It is noted while the job runs, as a compiler notes its headers.

Each piece has a name that is the same on every machine:

    thalweg/lake/api.py    a module or a data file of this package
    ./mymodel.py           any other module that is no installed library
    lake:pga               the module and options of one model in the registry
"""

import hashlib
import json
import os
import runpy
import sys
import sysconfig
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import Any

from thalweg.pipeline.digest import checksum, source_digest, value_digest

PACKAGE = Path(__file__).parents[1]
REGISTRY = "thalweg/core/registry.py"
DIGESTS = Path(".snakemake/source-digests").absolute()
METHOD = (PACKAGE / "pipeline/digest.py").read_bytes()
STANDARD_LIBRARY = sysconfig.get_path("stdlib")


def watch(note: Callable[[str, str | None], None]) -> None:
    """For the rest of the process, `note` the name and digest of each piece as it is loaded."""
    load_library = SourceFileLoader.get_code
    opened = set()

    def load(loader: SourceFileLoader, module: str) -> Any:
        if not (name := _name(Path(loader.path))):
            return load_library(loader, module)
        # The bytes that are digested are the ones that run, whatever is edited or cached.
        source = loader.get_data(loader.path)
        code = loader.source_to_code(source, loader.path)
        note(name, _source_digest(source))
        return code

    def listen(event: str, arguments: tuple) -> None:
        if event == "thalweg.model":
            note(*_line(arguments[0]))
        elif event == "open" and _is_data(file := str(arguments[0])) and file not in opened:
            opened.add(file)
            note(str(_name(Path(file))), checksum(file))

    SourceFileLoader.get_code = load  # type: ignore[method-assign, assignment]
    sys.addaudithook(listen)


def is_unchanged(code: dict[str, str | None]) -> bool:
    """Whether all these pieces still have these digests. None of them is imported."""
    return all(_digest(name) == digest for name, digest in code.items())


@cache
def _digest(name: str) -> str | None:
    if "/" not in name:
        return _lines().get(name)
    path = Path(name) if name.startswith("./") else PACKAGE.parent / name
    try:
        return _source_digest(path.read_bytes()) if path.suffix == ".py" else checksum(path)
    except (OSError, SyntaxError):
        return None


def _source_digest(source: bytes) -> str:
    """Working these out would take a fifth of a small job's time, so a project keeps them."""
    kept = DIGESTS / hashlib.sha256(METHOD + source).hexdigest()
    with suppress(OSError, ValueError):  # another job may be writing it
        return json.loads(kept.read_bytes())
    digest = source_digest(source)
    with suppress(OSError):
        DIGESTS.mkdir(exist_ok=True)
        kept.write_text(json.dumps(digest))
    return digest


def _name(path: Path) -> str | None:
    if path.is_relative_to(PACKAGE):
        return path.relative_to(PACKAGE.parent).as_posix()
    installed = not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
    if installed or path.is_relative_to(STANDARD_LIBRARY):
        return None
    return f"./{os.path.relpath(path)}"


def _is_data(file: str) -> bool:
    inside = file.startswith(f"{PACKAGE}{os.sep}")
    return inside and "__pycache__" not in file and not file.endswith((".py", ".pyi"))


@cache
def _lines() -> dict[str, str]:
    return dict(map(_line, runpy.run_path(str(PACKAGE.parent / REGISTRY))["MODELS"]))


def _line(model: Any) -> tuple[str, str]:
    return f"{model.study}:{model.name}", value_digest([model.module, ascii(model.options)])
