from thalweg.data.sources import FILES, LAKE_FILES

SYNTHETIC_LAKE = {
    part: f"{{root}}data/raw/synthetic/lake/{{lake}}/{part}.csv"
    for part in ("weather", "glm", "profiles")
}
INGESTED_LAKE = "{root}data/prepared/ingested/lakes/{lake}.nc"


use rule run_step as download with:
    input:
        step(
            "thalweg.data.download:download",
            settings=lambda p, w: {"source": FILES[f"{w.folder}/{w.file}"]},
            pinned=True,
        ),
    output:
        "{root}data/raw/{folder,lakes|hourly}/{file}",
    log:
        "{root}logs/download/{folder}/{file}.log",


use rule run_step as generate_lake with:
    input:
        step(
            "thalweg.data.synthetic_lake:generate",
            settings=lambda p, w: p.lake.lakes[w.lake].model_dump(include={"years", "seed"}),
        ),
    output:
        **SYNTHETIC_LAKE,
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
        INGESTED_LAKE,
    log:
        "{root}logs/ingest/lake/{lake}.log",


ingested_lakes = lambda root: expand(INGESTED_LAKE, root=root, lake=PARAMETERS[root].lake.lakes)
