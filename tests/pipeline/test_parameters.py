from datetime import date
from pathlib import Path

import pytest
import yaml

from thalweg.core.errors import InputError
from thalweg.pipeline.parameters import validate

PARAMS = Path(__file__).parents[2] / "params.yaml"


def changed(key, value):
    config = section = yaml.safe_load(PARAMS.read_text())
    *parents, last = key.split(".")
    for parent in parents:
        section = section[parent]
    section[last] = value
    return config


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("laek", {}, "laek: unknown key"),
        ("lake.training.dropuot", 0.1, "lake.training.dropuot: unknown key"),
        ("demo.lake.sampels", 3, "demo.lake.sampels: unknown key"),
        ("lake.training.dropout", 1.5, r"lake.training.dropout: .*less than 1 \(found 1.5\)"),
        ("lake.training.learning_rate", float("nan"), "lake.training.learning_rate"),
        ("lake.fractions", [40, 140], "lake.fractions.1"),
        ("lake.fractions", [40, 40], "lake.fractions: .*none twice"),
        ("lake.models", ["pga", "lsmt"], "lake.models.1.*'lsmt'"),
        ("lake.headline_fraction", 45, "headline_fraction 45 is not among"),
        ("lake.lakes.fcr.test_from", "soon", "test_from"),
        ("lake.lakes.fcr.test_from", date(2017, 1, 1), "test_from: write the date in quotes"),
        ("runoff.data.hupsel.test", ["2012-01-01", "2013-01-01"], "hupsel.*overlap"),
        ("preset", "huge", "no preset 'huge'; it has: large"),
        ("camels.forcing", "daymet", "daymet is not downloaded"),
        ("lake.lakes.a/b", {"source": "fcr", "test_from": "2017-01-01"}, "lake.lakes.a/b"),
    ],
)
def test_a_wrong_parameter_is_named(key, value, message):
    with pytest.raises(InputError, match=message):
        validate(changed(key, value))


def test_a_preset_leaves_a_deleted_study_out():
    assert validate(changed("basins", None) | {"preset": "large"})[""].basins is None


def test_the_values_in_params_yaml_are_the_defaults_that_the_commands_use():
    studies = validate(yaml.safe_load(PARAMS.read_text()))[""]
    for study in (studies.lake, studies.runoff, studies.basins):
        for name, field in type(study).model_fields.items():
            assert field.is_required() or getattr(study, name) == field.default, name


def test_the_report_is_given_the_settings_that_apply_and_the_users_own_sites():
    own = {"source": "files", "profiles": "a.csv", "weather": "b.csv", "test_from": "2003-01-01"}
    own |= {"models": ["thalweg"], "fractions": [40], "training": {"runs": 1}}
    lakes = {"mendota": {"source": "mendota", "test_from": "2013-04-08"}, "tarn": own}
    studies = validate({"lake": {"lakes": lakes}})[""]
    ran = studies.as_run()["lake"]["lakes"]
    assert ran["tarn"]["training"] == {"runs": 1, "seed": 0} and "embedding" not in ran["tarn"]
    assert ran["mendota"]["training"]["runs"] == 10
    assert studies.own_entries() == {"lake": ["tarn"]} and "camels" not in studies.as_run()
