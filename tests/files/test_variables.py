"""Units are converted and carried over, and weather in another unit is told from a new climate."""

import numpy as np
import pandas as pd
import pytest

from thalweg.core.climate import Climate, check_alike
from thalweg.core.errors import InputError, ReadingWarning
from thalweg.files.lakes import read_weather
from thalweg.files.options import Reading


def weather(seed=0, years=3):
    rng, days = np.random.default_rng(seed), 365 * years
    summer = -np.cos(np.arange(days) * 2 * np.pi / 365)
    columns = {
        "air_temperature": 5 + 17 * summer + rng.normal(0, 3, days),
        "shortwave": (130 + 122 * summer) * rng.uniform(0.5, 1.3, days),
        "wind": rng.gamma(4, 0.7, days),
        "rain": rng.exponential(6, days) * (rng.random(days) < 0.4),
    }
    return pd.DataFrame(columns, pd.date_range("2001-01-01", periods=days, name="time"))


FIT, LATER = weather(), weather(1, 1)
GLM = LATER.set_axis(["AirTemp", "ShortWave", "WindSpeed", "Rain"], axis=1).assign(
    Rain=LATER["rain"] / 1000, RelHum=70
)
CF = LATER.drop(columns="rain").assign(
    air_temperature=LATER["air_temperature"] + 273.15, precipitation_flux=LATER["rain"] / 86400
)
STATED = LATER.drop(columns="rain").assign(**{"Precipitation (in)": LATER["rain"] / 25.4})


def changed(name, factor=1.0, offset=0.0):
    return LATER.assign(**{name: factor * LATER[name] + offset})


def check(later, fit=FIT):
    check_alike(later, {name: Climate.of(fit[name]) for name in fit})


def read(table, reading):
    days = read_weather(table, None, reading)
    for name in LATER:
        assert days[name].values == pytest.approx(LATER[name].to_numpy())
    return Reading.model_validate_json(days.attrs["reading"])


@pytest.mark.parametrize("days", [60, 365])
@pytest.mark.parametrize(
    ("name", "factor", "offset"),
    [
        ("rain", 1 / 25.4, 0),
        ("rain", 10, 0),
        ("shortwave", 0.0864, 0),
        ("air_temperature", 1.8, 32),
        ("wind", 3.6, 0),
    ],
)
def test_another_unit_is_refused(name, factor, offset, days):
    with pytest.raises(InputError, match=f"unlike.*--unit.{name}"):
        check(changed(name, factor, offset)[-days - 100 :][:days])


@pytest.mark.parametrize(
    "later",
    [
        changed("air_temperature", offset=3),
        changed("rain", 1.3),
        changed("rain", 0),
        changed("rain", 0.4 * (np.arange(365) % 4 == 0)),
        changed("rain", 0, 150 * (np.arange(365) // 2 == 3))[:20],
        changed("rain", 0, 45)[:14],
        changed("air_temperature", offset=-15)[:16],
    ],
    ids=["warmer", "wetter", "dry", "drought", "design storm", "wet spell", "cold snap"],
)
def test_another_climate_runs(later):
    check(later)


def test_another_season_than_the_fits_runs():
    check(LATER[:45], FIT.loc["2001-06":"2001-08"])
    check(LATER[170:220], FIT.loc["2001-12":"2002-02"])


@pytest.mark.parametrize("first", [LATER, GLM, CF, STATED], ids=["ours", "GLM", "CF", "stated"])
def test_a_later_file_may_be_of_another_family(first):
    fitted = read(first, Reading())
    for later in [LATER, GLM, CF, STATED]:
        if {id(first), id(later)} != {id(LATER), id(GLM)}:  # both call their column rain
            read(later, fitted.then())


def test_a_given_unit_carries_over_and_gives_way():
    inches = changed("rain", 1 / 25.4)
    fitted = read(inches, Reading.of(rain_unit="in"))
    read(inches, fitted.then())
    read(LATER, fitted.then(rain_unit="mm"))
    read(LATER.rename(columns={"rain": "rain (mm)"}), fitted.then())


def test_the_parts_of_a_variable_share_its_unit():
    air, wind = 1.8 * LATER["air_temperature"] + 32, 3.6 * LATER["wind"]
    parts = LATER[["shortwave", "rain"]].assign(
        tmax=air + 5, tmin=air - 5, u10=0.6 * wind, v10=-0.8 * wind
    )
    read(parts, Reading.of(wind_unit="km/h", air_temperature_unit="F"))


def test_rain_as_in_a_desert_is_said():
    with pytest.warns(ReadingWarning, match=r"desert.*--unit\.rain"):
        read_weather(changed("rain", 1e-3), None, Reading())


def test_numbered_members_are_never_averaged():
    members = pd.concat([LATER.assign(number=1), weather(2, 1).assign(number=2)])
    with pytest.raises(InputError, match="--where 'number=1'"):
        read_weather(members, None, Reading())
    read(members, Reading.of(where="number=1"))
