from pathlib import Path

from thalweg.data import camels_download
from thalweg.data.sources import FILES, HUPSEL, LAKE_FILES

SYNTHETIC_LAKE = {
    part: f"{{root}}data/raw/synthetic/lake/{{lake}}/{part}.csv"
    for part in ("weather", "glm", "profiles")
}
INGESTED_LAKE = "{root}data/prepared/ingested/lakes/{lake}.nc"
INGESTED_GAUGES = "{root}data/prepared/ingested/gauges/{data}.nc"
INGESTED_CAMELS = "{root}data/prepared/ingested/camels.nc"
RAW_CAMELS = {
    part: str(folder)
    for part, folder in camels_download.parts(Path("{root}data/raw/camels_us")).items()
}
# By source: the function that gives the gauges, and the files that it reads.
GAUGE_SOURCES = {
    "camels": ("thalweg.data.gauges:from_camels", {"camels": INGESTED_CAMELS}),
    "hupsel": ("thalweg.data.gauges:read_hupsel", {"file": f"{{root}}data/raw/{HUPSEL}"}),
    "two_kernels": ("thalweg.data.synthetic_runoff:two_kernels", {}),
    "sewer": ("thalweg.data.synthetic_runoff:sewer", {}),
}


use rule run_step as download with:
    input:
        step(
            "thalweg.data.download:download",
            settings=lambda p, w: {"source": FILES[f"{w.folder}/{w.file}"]},
            pinned=True,
        ),
    output:
        update("{root}data/raw/{folder,lakes|hourly}/{file}"),
    log:
        "{root}logs/download/{folder}/{file}.log",


use rule run_step as generate_lake with:
    input:
        step(
            "thalweg.data.synthetic_lake:generate",
            settings=lambda p, w: p.lake.lakes[w.lake].model_dump(include={"years", "seed"}),
        ),
    output:
        **{part: update(file) for part, file in SYNTHETIC_LAKE.items()},
    log:
        "{root}logs/ingest/generate_lake/{lake}.log",


use rule run_step as ingest_lake with:
    input:
        step(
            lambda p, w: f"thalweg.data.lakes:read_{p.lake.lakes[w.lake].source}",
            reads=lambda p, w: {
                part: f"{{root}}data/raw/{file}"
                for part, file in LAKE_FILES.get(p.lake.lakes[w.lake].source, {}).items()
            }
            or SYNTHETIC_LAKE,
        ),
    output:
        update(INGESTED_LAKE),
    log:
        "{root}logs/ingest/lake/{lake}.log",


use rule run_step as download_camels with:
    input:
        step(
            "thalweg.data.camels_download:download_camels",
            settings={"url": camels_download.URL, "checksums": camels_download.published_checksums()},
            pinned=True,
        ),
    output:
        **{part: directory(folder) for part, folder in RAW_CAMELS.items()},
    log:
        "{root}logs/download/camels.log",


use rule run_step as ingest_camels with:
    input:
        step(
            "thalweg.data.camels:read_camels",
            reads=lambda p, w: (
                camels_download.parts(p.camels.folder.expanduser(), p.camels.forcing)
                if p.camels.folder
                else RAW_CAMELS
            ),
            settings={"basins": camels_download.benchmark_basins()},
        ),
    output:
        update(INGESTED_CAMELS),
    log:
        "{root}logs/ingest/camels.log",


use rule run_step as ingest_gauges with:
    input:
        step(
            lambda p, w: GAUGE_SOURCES[p.runoff.data[w.data].source][0],
            reads=lambda p, w: GAUGE_SOURCES[p.runoff.data[w.data].source][1],
            settings=lambda p, w: p.runoff.data[w.data].model_dump(
                include={"gauges", "noise", "seed"}
            ),
        ),
    output:
        update(INGESTED_GAUGES),
    log:
        "{root}logs/ingest/gauges/{data}.log",


ingested_gauges = lambda root: expand(INGESTED_GAUGES, root=root, data=PARAMETERS[root].runoff.data)
ingested_lakes = lambda root: expand(INGESTED_LAKE, root=root, lake=PARAMETERS[root].lake.lakes)
