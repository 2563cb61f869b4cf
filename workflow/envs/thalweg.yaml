# Snakemake's description of what a step needs. `make` sets up the same without conda.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - --editable ../..
