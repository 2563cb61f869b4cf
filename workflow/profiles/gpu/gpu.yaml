# The resources of every rule that can use a GPU.
device: cuda
gpu_percent: 25   # four jobs share the card, each on a core: the networks are too small to fill it
