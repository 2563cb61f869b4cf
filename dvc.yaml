# DVC versions what Snakemake builds. Outputs persist, so that Snakemake redoes only what is stale.
stages:
  ingest:
    cmd: snakemake ingest
    # Your own files may lie anywhere, and only Snakemake knows which of them it reads.
    always_changed: true
    outs:
      - data/raw: {persist: true}
      - data/prepared/ingested: {persist: true}

  lake:
    cmd: snakemake lake
    deps:
      - src/thalweg
      - workflow
      - data/prepared/ingested/lakes
    params:
      - lake
      - preset
      - presets
    outs:
      - data/prepared/lake: {persist: true}
      - results/models/lake: {persist: true}
      - results/samples/lake: {persist: true}
      - results/tables/lake: {persist: true, cache: false}
      - results/figures/lake: {persist: true, cache: false}
    metrics:
      - results/metrics/lake.json: {persist: true, cache: false}

  runoff:
    cmd: snakemake runoff
    deps:
      - src/thalweg
      - workflow
      - data/prepared/ingested/gauges
    params:
      - runoff
      - preset
      - presets
    outs:
      - results/models/runoff: {persist: true}
      - results/samples/runoff: {persist: true}
      - results/tables/runoff: {persist: true, cache: false}
      - results/figures/runoff: {persist: true, cache: false}
    metrics:
      - results/metrics/runoff.json: {persist: true, cache: false}

  basins:
    cmd: snakemake basins
    deps:
      - src/thalweg
      - workflow
      - data/prepared/ingested
    params:
      - basins
      - preset
      - presets
    outs:
      - data/prepared/basins: {persist: true}
      - results/models/basins: {persist: true}
      - results/samples/basins: {persist: true}
      - results/tables/basins: {persist: true, cache: false}
      - results/figures/basins: {persist: true, cache: false}
    metrics:
      - results/metrics/basins.json: {persist: true, cache: false}

  report:
    cmd: snakemake
    deps:
      - src/thalweg
      - workflow
      - params.yaml
      - data/prepared/ingested
      - results/tables/lake
      - results/tables/runoff
      - results/tables/basins
    outs:
      - results/report: {persist: true}
      - results/tables/summary: {persist: true, cache: false}
      - results/figures/summary: {persist: true, cache: false}
