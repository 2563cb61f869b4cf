"""`thalweg upgrade`: moves a project with its own copy of the workflow onto the installed one.

`released.json` has the checksums of the files that `thalweg init` used to write, and of the
statements in its rule files. Parameters, data and results are not touched.
"""

import hashlib
import json
import shutil
import textwrap
from contextlib import suppress
from itertools import count
from pathlib import Path

import yaml

from thalweg.core.errors import InputError
from thalweg.project import statements
from thalweg.project.create import PROFILES, project_files, read, write

RELEASED = json.loads(read(Path(__file__).with_name("released.json")))
OLD_SNAKEFILE = "workflow/Snakefile"
OLD_PROFILES = {"profiles/default/config.yaml": "workflow/profiles/default/config.yaml"}
STILL_USED_IF_EDITED = ("workflow/report/", "workflow/envs/")


def upgrade(folder: Path) -> list[str]:
    """What was done, and what is left to the user, a line each."""
    snakefile = folder / "Snakefile"
    if snakefile.is_file() and "thalweg.project" in read(snakefile):
        return [f"{folder} is up to date."]
    needed = ("params.yaml", OLD_SNAKEFILE, "workflow/rules/common.smk")
    if missing := [name for name in needed if not (folder / name).is_file()]:
        raise InputError(f"{folder} is not a thalweg project: it has no {missing[0]}")
    plan = _Plan(folder)
    plan.carry_out()
    return [*plan.notes, f"Upgraded {folder}. There, `snakemake -n` shows what will run."]


class _Plan:
    """The files to write and to remove. All is read and decided before anything changes."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.new = project_files()
        self.removed: list[str] = []
        self.notes: list[str] = []
        present = [name for name in RELEASED["files"] if (folder / name).is_file()]
        self.edited = [name for name in present if not self._is_as_released(name)]
        names = (f"before-upgrade{f'-{n}' if n > 1 else ''}" for n in count(1))
        self.backup = next(name for name in names if not (folder / name).exists())

        self._rules([name for name in present if name in RELEASED["statements"]])
        self._profiles()
        self._stages()
        self._keep_the_users_files()
        for name in present:
            if name.startswith(STILL_USED_IF_EDITED) and name not in self.edited:
                self.removed.append(name)
        if self.edited:
            self.notes.append(f"The files that you had edited are copied to {self.backup}/.")

    def carry_out(self) -> None:
        """The Snakefile marks the upgrade as done, so a broken one can be run again."""
        for name in self.edited:
            (copy := self.folder / self.backup / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(self.folder / name, copy)
        for name in sorted(self.new, key=lambda name: name == "Snakefile"):
            write(self.folder / name, self.new[name])
        for name in self.removed:
            (self.folder / name).unlink()
            with suppress(OSError):  # the folder has more in it
                (self.folder / name).parent.rmdir()

    def _rules(self, files: list[str]) -> None:
        """Additions go into a file in the same folder, where their relative paths still hold."""
        self.removed += files
        for name in (name for name in files if name in self.edited):
            added, changed = statements.compare(self._read(name), RELEASED["statements"][name])
            if added:
                own = str(Path(name).with_name(f"own_{Path(name).stem.lower()}.smk"))
                if (self.folder / own).exists() and self._read(own) != f"{added}\n":
                    raise InputError(f"{own} is needed for your additions to {name}; rename it")
                self.new[own] = f"{added}\n"
                self.new["Snakefile"] += f'\n\ninclude: "{own}"\n'
                self.notes.append(
                    f"Your additions to {name} are now in {own}. "
                    "CHANGELOG.md tells where thalweg's modules have moved."
                )
            if changed:
                self.notes.append(
                    f"To do: your changes in {name} to {', '.join(changed)} no longer apply. "
                    f"Redo them in Snakefile, from {self.backup}/{name}."
                )
        if (self.folder / "Snakefile").exists():
            self.edited.append("Snakefile")
            self.notes.append(f"To do: add your rules from {self.backup}/Snakefile to the new one.")

    def _profiles(self) -> None:
        for name in PROFILES:
            old = OLD_PROFILES.get(name, name)
            if old != name and (self.folder / old).exists():
                self.removed.append(old)
            # One that is already in the new place is the one that Snakemake would use.
            theirs = name if old != name and (self.folder / name).exists() else old
            if (theirs != old or old in self.edited) and self._read(theirs) != self.new[name]:
                self.new[f"{name}.new"], self.new[name] = self.new[name], self._read(theirs)
                self.notes.append(f"To do: your {name} is kept. Compare it with {name}.new.")
                # It says itself which jobs get a GPU, if any do.
                if (gpu := name.replace("config.yaml", "gpu.yaml")) in self.new:
                    self.new[f"{gpu}.new"] = self.new.pop(gpu)

    def _stages(self) -> None:
        if "dvc.yaml" not in self.edited:
            return
        try:
            theirs, ours = (yaml.safe_load(self._read("dvc.yaml")), self.new["dvc.yaml"])
            stages = dict(theirs.pop("stages"))
        except (yaml.YAMLError, AttributeError, KeyError, TypeError):
            raise InputError(f"{self.folder / 'dvc.yaml'} has no readable stages") from None
        known = yaml.safe_load(ours)
        if own := {name: stage for name, stage in stages.items() if name not in known["stages"]}:
            ours += "\n" + textwrap.indent(yaml.safe_dump(own, sort_keys=False), "  ")
        if others := {key: value for key, value in theirs.items() if key not in known}:
            ours += "\n" + yaml.safe_dump(others, sort_keys=False)
        self.new["dvc.yaml"] = ours
        self.notes.append(
            "dvc.yaml has your own stages and thalweg's new ones, which suit any set of studies. "
            f"Any other edit is only in {self.backup}/dvc.yaml."
        )

    def _keep_the_users_files(self) -> None:
        for name in ("data/README.md", ".dvcignore", ".gitattributes", ".gitignore"):
            if (self.folder / name).exists():
                self.new[name] = self._read(name)
        ignored = self.new[".gitignore"]
        self.new[".gitignore"] = ignored.replace("\n/data/\n", "\n/data/*\n!/data/README.md\n")

    def _is_as_released(self, name: str) -> bool:
        found = hashlib.sha256((self.folder / name).read_bytes()).hexdigest()
        return found == RELEASED["files"][name]

    def _read(self, name: str) -> str:
        return read(self.folder / name)
