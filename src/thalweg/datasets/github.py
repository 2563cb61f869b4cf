"""Many files of one commit in a few requests, by git's partial clone."""

import os
import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

RAW = "https://raw.githubusercontent.com"
REPOSITORIES = "https://github.com"
SETTINGS = ["core.autocrlf=false", "http.lowSpeedLimit=1000", "http.lowSpeedTime=60"]


def checked_out(url: str, paths: Iterable[str], clone: Path) -> Path | None:
    """Where in `clone` the `paths` below this raw address now lie. None if git failed."""
    if not (parts := re.fullmatch(rf"{re.escape(RAW)}/([^/]+/[^/]+)/(\w+)/(.+)", url)):
        return None
    repository, commit, folder = parts.groups()
    commands = [
        ["init", "--quiet"],
        ["remote", "add", "origin", f"{REPOSITORIES}/{repository}"],
        ["sparse-checkout", "set", "--no-cone", "--stdin"],
        ["fetch", "--progress", "--depth=1", "--filter=blob:none", "origin", commit],
        ["checkout", "--progress", "--force", commit],
    ]
    git = ["git", "--git-dir=.git", *(part for each in SETTINGS for part in ("-c", each))]
    wanted = "".join(f"/{folder}/{path}\n" for path in paths).encode()
    unasked = os.environ | {"GIT_TERMINAL_PROMPT": "0"}
    try:
        for command in commands:
            subprocess.run([*git, *command], cwd=clone, env=unasked, input=wanted, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return clone / folder
