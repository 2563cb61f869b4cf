"""The manual's examples run as written, the long ones as dry runs, and its figures are current."""

import re
import shutil

import pytest
from project import PROFILES, REPOSITORY, Project

from thalweg.cli.main import main
from thalweg.datasets import synthetic_basins, synthetic_lake, synthetic_runoff

PAGES = {
    file: file.read_text(encoding="utf-8")
    for file in [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
}
MANUAL = "\n".join(PAGES.values())
ONLY_IN_THE_DEMO = {"generate_lake", "ingest_basins"}


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def commands(program):
    """Those in blocks, in their order."""
    lines = (
        line.partition("#")[0].strip() for block in blocks("sh") for line in block.splitlines()
    )
    return [line for line in lines if re.match(rf"{program}( |$)", line)]


def mentioned(program):
    """Those in the text too, unless they have a placeholder."""
    inline = re.findall(rf"`({program}(?: [^`A-Z]*)?)`", MANUAL)
    return sorted({*commands(program), *inline})


@pytest.mark.filterwarnings("ignore::thalweg.basins.UnusualBasinWarning")
def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gauge = synthetic_runoff.two_kernels(1, 0.02, 0).isel(gauge=0).sel(time=slice("2022-06"))
    gauge[["rain", "flow"]].rename(rain="P", flow="Q").to_dataframe().to_csv("gauge.csv")
    for name, table in synthetic_lake.generate(3, 0).items():
        table.to_csv(f"{name}.csv", index=False)
    basin = synthetic_basins.generate(1, 4, 0).drop_dims("attribute").isel(basin=0)
    basin.to_dataframe().to_csv("basin.csv")

    for command in commands("thalweg"):
        main(command.removeprefix("thalweg "))
    for code in blocks("python"):
        exec(code.replace('"cuda"', '"cpu"'), {})
    written = re.findall(r"-o (\S+)", " ".join(commands("thalweg")))
    assert len(written) >= 6 and all((tmp_path / name).exists() for name in written)


def test_the_long_commands_pass_a_dry_run(tmp_path):
    project = Project.create(tmp_path / "project")
    for name in ("params.yaml", "Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(REPOSITORY / name, project.path)
    shutil.copytree(REPOSITORY / "benchmarks", project.path / "benchmarks")
    for command in mentioned("make"):
        project.run(f"{command} --dry-run")

    # One run for all the plain targets. test_profiles.py runs each profile on its own.
    arguments = {c.removeprefix("snakemake").removesuffix(" -n") for c in mentioned("snakemake")}
    targets = {words for words in arguments if " -" not in words}
    profiles = {f" --profile workflow/profiles/{name}" for name in PROFILES}
    for words in arguments - targets - profiles:
        project.run(f"snakemake{words}" if "--lint" in words else f"snakemake{words} --dry-run")
    graph = (REPOSITORY / "docs/rules.svg").read_text()
    planned = project.plan("all" + "".join(targets))
    assert {rule for rule in planned if f">{rule}<" not in graph} <= ONLY_IN_THE_DEMO


def test_links_lead_somewhere():
    for file in [*PAGES, *REPOSITORY.glob("docs/tutorials/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", file.read_text(encoding="utf-8")):
            assert (file.parent / target).exists(), target


def test_the_readme_repeats_the_committed_results():
    tables = (REPOSITORY / f"results/tables/{n}.md" for n in ("summary/headline", "basins/flow"))
    sources = "".join(table.read_text(encoding="utf-8") for table in tables)
    sources += PAGES[REPOSITORY / "docs/benchmarks.md"]
    rows = re.findall(r"^\|.*\| (\d\.\d+) \| (\d\.\d+),", PAGES[REPOSITORY / "README.md"], re.M)
    assert len(rows) >= 5
    for ours, theirs in (map(re.escape, row) for row in rows):
        # The comparison stands in the same row, or in one of the next two.
        pair = rf"\| {ours}\b(.*\n){{0,2}}.*\| {theirs}\b|\| {theirs}\b.*\| {ours}\b"
        assert re.search(pair, sources), (ours, theirs)
