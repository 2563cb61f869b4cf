"""For each `source` in `params.yaml`: the function that ingests it, its files and its settings."""

from typing import Any, NamedTuple

from thalweg.datasets.sources import HUPSEL, LAKE_FILES

RAW = "{root}data/raw/"
SYNTHETIC_LAKE = {
    part: f"{RAW}synthetic/lake/{{lake}}/{part}.csv" for part in ("weather", "glm", "profiles")
}
INGESTED_CAMELS = "{root}data/prepared/ingested/camels.nc"


class Ingest(NamedTuple):
    entry: str
    reads: dict[str, Any] = {}
    settings: dict[str, Any] = {}


def lake(entry: Any) -> Ingest:
    match entry.source:
        case "synthetic":
            return Ingest("thalweg.datasets.lakes:read_synthetic", SYNTHETIC_LAKE)
        case "files":
            files = entry.model_dump(include={"profiles", "weather", "process"})
            return Ingest("thalweg.files.lakes:read_own", files, {"reading": entry.reading})
    files = {part: RAW + file for part, file in LAKE_FILES[entry.source].items()}
    return Ingest(f"thalweg.datasets.lakes:read_{entry.source}", files)


def gauges(entry: Any, name: str) -> Ingest:
    match entry.source:
        case "camels":
            return Ingest("thalweg.datasets.camels:as_gauges", {"camels": INGESTED_CAMELS})
        case "hupsel":
            return Ingest("thalweg.datasets.hupsel:read_hupsel", {"file": RAW + HUPSEL})
        case "file":
            settings = {"reading": entry.reading, "name": name}
            return Ingest("thalweg.runoff.study.ingest:read_own", {"files": entry.file}, settings)
    settings = entry.model_dump(include={"gauges", "noise", "seed"})
    return Ingest(f"thalweg.datasets.synthetic_runoff:{entry.source}", {}, settings)


def basins(entry: Any) -> Ingest:
    if entry.source == "folder":
        reader = "thalweg.files.basins:read_folder"
        return Ingest(reader, {"folder": entry.folder}, {"reading": entry.reading})
    return Ingest(
        "thalweg.datasets.synthetic_basins:generate", {}, entry.model_dump(exclude={"source"})
    )
