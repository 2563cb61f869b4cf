"""For each `source` in `params.yaml`: the function that ingests it, its files and its settings."""

from typing import Any, NamedTuple

from thalweg.datasets.sources import FIELD_LAKES, GAUGE_FILES, LAKE_FILES, LAKE_OPTIONS
from thalweg.files.options import Reading

RAW = "{root}data/raw/"
SYNTHETIC_LAKE = {
    part: f"{RAW}synthetic/lake/{{lake}}/{part}.csv" for part in ("weather", "glm", "profiles")
}
INGESTED_CAMELS = "{root}data/prepared/ingested/camels.nc"
OWN_GAUGES = "thalweg.runoff.study.ingest"


class Ingest(NamedTuple):
    entry: str
    reads: dict[str, Any] = {}
    settings: dict[str, Any] = {}


def lake(entry: Any) -> Ingest:
    match entry.source:
        case "synthetic":
            return Ingest("thalweg.datasets.lakes:read_synthetic", SYNTHETIC_LAKE)
        case "files":
            files = entry.model_dump(include={"profiles", "weather", "process", "bathymetry"})
            settings = {"reading": entry.reading, "secchi": entry.secchi}
            return Ingest("thalweg.files.lakes:read_own", files, settings)
        case source if source in FIELD_LAKES:
            files = {part: f"{RAW}lakes/{source}/{f}" for part, f in FIELD_LAKES[source].items()}
            reading = Reading.of(**LAKE_OPTIONS.get(source, {}))
            return Ingest("thalweg.datasets.field_lakes:read", files, {"reading": reading})
    files = {part: RAW + file for part, file in LAKE_FILES[entry.source].items()}
    return Ingest(f"thalweg.datasets.lakes:read_{entry.source}", files)


def gauges(entry: Any, name: str) -> Ingest:
    match entry.source:
        case "camels":
            return Ingest("thalweg.datasets.camels:as_gauges", {"camels": INGESTED_CAMELS})
        case source if source in GAUGE_FILES:
            return public_gauges(source)
        case "folder":
            reads = {"folder": entry.folder, "shared": entry.shared}
            return Ingest(f"{OWN_GAUGES}:read_folder", reads, {"reading": entry.reading})
        case "file" if entry.gauge_column:
            settings = {"reading": entry.reading, "column": entry.gauge_column}
            return Ingest(f"{OWN_GAUGES}:read_long", {"files": entry.file}, settings)
        case "file":
            settings = {"reading": entry.reading, "name": name}
            return Ingest(f"{OWN_GAUGES}:read_own", {"files": entry.file}, settings)
    settings = entry.model_dump(include={"gauges", "noise", "seed"})
    return Ingest(f"thalweg.datasets.synthetic_runoff:{entry.source}", {}, settings)


def public_gauges(source: str) -> Ingest:
    module, files = GAUGE_FILES[source]
    raw = {
        part: RAW + file if isinstance(file, str) else [RAW + each for each in file]
        for part, file in files.items()
    }
    return Ingest(f"thalweg.datasets.{module}:read_{source}", raw)


def basins(entry: Any) -> Ingest:
    if entry.source == "folder":
        reader = "thalweg.files.basins:read_folder"
        return Ingest(reader, {"folder": entry.folder}, {"reading": entry.reading})
    return Ingest(
        "thalweg.datasets.synthetic_basins:generate", {}, entry.model_dump(exclude={"source"})
    )
