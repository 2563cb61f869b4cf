"""Our equation: stores, two kernels and a recession law."""
