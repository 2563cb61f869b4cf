"""The allocator's part in training speed."""

import ctypes
import platform

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from malloc.h


def keep_freed_memory() -> None:
    """glibc would return an LSTM's workspace to the system after every step, and fetch it again
    at a third of the step's time. This cannot be undone, so only a program's own entry calls it."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_MMAP_THRESHOLD, 1_000_000_000)
        mallopt(M_TRIM_THRESHOLD, 2_000_000_000)
