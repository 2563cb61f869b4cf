"""Creates a pipeline project from the installed package."""

import shutil
import subprocess
import sys
from pathlib import Path

from thalweg.core.errors import InputError

PACKAGE = Path(__file__).parent
FILES = ["params.yaml", "dvc.yaml", ".dvcignore", ".gitignore", ".gitattributes"]
OWN_CODE = "    deps:\n      - src/thalweg\n"
INSTALLED_CODE = "    always_changed: true  # DVC cannot watch the installed code\n    deps:\n"


def create(folder: Path) -> None:
    """With the workflow, the parameters of the three studies, git and DVC."""
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} is in use; name a new or empty folder")
    if not shutil.which("git"):
        raise InputError("a project needs git, which is not installed")
    # A wheel carries these files; a checkout has them at its root.
    template = PACKAGE / "template" if (PACKAGE / "template").exists() else PACKAGE.parents[1]
    shutil.copytree(template / "workflow", folder / "workflow")
    for name in FILES:
        shutil.copyfile(template / name, folder / name)
    stages = folder / "dvc.yaml"
    stages.write_text(stages.read_text().replace(OWN_CODE, INSTALLED_CODE))

    dvc = [sys.executable, "-m", "dvc"]
    for command in (["git", "init"], [*dvc, "init"], [*dvc, "config", "core.analytics", "false"]):
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
