"""Writing files so that nobody ever sees half of one."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder to; it replaces `target` if the block succeeds.

    The staging folder has a fixed name, so the next attempt clears what a killed one left.
    """
    folder = target.with_name(f".partial-{target.name}")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    draft = folder / target.name
    try:
        yield draft
        if draft.is_dir() and target.is_dir():
            target.rename(folder / f"old-{target.name}")
        elif draft.is_file():
            # Some writers, such as safetensors, keep a file from all but its owner.
            draft.chmod(folder.stat().st_mode & 0o666)
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
        draft.replace(target)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
