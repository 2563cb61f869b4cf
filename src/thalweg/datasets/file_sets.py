"""Public data sets of many files, which a mirror may also hold as one archive."""

import shutil
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from tqdm import tqdm

from thalweg.core.errors import InputError
from thalweg.datasets import github
from thalweg.datasets.download import Source, download, has_checksum, mirror

CONNECTIONS = 4
URLS = {
    "camels_us": f"{github.RAW}/ldelafue/Hydro-LSTM/5b753b6690d3ca4669e68e21c149087c33f4ef47/data",
    "era5_land": (
        f"{github.RAW}/stsfk/generative_hydro_app/31616c2329f90b34e37ea247fc80f9ef8fdb4a2d"
        "/data/Caravan-CAMELS"
    ),
    "daymet_sample": (
        f"{github.RAW}/lhmygis/dP2L-models-for-CAMELS-learning"
        "/a76722f6c6025d105c43db814f3e3728559b879d/camels_data"
    ),
}
ARCHIVES = {
    "camels_us": "camels_us_531.tar.xz",
    "era5_land": "era5_land_426.tar.xz",
    "daymet_sample": "daymet_sample.tar.xz",
}


def checksums_of(name: str) -> dict[str, str]:
    """By each file's path in the set."""
    lines = Path(__file__).with_name(f"{name}.sha256").read_text().splitlines()
    return {path: sha256 for sha256, path in map(str.split, lines)}


def download_set(
    name: str, url: str, checksums: dict[str, str], out: Path, checkpoint: Path | None = None
) -> None:
    fetch_all(name, url, checksums, {path: out / path for path in checksums}, checkpoint)


def fetch_all(
    name: str, url: str, checksums: dict[str, str], targets: dict[str, Path], store: Path | None
) -> None:
    """A file that is there already stays as it is. Those that arrive wait in the `store`, so that
    another attempt needs only the rest."""
    targets = {path: target for path, target in targets.items() if not target.exists()}
    if (source := mirror()) and (source / ARCHIVES[name]).exists():
        _unpack(source / ARCHIVES[name], name, targets, checksums)
        return
    files = {
        path: Source(path=f"{name}/{path}", url=f"{url}/{path}", sha256=checksums[path])
        for path in targets
    }
    kept = {path: store / path for path in targets} if store else targets
    lacking = [path for path in files if not has_checksum(kept[path], checksums[path])]
    if len(lacking) > CONNECTIONS and not source:
        _by_git(url, {path: kept[path] for path in lacking}, checksums)
    with ThreadPoolExecutor(CONNECTIONS) as pool:
        arrived = pool.map(lambda path: download(files[path], kept[path], progress=False), lacking)
        for _ in tqdm(arrived, name, len(lacking), mininterval=2):
            pass
    for path, target in targets.items():
        _move(kept[path], target)


def _by_git(url: str, targets: dict[str, Path], checksums: dict[str, str]) -> None:
    """Whatever it does not bring is then asked for file by file."""
    with TemporaryDirectory() as clone:
        if folder := github.checked_out(url, targets, Path(clone)):
            for path, target in targets.items():
                if has_checksum(folder / path, checksums[path]):
                    _move(folder / path, target)


def _move(file: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(file, target)


def _unpack(
    archive: Path, folder: str, targets: dict[str, Path], checksums: dict[str, str]
) -> None:
    """Only files that we expect are written, and to paths of our own making."""
    try:
        with tarfile.open(archive, "r|xz") as members:
            for member in members:
                target = targets.get(member.name.removeprefix(f"{folder}/"))
                if target and (contents := member.isfile() and members.extractfile(member)):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    target.write_bytes(contents.read())
    except (tarfile.TarError, EOFError) as error:
        raise InputError(f"{archive} is damaged: {error}") from None
    for path, target in targets.items():
        if not has_checksum(target, checksums[path]):
            raise InputError(f"{archive} lacks the published {path}")
