"""The report, from a project with one study."""

import re

import pandas as pd

from thalweg.report.summary import summarise

REPORT = "results/report/thalweg.html"


def test_the_report_holds_everything_and_follows_the_parameters(project):
    project.set("runoff", None)
    project.set("basins", None)
    project.edit("workflow/report/captions.toml", "Every run's scores", "<b>Runs</b>")
    project.run("snakemake")
    page = (project.path / REPORT).read_text()
    assert not re.search(r"""(src|href)=["'](?!data:|#)""", page)
    assert "&lt;b&gt;Runs" in page and "Runoff equations" not in page

    made = project.files("results/tables", "results/figures")
    drawn_elsewhere = {f"results/tables/lake/{name}.csv" for name in ("overview", "calibration")}
    for name in made.keys() - drawn_elsewhere:
        has_rows = name.endswith(".csv") and made[name].count(b"\n") > 1
        assert (name in page) == (has_rows or name.endswith(".png"))
    assert f"{project.metrics()['north']['pga']['rmse']:.2f} (PGA-LSTM)" in page
    assert project.run("sha256sum data/raw/synthetic/lake/north/profiles.csv")[:64] in page
    assert rb"\begin{tabular}" in made["results/tables/lake/headline.tex"]

    assert project.plan("all") == {}
    project.edit("workflow/report/page.html", "Water models", "Models")
    assert project.plan("all") == {"report_page": 1}


def test_the_users_own_sites_come_first(tmp_path):
    for study, names in {"lake": ["Lake Mendota"], "runoff": ["France", "weir"]}.items():
        (tmp_path / study).mkdir()
        pd.DataFrame({"Data": names}).to_csv(tmp_path / study / "overview.csv", index=False)
        curve = pd.DataFrame({"data": names, "model": "thalweg", "nominal": 0.5, "inside": 0.5})
        curve.to_csv(tmp_path / study / "calibration.csv", index=False)
    files = (sorted(tmp_path.glob(f"*/{name}.csv")) for name in ("overview", "calibration"))
    found = summarise(*files, {"runoff": ["weir"]})
    assert found["headline"]["Data"].tolist() == ["weir", "Lake Mendota", "France"]
    assert found["calibration"].axes[0].get_title() == "Runoff: weir"
