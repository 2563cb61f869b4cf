# DVC versions what Snakemake builds. Outputs persist, so that Snakemake redoes only what is stale.
# DVC wants every output to exist, so a study that params.yaml lacks leaves empty folders.
metrics:
  - results/metrics

stages:
  ingest:
    cmd:
      - snakemake ingest
      - mkdir -p data/raw data/prepared/ingested results/metrics
    # Your own files may lie anywhere, and only Snakemake knows which of them it reads.
    always_changed: true
    outs:
      - data/raw: {persist: true}
      - data/prepared/ingested: {persist: true}

  lake:
    cmd:
      - snakemake lake
      - mkdir -p data/prepared/lake results/models/lake results/samples/lake
        results/tables/lake results/figures/lake
    deps:
      - src/thalweg
      - workflow
      - data/prepared/ingested
    params:
      - params.yaml:
    outs:
      - data/prepared/lake: {persist: true}
      - results/models/lake: {persist: true}
      - results/samples/lake: {persist: true}
      - results/tables/lake: {persist: true, cache: false}
      - results/figures/lake: {persist: true, cache: false}

  runoff:
    cmd:
      - snakemake runoff
      - mkdir -p results/models/runoff results/samples/runoff
        results/tables/runoff results/figures/runoff
    deps:
      - src/thalweg
      - workflow
      - data/prepared/ingested
    params:
      - params.yaml:
    outs:
      - results/models/runoff: {persist: true}
      - results/samples/runoff: {persist: true}
      - results/tables/runoff: {persist: true, cache: false}
      - results/figures/runoff: {persist: true, cache: false}

  basins:
    cmd:
      - snakemake basins
      - mkdir -p data/prepared/basins results/models/basins results/samples/basins
        results/tables/basins results/figures/basins
    deps:
      - src/thalweg
      - workflow
      - data/prepared/ingested
    params:
      - params.yaml:
    outs:
      - data/prepared/basins: {persist: true}
      - results/models/basins: {persist: true}
      - results/samples/basins: {persist: true}
      - results/tables/basins: {persist: true, cache: false}
      - results/figures/basins: {persist: true, cache: false}

  report:
    cmd:
      - snakemake
      - mkdir -p results/report results/tables/summary results/figures/summary
        results/tables/lake results/tables/runoff results/tables/basins
    deps:
      - src/thalweg
      - workflow
      - Snakefile
      - params.yaml
      - data/prepared/ingested
      - results/tables/lake
      - results/tables/runoff
      - results/tables/basins
    outs:
      - results/report: {persist: true}
      - results/tables/summary: {persist: true, cache: false}
      - results/figures/summary: {persist: true, cache: false}
