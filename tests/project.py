"""A small copy of the repository to run the real snakemake, dvc and git in."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import yaml

REPOSITORY = Path(__file__).parents[1]
COPIED = ["src", "workflow", "profiles", "Snakefile", "dvc.yaml", "data/README.md"]
COPIED += [".dvcignore", ".gitignore", ".gitattributes"]
PROFILES = ["gpu", "slurm"]
STUDIES = """
lake:
  lakes:
    north: {source: synthetic, years: 2, test_from: "2002-07-01"}
  models: [pga]
  fractions: [40]
  samples: 5
  embedding: {steps: 5}
  training: {runs: 2, steps: 10}
runoff:
  data:
    brook: {source: two_kernels, models: [thalweg, modpods], train: ["2022-01-01", "2022-03-31"]}
  samples: 5
basins:
  data: {source: synthetic, basins: 24, years: 4}
  train: ["2000-10-01", "2003-09-30"]
  test: ["2003-10-01", "2004-03-31"]
  runs: 1
  members: 1
  jobs: 1
  samples: 5
  draws: 2
  damage: {hidden: [90]}
  tuning: {trials: 1, steps: 1}
  inverse: {steps: 2, units: 4}
  small: {steps: 2, units: 4}
  default: {steps: 2, units: 4}
"""


class Project:
    def __init__(self, path):
        self.path = path
        self.environment = os.environ | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            # A project with its own copy of the code uses that.
            "PYTHONPATH": os.pathsep.join(["src", str(REPOSITORY / "src")]),
            "DVC_NO_ANALYTICS": "1",
            "DVC_SITE_CACHE_DIR": str(path.parent / "dvc-site"),
            **{f"GIT_{role}_NAME": "test" for role in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{role}_EMAIL": "test@example.org" for role in ("AUTHOR", "COMMITTER")},
        }

    @classmethod
    def create(cls, path):
        (path / "data").mkdir(parents=True)
        for name in COPIED:
            copy = shutil.copytree if (REPOSITORY / name).is_dir() else shutil.copy
            copy(REPOSITORY / name, path / name)
        studies = yaml.safe_load(STUDIES)
        (path / "params.yaml").write_text(yaml.dump(studies | {"demo": yaml.safe_load(STUDIES)}))
        return cls(path)

    def use_dvc(self, remote):
        """As `dvc init` and `dvc remote add` would, with the repository's settings."""
        (self.path / ".dvc").mkdir()
        shutil.copy(REPOSITORY / ".dvc/.gitignore", self.path / ".dvc")
        settings = (REPOSITORY / ".dvc/config").read_text()
        store = f"""    remote = store\n['remote "store"']\n    url = {remote}\n"""
        (self.path / ".dvc/config").write_text(settings + store)

    def copy(self, path):
        return Project(shutil.copytree(self.path, path))

    def clone(self, path):
        self.run(f"git clone --quiet . '{path}'")
        return Project(path)

    def run(self, command, succeeds=True):
        result = subprocess.run(
            command,
            shell=True,
            cwd=self.path,
            env=self.environment,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        assert (result.returncode == 0) == succeeds, result.stdout
        return result.stdout

    def start(self, command):
        return subprocess.Popen(
            command.split(),
            cwd=self.path,
            env=self.environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )

    def plan(self, target="lake"):
        """How many jobs of each working rule a run would start."""
        return jobs(self.run(f"snakemake --dry-run {target}"))

    def commit(self, message):
        self.run(f"git add --all && git commit --quiet --message '{message}'")

    def set(self, key, value):
        file = self.path / "params.yaml"
        parameters = section = yaml.safe_load(file.read_text())
        *parents, last = key.split(".")
        for parent in parents:
            section = section.setdefault(parent, {})
        section[last] = value
        file.write_text(yaml.dump(parameters))

    def edit(self, name, old, new):
        file = self.path / name
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))

    def append(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        with (self.path / name).open("a") as file:
            file.write(text)

    def files(self, *folders):
        """The bytes of every file below `folders`, by name."""
        paths = (p for folder in folders for p in (self.path / folder).rglob("*") if p.is_file())
        return {str(path.relative_to(self.path)): path.read_bytes() for path in paths}

    def metrics(self, study="lake"):
        return json.loads((self.path / f"results/metrics/{study}.json").read_text())


def jobs(output):
    """Working rules have an underscore in their name; targets have none."""
    return Counter(re.findall(r"^(?:local)?rule (\w+_\w+):", output, re.MULTILINE))
