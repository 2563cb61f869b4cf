# One machine with one GPU. Snakemake adds the default profile's settings to these.
resources:
  gpu_percent: 100
retries: 1
