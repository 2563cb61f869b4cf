"""The report: one HTML file that holds its pictures and its tables."""

import base64
import tomllib
from pathlib import Path
from typing import Any

import jinja2
import yaml

from thalweg.pipeline.digest import checksum
from thalweg.report.summary import read_as_written


def page(
    template: str,
    captions: list[str],
    results: list[Path],
    data: list[Path],
    parameters: dict[str, Any],
    demo: bool,
    own: list[str],
) -> str:
    """`captions` are TOML texts with a section for each folder of `results`. They set what is
    shown in which order, but that studies with the user's `own` sites follow the summary. `data`
    are the raw files."""
    found = {(file.parent.name, file.name): file for file in results}
    sections = {}
    for folder, section in _merged(captions).items():
        exhibits = [
            _exhibit(found[folder, name], caption)
            for name, caption in section["captions"].items()
            if (folder, name) in found
        ]
        if shown := [each for each in exhibits if "picture" in each or len(each["table"])]:
            sections[folder] = section | {"exhibits": shown}
    engine = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    return engine.from_string(template).render(
        sections={
            name: sections[name] for name in ["summary", *own, *sections] if name in sections
        },
        parameters=yaml.safe_dump(
            parameters, sort_keys=False, default_flow_style=None, allow_unicode=True
        ),
        checksums={file.as_posix(): checksum(file) for file in data},
        demo=demo,
    )


def _merged(captions: list[str]) -> dict[str, Any]:
    """Where two texts caption the same thing, the later wins."""
    sections: dict[str, Any] = {}
    for text in captions:
        for folder, section in tomllib.loads(text).items():
            before = sections.get(folder, {"title": folder, "text": "", "captions": {}})
            both = before["captions"] | section.get("captions", {})
            sections[folder] = before | section | {"captions": both}
    return sections


def _exhibit(file: Path, caption: str) -> dict[str, Any]:
    exhibit = {"file": file.as_posix(), "caption": caption}
    if file.suffix == ".png":
        return exhibit | {"picture": base64.b64encode(file.read_bytes()).decode()}
    return exhibit | {"table": read_as_written(file)}
