import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import xarray as xr

from thalweg import runoff
from thalweg.cli.main import main
from thalweg.core.errors import InputError
from thalweg.datasets.synthetic_runoff import sewer

SAVED = Path(__file__).with_name("saved")


@pytest.fixture
def folder(gauge, model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gauge.to_csv("gauge.csv")
    model.save("model.json")
    return tmp_path


def test_fit_prints_its_equation_and_predict_agrees_with_python(folder, gauge, model, capsys):
    main("runoff fit gauge.csv --flow q --rain p --until 2022-04-30 -o new")
    printed = capsys.readouterr().out
    assert "dq/dt = a·(" in printed and "hours" in printed and "held out  0.99" in printed
    assert (folder / "new.png").exists()

    gauge[["P"]].to_csv("weather.csv")
    main("runoff predict new weather.csv -o flow.csv")
    flows = pd.read_csv("flow.csv", index_col="time")
    assert list(flows) == ["flow", "lower", "upper"]
    assert flows.to_numpy() == pytest.approx(model.predict(gauge).to_numpy(), rel=1e-3)

    main("runoff predict new weather.csv -o flow.nc --samples 7")
    assert xr.load_dataset("flow.nc")["samples"].shape == (7, len(gauge))


def test_the_published_method_is_one_option_away(folder, capsys):
    main("runoff fit gauge.csv --flow Q --rain P --model modpods -o new")
    assert "·T₁(p)" in capsys.readouterr().out
    assert runoff.load("new").contents.fitted.method == "modpods"


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("fit gauge.csv --flow Q --rain P -o gauge.csv", "overwrite an input"),
        ("fit gauge.csv --flow Z --rain P -o new", "no column named 'Z' for the flow"),
        ("fit gauge.csv --flow Q --rain P --until 1/2/2022 -o new", "until must be a date"),
        ("fit gauge.csv --flow Q --rain P --until 2001-01-01 -o new", "too short"),
        ("fit gauge.csv --flow Q --rain P --timezone Mars/Base -o new", "Mars/Base"),
        ("fit gauge.csv --flow Q --rain P --datum nan -o new", "--datum: .*finite"),
        ("fit gauge.csv --flow Q --rain P --where Q -o new", "COLUMN=VALUE"),
        ("predict model.json gauge.csv -o flow.csv --rain-unit 0.1mm", "unlike that of the fit"),
        ("fit absent.csv --flow Q --rain P -o new", "absent.csv"),
        ("predict model.json gauge.csv -o ./gauge.csv", "overwrite an input"),
        ("predict model.json gauge.csv -o flow.txt", "must end in"),
        ("predict gauge.csv model.json -o flow.csv", "not a runoff model"),
        ("predict model.json gauge.csv -o flow.nc --samples 9999999", "ask for 1 to"),
    ],
)
def test_a_mistake_gets_a_message_and_writes_nothing(folder, command, message):
    before = {file: file.read_bytes() for file in folder.iterdir()}
    with pytest.raises(SystemExit, match=message):
        main(f"runoff {command}")
    assert {file: file.read_bytes() for file in folder.iterdir()} == before


def test_another_step_than_the_fitted_one_is_refused(gauge, model):
    with pytest.raises(InputError, match="fitted at steps of 1 hour"):
        model.predict(gauge.resample("2h").sum())


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:-50], "cut short"),
        (lambda text: text.replace('"format": 2', '"format": 3'), "upgrade thalweg"),
        (lambda text: text.replace('"runoff"', '"lake"'), "for `thalweg lake`"),
        (lambda text: text.replace("slow_lag", "slow_gal"), "slow_gal, slow_lag"),
        (lambda text: text.replace('"slow_lag": ', '"slow_lag": -'), "slow_lag cannot be"),
        (lambda text: text.replace('"equation"', '"formula"'), "lacks or garbles"),
        (lambda text: text.replace('"method": "thalweg"', '"method": "os"'), "damaged at"),
    ],
)
def test_a_damaged_model_is_named(folder, damage, message):
    file = folder / "model.json"
    file.write_text(damage(file.read_text()))
    with pytest.raises(InputError, match=message):
        runoff.load(file)


@pytest.mark.parametrize("name", json.loads((SAVED / "flows.json").read_text()))
def test_models_of_every_format_still_give_their_flows(gauge, name):
    expected = json.loads((SAVED / "flows.json").read_text())[name]
    flows = runoff.load(SAVED / f"{name}.json").predict(gauge)
    assert flows.iloc[-1].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize("name", ["river", "sewer", "modpods"])
def test_models_of_format_2_predict_as_stored(name):
    stored = pd.read_csv(SAVED / "format_2" / f"{name}.csv", index_col=0, parse_dates=True)
    bounded = ["flow", "lower", "upper"]
    flows = runoff.load(SAVED / "format_2" / f"{name}.json").predict(stored.drop(columns=bounded))
    assert flows.to_numpy() == pytest.approx(stored[bounded].to_numpy(), rel=1e-5, abs=1e-6)


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-c", "import thalweg.cli.main"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert " thalweg.cli.runoff\n" in imported and "numpy" not in imported


def test_a_daily_pattern_needs_the_zone_of_its_fit():
    table = sewer(1, 0.05, 0).isel(gauge=0)[["rain", "flow"]].to_dataframe()[["rain", "flow"]]
    local = table[:"2022-02"].resample("h").mean()
    model = runoff.fit(local, diurnal=True)
    utc = local.tz_localize("America/New_York").tz_convert("UTC")
    with pytest.raises(InputError, match="--timezone"):
        model.predict(utc)
    flows = model.predict(utc, timezone="America/New_York")
    assert flows.to_numpy() == pytest.approx(model.predict(local).to_numpy())


def test_a_failed_netcdf_write_gets_a_message_and_leaves_nothing(folder):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))"
    command = "runoff predict model.json gauge.csv -o flow.nc"
    code = f"{limit}; from thalweg.cli.main import main; main({command!r})"
    stopped = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert stopped.stderr.startswith("Error: could not write flow.nc")
    assert sorted(file.name for file in folder.iterdir()) == ["gauge.csv", "model.json"]
