# A Slurm cluster with a shared file system. Snakemake adds the default profile's settings to these.

# Your cluster. Nothing else needs an edit. Without GPUs, set device to cpu and delete gres.
default-resources:
  # slurm_account: my-project   # if left out, the plugin takes that of your last job
  slurm_partition: cpu
set-resources:
  lake_prepare: &gpu
    slurm_partition: gpu
    device: cuda
    gres: "gpu:1"               # unlike `gpu: 1`, this is not added up over a group's jobs
    slurm_extra: "'--ntasks-per-node=1'"
  lake_train: *gpu
  lake_sample: *gpu
  basins_tune: *gpu
  basins_check_posterior: *gpu
  basins_recover: *gpu
  basins_train_inverse: *gpu
  basins_sample_inverse: *gpu
  basins_train_inference: *gpu
  basins_sample_inference: *gpu
  basins_score_products: *gpu
  basins_hindcast: *gpu
  basins_forecast: *gpu
  basins_train_small: *gpu
  basins_sample_small: *gpu
  basins_train_default: *gpu
  basins_sample_default: *gpu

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
