"""The report's page and captions: the installed ones, and a project's own in the same place."""

import tomllib
from pathlib import Path

from thalweg.project import TEMPLATE

PAGE = Path("workflow/report/page.html")
CAPTIONS = Path("workflow/report/captions.toml")


def template() -> str:
    return _texts(PAGE)[-1]


def captions() -> list[str]:
    return _texts(CAPTIONS)


def own_exhibits() -> list[str]:
    """The tables and figures that only the project has captions for."""
    texts = captions()
    return sorted(_captioned(texts[-1]) - _captioned(texts[0]))


def _texts(file: Path) -> list[str]:
    """The installed file, then the project's if it has one."""
    return [path.read_text(encoding="utf-8") for path in (TEMPLATE / file, file) if path.exists()]


def _captioned(text: str) -> set[str]:
    return {
        f"results/{'figures' if name.endswith('.png') else 'tables'}/{folder}/{name}"
        for folder, section in tomllib.loads(text).items()
        for name in section.get("captions", {})
    }
