"""`make bench`: speed beside the usual tools. See docs/benchmarks.md."""

import os

# Before any library reads them. Child processes inherit them.
for library in ("OMP", "OPENBLAS", "MKL", "NUMBA"):
    os.environ[f"{library}_NUM_THREADS"] = "1"
