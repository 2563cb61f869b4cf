"""Fetches public files, from the web or from a mirror, and checks them."""

import hashlib
import os
import shutil
import time
from functools import cache
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter, Retry
from tqdm import tqdm

from thalweg.core.atomic import staged
from thalweg.core.errors import InputError
from thalweg.core.settings import Settings

MIRROR = "THALWEG_MIRROR"
BUSY = [403, 408, 429, 500, 502, 503, 504]  # GitHub throttles with 403 as well as 429
RETRIES, BACK_OFF = 7, 1.0  # the first wait in seconds, which doubles
TIMEOUT = 60  # seconds of silence
CHUNK = 2**16


class Source(Settings):
    """A file: its path in a mirror, its address and its checksum."""

    path: str
    url: str
    sha256: str


def mirror() -> Path | None:
    return Path(folder).expanduser() if (folder := os.environ.get(MIRROR)) else None


def has_checksum(file: Path, sha256: str) -> bool:
    return file.is_file() and hashlib.sha256(file.read_bytes()).hexdigest() == sha256


def download(source: Source, out: Path, progress: bool = True) -> None:
    """Put the file at `out`, whole and unaltered, or leave nothing."""
    if has_checksum(out, source.sha256):
        return
    folder = mirror()
    try:
        with staged(out) as draft:
            if folder:
                shutil.copyfile(folder / source.path, draft)
            else:
                _fetch(source.url, draft, progress)
            if not has_checksum(draft, source.sha256):
                raise OSError("its checksum is not the published file's")
    except OSError as error:
        raise InputError(
            f"could not get {folder / source.path if folder else source.url}: {error}\n"
            f"To use a mirror, save {source.url} as DIR/{source.path} and set {MIRROR}=DIR."
        ) from None


def _fetch(url: str, file: Path, progress: bool) -> None:
    """The session retries until an answer begins, and this one that breaks off."""
    for attempt in range(RETRIES + 1):
        with _session(BACK_OFF).get(url, stream=True, timeout=TIMEOUT) as answer:
            answer.raise_for_status()
            size = int(answer.headers.get("Content-Length", 0))
            shown = {"total": size, "desc": file.name, "disable": not progress}
            try:
                with file.open("wb") as raw, tqdm.wrapattr(raw, "write", **shown) as out:
                    for chunk in answer.iter_content(CHUNK):
                        out.write(chunk)
                return
            except requests.RequestException:
                if attempt == RETRIES:
                    raise
        time.sleep(BACK_OFF * 2**attempt)


class _Patient(Retry):
    RETRY_AFTER_STATUS_CODES = frozenset(BUSY)


@cache
def _session(back_off: float) -> requests.Session:
    """It waits as long as `Retry-After` asks. Without a network it gives up sooner."""
    retry = _Patient(RETRIES, connect=2, status_forcelist=BUSY, backoff_factor=back_off)
    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=retry))
    return session
