"""`python -m benchmarks [PART ...]` prints a table for each part; by default for all."""

import sys

from benchmarks import forward, glm, gr4j, interfaces, lake, many_basins, overhead, reader, runoff

PARTS = {
    module.__name__.rpartition(".")[2]: module
    for module in (runoff, gr4j, forward, reader, lake, glm, overhead, interfaces, many_basins)
}

if unknown := set(sys.argv[1:]) - PARTS.keys():
    sys.exit(f"There is no part {min(unknown)}; choose from {', '.join(PARTS)}.")
for name in sys.argv[1:] or PARTS:
    print(f"\n## {PARTS[name].__doc__.splitlines()[0]}\n", flush=True)
    print(PARTS[name].measure().to_markdown(floatfmt=".3g"), flush=True)
