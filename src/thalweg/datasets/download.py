"""Fetches public files, from the web or from a mirror, and checks them."""

import os
import shutil
from pathlib import Path

import pooch

from thalweg.core.errors import InputError
from thalweg.core.settings import Settings

MIRROR = "THALWEG_MIRROR"


class Source(Settings):
    """A file: its path in a mirror, its address and its checksum."""

    path: str
    url: str
    sha256: str


def mirror() -> Path | None:
    return Path(folder).expanduser() if (folder := os.environ.get(MIRROR)) else None


def download(source: Source, out: Path, progress: bool = True) -> None:
    """Put the file at `out`, whole and unaltered, or leave nothing."""
    folder = mirror()
    origin = folder / source.path if folder else source.url

    def copy(url: str, target: str, _: object) -> None:
        shutil.copyfile(origin, target)

    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(
            source.url,
            source.sha256,
            fname=out.name,
            path=out.parent,
            downloader=copy if folder else pooch.HTTPDownloader(progressbar=progress),
        )
    except (OSError, ValueError) as error:
        altered = "does not match the known hash" in str(error)
        cause = "its checksum is not the published file's" if altered else error
        raise InputError(
            f"could not get {origin}: {cause}\nTo use a mirror, save {source.url} as "
            f"DIR/{source.path} and set {MIRROR}=DIR."
        ) from None
