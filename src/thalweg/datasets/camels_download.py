"""Fetches the 531 benchmark basins of CAMELS-US, with the extended Maurer forcing."""

import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pooch
from tqdm import tqdm

from thalweg.core.errors import InputError
from thalweg.datasets.download import Source, download, mirror

URL = (
    "https://raw.githubusercontent.com/ldelafue/Hydro-LSTM/"
    "5b753b6690d3ca4669e68e21c149087c33f4ef47/data"
)
CHECKSUMS = Path(__file__).with_name("camels_us.sha256")
FOLDER = "camels_us"  # in a mirror, and in the archive that a mirror may hold instead
ARCHIVE = "camels_us_531.tar.xz"
CONNECTIONS = 8


def parts(root: Path, forcing: str = "maurer_extended") -> dict[str, Path]:
    """The three folders of a CAMELS-US tree that thalweg reads."""
    return {
        "forcing": root / "basin_mean_forcing" / forcing,
        "flow": root / "usgs_streamflow",
        "attributes": root / "camels_attributes_v2.0",
    }


def published_checksums() -> dict[str, str]:
    return {name: sha256 for sha256, name in map(str.split, CHECKSUMS.read_text().splitlines())}


def benchmark_basins() -> list[str]:
    names = (Path(name).name for name in published_checksums() if "streamflow_qc" in name)
    return sorted(name.split("_")[0] for name in names)


def download_camels(
    url: str, checksums: dict[str, str], forcing: Path, flow: Path, attributes: Path
) -> None:
    """Fill the three folders with the files of `checksums`, by their path in the tree.
    A file that is there already stays as it is."""
    folders = dict(zip(parts(Path()).values(), (forcing, flow, attributes), strict=True))
    targets = {
        name: folder / Path(name).relative_to(part)
        for name in checksums
        for part, folder in folders.items()
        if Path(name).is_relative_to(part)
    }
    targets = {name: target for name, target in targets.items() if not target.exists()}
    if (source := mirror()) and (source / ARCHIVE).exists():
        _unpack(source / ARCHIVE, targets, checksums)
        return

    def fetch(name: str) -> None:
        file = Source(path=f"{FOLDER}/{name}", url=f"{url}/{name}", sha256=checksums[name])
        download(file, targets[name], progress=False)

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        for _ in tqdm(pool.map(fetch, targets), "CAMELS-US", len(targets), mininterval=2):
            pass


def _unpack(archive: Path, targets: dict[str, Path], checksums: dict[str, str]) -> None:
    """Only files that we expect are written, and to paths of our own making."""
    try:
        with tarfile.open(archive, "r|xz") as members:
            for member in members:
                target = targets.get(member.name.removeprefix(f"{FOLDER}/"))
                if target and (contents := member.isfile() and members.extractfile(member)):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    target.write_bytes(contents.read())
    except (tarfile.TarError, EOFError) as error:
        raise InputError(f"{archive} is damaged: {error}") from None
    for name, target in targets.items():
        if not target.exists() or pooch.file_hash(str(target)) != checksums[name]:
            raise InputError(f"{archive} lacks the published {name}")
