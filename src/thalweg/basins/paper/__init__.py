"""The inverse model of Sharma et al. (2023) and its variants."""
