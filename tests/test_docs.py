"""The examples on the page for users' own data run as written."""

import re
from pathlib import Path

import pytest

from thalweg.cli.main import main
from thalweg.data import synthetic_basins, synthetic_lake, synthetic_runoff

PAGE = (Path(__file__).parents[1] / "docs/own-data.md").read_text(encoding="utf-8")


@pytest.mark.filterwarnings("ignore::thalweg.basins.UnusualBasinWarning")
def test_the_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gauge = synthetic_runoff.two_kernels(1, 0.02, 0).isel(gauge=0).sel(time=slice("2022-06"))
    gauge[["rain", "flow"]].rename(rain="P", flow="Q").to_dataframe().to_csv("gauge.csv")
    for name, table in synthetic_lake.generate(3, 0).items():
        table.to_csv(f"{name}.csv", index=False)
    basin = synthetic_basins.generate(1, 4, 0).drop_dims("attribute").isel(basin=0)
    basin.to_dataframe().to_csv("basin.csv")

    for language, code in re.findall(r"```(sh|python)\n(.*?)```", PAGE, re.DOTALL):
        if language == "python":
            exec(code, {})
        else:
            for command in code.splitlines():
                main(command.removeprefix("thalweg "))
    written = re.findall(r"-o (\S+)", "".join(re.findall(r"```sh.*?```", PAGE, re.DOTALL)))
    assert len(written) == 6 and all((tmp_path / name).exists() for name in written)
