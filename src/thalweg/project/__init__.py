"""Pipeline projects: their Snakefile includes `WORKFLOW`, and `thalweg init` makes them."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the workflow and a project's files; a checkout has them at its root.
TEMPLATE = _PACKAGE / "template" if (_PACKAGE / "template").exists() else _PACKAGE.parents[1]
WORKFLOW = TEMPLATE / "workflow" / "Snakefile"
