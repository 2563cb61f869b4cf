# A Slurm cluster with a shared file system. Snakemake adds the default profile's settings to these.

# Your cluster. Its GPUs are in gpu.yaml, and nothing else needs an edit.
default-resources:
  # slurm_account: my-project   # if left out, your default account
  slurm_partition: cpu

executor: slurm
jobs: 100
local-cores: 2                  # of the submitting host, for downloads, tables and figures
retries: 3                      # each with twice the memory and time, from the last checkpoint
latency-wait: 60

# The jobs of a group are one submission, and share one GPU.
groups:
  lake_train: lake_networks
  lake_sample: lake_networks
  lake_train_default: lake_default
  lake_sample_default: lake_default
  lake_section: lake_default
  basins_train_inverse: inverse
  basins_sample_inverse: inverse
  basins_train_inference: inference
  basins_sample_inference: inference
  basins_train_small: small
  basins_sample_small: small
  basins_train_default: members
  runoff_train: runoff
  runoff_sample: runoff
group-components:
  lake_networks: 4
  lake_default: 4
  inverse: 3
  members: 4
