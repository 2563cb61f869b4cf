from pathlib import Path

from thalweg.datasets import camels_download, file_sets
from thalweg.datasets.sources import FILES
from thalweg.pipeline import sources
from thalweg.pipeline.sources import INGESTED_CAMELS, SYNTHETIC_LAKE

INGESTED_LAKE = "{root}data/prepared/ingested/lakes/{lake}.nc"
INGESTED_GAUGES = "{root}data/prepared/ingested/gauges/{data}.nc"
INGESTED_BASINS = "{root}data/prepared/ingested/basins.nc"
INGESTED_TWO_PRODUCTS = "{root}data/prepared/ingested/camels_era5.nc"
INGESTED_DAYMET = "{root}data/prepared/ingested/daymet.nc"
INGESTED_RIVERS = "{root}data/prepared/ingested/rivers/{data}.nc"
RAW_SET = "{root}data/raw/{name}"
RAW_CAMELS = {
    part: str(folder)
    for part, folder in camels_download.parts(Path("{root}data/raw/camels_us")).items()
}


# Compute nodes often have no network.
localrules:
    download,
    download_camels,
    download_set,
    generate_lake,


use rule run_step as download with:
    input:
        step(
            "thalweg.datasets.download:download",
            settings=lambda p, w: {"source": FILES[f"{w.folder}/{w.file}"]},
            pinned=True,
        ),
    output:
        update("{root}data/raw/{folder,lakes|lakes/[^/]+|hourly|rivers/[^/]+|sewers/[^/]+}/{file}"),
    log:
        "{root}logs/download/{folder}/{file}.log",
    resources:
        **needs(mb=500, minutes=10),


use rule run_step as generate_lake with:
    input:
        step(
            "thalweg.datasets.synthetic_lake:generate",
            settings=lambda p, w: p.lake.lakes[w.lake].model_dump(include={"years", "seed"}),
        ),
    output:
        **{part: update(file) for part, file in SYNTHETIC_LAKE.items()},
    log:
        "{root}logs/ingest/generate_lake/{lake}.log",
    resources:
        **needs(mb=1000, minutes=5),


use rule run_step as ingest_lake with:
    input:
        step_from(lambda p, w: sources.lake(p.lake.lakes[w.lake])),
    output:
        update(INGESTED_LAKE),
    log:
        "{root}logs/ingest/lake/{lake}.log",
    resources:
        **needs(mb=1000, minutes=5),


use rule run_step as download_camels with:
    input:
        step(
            "thalweg.datasets.camels_download:download_camels",
            settings={"url": camels_download.URL, "checksums": camels_download.published_checksums()},
            pinned=True,
        ),
    output:
        **{part: update(directory(folder)) for part, folder in RAW_CAMELS.items()},
    log:
        "{root}logs/download/camels.log",
    resources:
        **needs(mb=500, minutes=60),


use rule run_step as ingest_camels with:
    input:
        step(
            "thalweg.datasets.camels:read_camels",
            reads=lambda p, w: (
                camels_download.parts(p.camels.folder, p.camels.forcing)
                if p.camels.folder
                else RAW_CAMELS
            ),
            settings={"basins": camels_download.benchmark_basins()},
        ),
    output:
        update(INGESTED_CAMELS),
    log:
        "{root}logs/ingest/camels.log",
    resources:
        **needs(mb=1500, minutes=5),


use rule run_step as download_set with:
    input:
        step(
            "thalweg.datasets.file_sets:download_set",
            settings=lambda p, w: {
                "name": w.name,
                "url": file_sets.URLS[w.name],
                "checksums": file_sets.checksums_of(w.name),
            },
            pinned=True,
        ),
    output:
        update(directory(RAW_SET)),
    log:
        "{root}logs/download/{name}.log",
    resources:
        **needs(mb=500, minutes=30),
    wildcard_constraints:
        name="era5_land|daymet_sample",


use rule run_step as ingest_era5 with:
    input:
        step(
            "thalweg.datasets.era5_land:with_era5",
            reads={"camels": INGESTED_CAMELS, "folder": RAW_SET.replace("{name}", "era5_land")},
        ),
    output:
        update(INGESTED_TWO_PRODUCTS),
    log:
        "{root}logs/ingest/era5.log",
    resources:
        **needs(mb=1500, minutes=5),


use rule run_step as ingest_daymet with:
    input:
        step(
            "thalweg.datasets.camels:read_sample",
            reads={
                "folder": RAW_SET.replace("{name}", "daymet_sample"),
                **{part: RAW_CAMELS[part] for part in ("flow", "attributes")},
            },
        ),
    output:
        update(INGESTED_DAYMET),
    log:
        "{root}logs/ingest/daymet.log",
    resources:
        **needs(mb=1000, minutes=5),


# For the basins study, whether or not the runoff study has them.
use rule run_step as ingest_rivers with:
    input:
        step_from(lambda p, w: sources.public_gauges(w.data)),
    output:
        update(INGESTED_RIVERS),
    log:
        "{root}logs/ingest/rivers/{data}.log",
    resources:
        **needs(mb=1000, minutes=5),


use rule run_step as ingest_gauges with:
    input:
        step_from(lambda p, w: sources.gauges(p.runoff.data[w.data], w.data)),
    output:
        update(INGESTED_GAUGES),
    log:
        "{root}logs/ingest/gauges/{data}.log",
    resources:
        **needs(mb=1000, minutes=5),


use rule run_step as ingest_basins with:
    input:
        step_from(lambda p, w: sources.basins(p.basins.data)),
    output:
        update(INGESTED_BASINS),
    log:
        "{root}logs/ingest/basins.log",
    resources:
        **needs(mb=1500, minutes=5),


ingested_gauges = lambda root: expand(INGESTED_GAUGES, root=root, data=PARAMETERS[root].runoff.data)
ingested_lakes = lambda root: expand(INGESTED_LAKE, root=root, lake=PARAMETERS[root].lake.lakes)
is_published = lambda p: p.basins.data.source == "camels" and not p.camels.folder
# The study's basins come first.
ingested_basins = lambda root: expand(
    (
        [INGESTED_TWO_PRODUCTS, INGESTED_DAYMET, INGESTED_RIVERS]
        if is_published(PARAMETERS[root])
        else INGESTED_CAMELS if PARAMETERS[root].basins.data.source == "camels" else INGESTED_BASINS
    ),
    root=root,
    data=["france", "australia"],
)
