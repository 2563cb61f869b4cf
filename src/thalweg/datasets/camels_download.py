"""Fetches the 531 benchmark basins of CAMELS-US, with the extended Maurer forcing."""

from pathlib import Path

from thalweg.datasets.file_sets import URLS, checksums_of, fetch_all

NAME = "camels_us"
URL = URLS[NAME]


def parts(root: Path, forcing: str = "maurer_extended") -> dict[str, Path]:
    """The three folders of a CAMELS-US tree that thalweg reads."""
    return {
        "forcing": root / "basin_mean_forcing" / forcing,
        "flow": root / "usgs_streamflow",
        "attributes": root / "camels_attributes_v2.0",
    }


def published_checksums() -> dict[str, str]:
    return checksums_of(NAME)


def benchmark_basins() -> list[str]:
    names = (Path(name).name for name in published_checksums() if "streamflow_qc" in name)
    return sorted(name.split("_")[0] for name in names)


def download_camels(
    url: str,
    checksums: dict[str, str],
    forcing: Path,
    flow: Path,
    attributes: Path,
    checkpoint: Path | None = None,
) -> None:
    """Fill the three folders with the files of `checksums`, by their path in the tree."""
    folders = dict(zip(parts(Path()).values(), (forcing, flow, attributes), strict=True))
    targets = {
        name: folder / Path(name).relative_to(part)
        for name in checksums
        for part, folder in folders.items()
        if Path(name).is_relative_to(part)
    }
    fetch_all(NAME, url, checksums, targets, checkpoint)
