"""`python -m benchmarks [PART ...]` prints a table for each part; by default for all."""

import sys
from importlib import import_module

PARTS = ["runoff", "gr4j", "forward", "reader", "lake", "glm", "overhead", "interfaces"]
PARTS += ["long_record", "many_basins"]

if unknown := set(sys.argv[1:]).difference(PARTS):
    sys.exit(f"There is no part {min(unknown)}; choose from {', '.join(PARTS)}.")
for name in sys.argv[1:] or PARTS:
    part = import_module(f"benchmarks.{name}")
    print(f"\n## {part.__doc__.splitlines()[0]}\n", flush=True)
    print(part.measure().to_markdown(floatfmt=".3g"), flush=True)
