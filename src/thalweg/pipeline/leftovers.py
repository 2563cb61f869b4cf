"""Removes the tables, figures and metrics that today's parameters no longer make.

Data, models and samples stay. They are costly, nothing reads them, and they are fresh again if
their entry comes back.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

from thalweg.pipeline.digest import checksum
from thalweg.pipeline.recipe import RECORD_SUFFIX, read_record

PUBLISHED = tuple(
    f"{root}results/{folder}/"
    for root in ("", "demo/")
    for folder in ("tables", "figures", "metrics", "report")
)


def remove_leftovers(is_wanted: Callable[[str], bool]) -> Iterator[str]:
    """Yields each file that goes. Only one that is still as its record says is the pipeline's."""
    for path in [p for folder in PUBLISHED for p in Path(folder).rglob(f"*{RECORD_SUFFIX}")]:
        record, first = read_record(path), str(path).removesuffix(RECORD_SUFFIX)
        if record is None or first not in record["outputs"]:  # as in a user's copy of a folder
            continue
        for file, digest in record["outputs"].items():
            ours = file.startswith(PUBLISHED) and ".." not in Path(file).parts
            if ours and not is_wanted(file) and Path(file).is_file() and checksum(file) == digest:
                _remove(Path(file))
                yield file
        if not is_wanted(first):
            _remove(path)


def _remove(file: Path) -> None:
    file.unlink(missing_ok=True)
    if f"{file.parent}/" not in PUBLISHED and not any(file.parent.iterdir()):
        file.parent.rmdir()
