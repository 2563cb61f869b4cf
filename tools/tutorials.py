"""`make docs`: follows each tutorial on its real files, and renews its pictures."""

import re
import shutil
import tempfile
from contextlib import chdir
from pathlib import Path
from urllib.request import urlretrieve

from PIL import Image

from thalweg.cli.main import main
from thalweg.datasets.download import mirror

PAGES = sorted((Path(__file__).parents[1] / "docs/tutorials").glob("*.md"))


def follow(page, fetch):
    """Runs its blocks in this folder, with `fetch(url, name)` for curl. Gives its pictures."""
    text = page.read_text(encoding="utf-8")
    for language, block in re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(block, {})
            continue
        for line in block.splitlines():
            if curl := re.fullmatch(r"curl -L(?:O| -o (\S+)) (\S+/(\S+))", line):
                fetch(curl[2], curl[1] or curl[3])
            else:
                main(line.removeprefix("thalweg "))
    return re.findall(r"!\[.*\]\((.+)\)", text)


def fetch_real(url, name):
    if folder := mirror():
        shutil.copy(next(folder.rglob(Path(url).name)), name)
    else:
        urlretrieve(url, name)


if __name__ == "__main__":
    for page in PAGES:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for picture in follow(page, fetch_real):
                small = Image.open(picture).convert("RGB").quantize(dither=Image.Dither.NONE)
                small.save(page.with_name(picture))
