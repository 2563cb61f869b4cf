# The resources of every rule that can use a GPU. Without GPUs, delete this file.
device: cuda
slurm_partition: gpu
gres: "gpu:1"     # unlike `gpu: 1`, this is not added up over a group's jobs
slurm_extra: "--ntasks-per-node=1"
