"""`thalweg init`: a new project that uses the installed workflow."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from thalweg.core.atomic import staged
from thalweg.core.errors import InputError
from thalweg.project import TEMPLATE

PROFILES = [
    "profiles/default/config.yaml",
    "workflow/profiles/gpu/config.yaml",
    "workflow/profiles/slurm/config.yaml",
]
GPU_FILES = ["workflow/profiles/gpu/gpu.yaml", "workflow/profiles/slurm/gpu.yaml"]
COPIED = ["Snakefile", "data/README.md", ".dvcignore", ".gitignore", ".gitattributes"]
COPIED += [*PROFILES, *GPU_FILES]
EXAMPLE = Path(__file__).with_name("example.yaml")
OWN_CODE = "    deps:\n      - src/thalweg\n      - workflow\n"
INSTALLED_CODE = "    always_changed: true  # DVC cannot watch the installed code\n    deps:\n"
DVC_OFFLINE = "[core]\n    analytics = false\n    check_update = false\n"


def create(folder: Path, public: bool = False) -> None:
    """With git and DVC. The parameters are the public studies', or an example for own files."""
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} is in use; name a new or empty folder")
    if not shutil.which("git"):
        raise InputError("a project needs git, which is not installed")
    for name, text in (project_files() | {"params.yaml": _parameters(public)}).items():
        write(folder / name, text)

    # DVC would report its own `init`, before any configuration can forbid that.
    unreported = os.environ | {"DVC_NO_ANALYTICS": "1"}
    for command in (["git", "init"], [sys.executable, "-m", "dvc", "init"]):
        subprocess.run(command, cwd=folder, env=unreported, check=True, capture_output=True)
    write(folder / ".dvc/config", DVC_OFFLINE)


def project_files() -> dict[str, str]:
    """All that a new project has but its parameters, by name."""
    stages = read(TEMPLATE / "dvc.yaml").replace(OWN_CODE, INSTALLED_CODE)
    return {name: read(TEMPLATE / name) for name in COPIED} | {"dvc.yaml": stages}


def read(file: Path) -> str:
    return file.read_text(encoding="utf-8")


def write(file: Path, text: str) -> None:
    with staged(file) as draft:
        draft.write_text(text, encoding="utf-8")


def _parameters(public: bool) -> str:
    """The example ends as the public parameters do, with the presets and the demo."""
    studies = read(TEMPLATE / "params.yaml")
    return studies if public else read(EXAMPLE) + studies[studies.index("\n# A preset ") :]
