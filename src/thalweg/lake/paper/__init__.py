"""The networks of Daw et al. (2020), one per module."""
