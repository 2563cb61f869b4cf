# One machine with one GPU. Snakemake adds the default profile's settings to these.

# Four jobs share the card, each on a core of its own: the networks are too small to fill it.
resources:
  gpu_percent: 100
retries: 1

set-resources:
  lake_prepare: &gpu
    device: cuda
    gpu_percent: 25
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
