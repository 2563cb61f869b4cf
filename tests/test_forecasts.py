"""What holds for the forecasts of every study, through the calls and commands that users have."""

import shutil
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from basins.small import small_fit, table_of
from hypothesis import given, settings
from hypothesis import strategies as st

from thalweg import lake, runoff
from thalweg.cli.main import main
from thalweg.core.errors import InputError, ReadingWarning
from thalweg.datasets import synthetic_basins, synthetic_lake, synthetic_runoff
from thalweg.uq.scores import coverage, rmse
from thalweg.uq.stability import inconsistency

pytestmark = pytest.mark.filterwarnings("ignore::thalweg.basins.UnusualBasinWarning")
DAY = pd.Timedelta(days=1)


@dataclass(frozen=True)
class Case:
    """The `observed` table has a row for each reading, and is the `weather`'s own at a gauge."""

    study: str
    model: Any
    weather: pd.DataFrame
    observed: pd.DataFrame
    value: str = "flow"

    def files(self, until=None, since=None, observed=None):
        seen = (self.observed if observed is None else observed)[since:until]
        weather = self.weather[since:until]
        return (seen, weather) if self.study == "lake" else (weather.join(seen),)

    def forecast(self, until, steps=7, observed=None, since=None, **options):
        options.setdefault("ahead", self.weather[until + DAY :][:steps])
        return self.model.forecast(*self.files(until, since, observed), steps=steps, **options)

    def day(self, back):
        return self.weather.index[-back]


@cache
def case_of(study):
    if study == "lake":
        tables = synthetic_lake.generate(5, 0)
        weather, profiles = (tables[name].set_index("time") for name in ("weather", "profiles"))
        weather = weather.rename(columns={"AirTemp": "air_temperature"})
        profiles = profiles.rename(columns={"temp": "temperature"})
        model = lake.fit(profiles[: weather.index[-366]], weather[:-365])
        return Case(study, model, weather, profiles, "temperature")
    table = table_of(synthetic_basins.generate(basins=1, years=5, seed=3), 0)
    table = table[["rain", "flow"]].assign(temperature=(table["tmax"] + table["tmin"]) / 2)
    drift = pd.Series(np.random.default_rng(0).normal(size=len(table))).ewm(halflife=8).mean()
    table["flow"] *= np.exp(drift.to_numpy())
    model = small_fit("thalweg")
    if study == "runoff":
        model = runoff.fit(table[:-730], temperature="temperature")
    return Case(study, model, table.drop(columns="flow"), table[["flow"]])


@pytest.fixture(params=["runoff", "basins", "lake"])
def case(request):
    return case_of(request.param)


def assert_close(found, expected, tolerance=2e-3):
    assert found.to_numpy() == pytest.approx(expected.to_numpy(), rel=tolerance, abs=tolerance)


def test_a_hindcast_repeats_the_forecast_from_the_record_cut_there(case):
    rows = case.model.hindcast(*case.files(), case.day(380).date(), [1, 3, 7])
    assert rows.index.get_level_values("time")[0] == case.day(380)
    for issue in (case.day(381), case.day(200), case.day(9)):
        found = case.forecast(issue)
        for lead in (1, 3, 7):
            time = issue + lead * DAY
            assert_close(
                rows.loc[[(time, lead)]] if case.study != "lake" else rows.loc[time, lead],
                found.loc[[time]],
            )


def test_later_observations_change_nothing(case):
    issue, changed = case.day(100), case.observed.copy()
    changed.loc[issue + DAY :, case.value] += 1
    a, b = (
        case.model.hindcast(*case.files(observed=seen), case.day(120).date(), [1, 5]).reset_index()
        for seen in (case.observed, changed)
    )
    early = a["time"] - a["lead"] * DAY <= issue
    pd.testing.assert_frame_equal(a[early], b[early])
    assert not a[~early].equals(b[~early])


def test_a_daily_job_gives_what_the_whole_record_gives(case, tmp_path):
    state, last = tmp_path / "state.nc", case.observed.index[-1] - 40 * DAY
    last = case.observed[:last].index[-1]
    case.forecast(last - 20 * DAY, state=state)
    case.forecast(last - DAY, since=last - 40 * DAY, state=state)
    expected = case.forecast(last, ahead=None)
    for _ in range(2):
        assert_close(case.forecast(last, since=last, state=state, ahead=None), expected, 1e-4)
    with pytest.raises(InputError, match="end before that"):
        case.forecast(last - 5 * DAY, state=state)


def test_revised_weather_replaces_what_a_state_knew(tmp_path):
    case, state = case_of("runoff"), tmp_path / "state.nc"
    (past,) = case.files()
    case.model.forecast(past.assign(rain=0.7 * past["rain"]), state=state)
    assert_close(case.model.forecast(past, state=state), case.model.forecast(past), 1e-9)


def test_the_state_of_another_model_or_another_file_is_refused_and_kept(tmp_path):
    state, case = tmp_path / "state.nc", case_of("runoff")
    case.forecast(case.day(30), state=state)
    before, other = state.read_bytes(), case_of("basins")
    with pytest.raises(InputError, match="another model"):
        other.forecast(other.day(20), state=state)
    assert state.read_bytes() == before
    state.write_text("notes")
    with pytest.raises(InputError, match="no state"):
        case.forecast(case.day(30), state=state)


def test_updating_beats_prediction_and_its_intervals_grow_and_hold():
    case = case_of("runoff")
    rows = case.model.hindcast(*case.files(), case.day(730).date(), [1, 3, 14])
    rows = rows.join(case.observed["flow"].rename("observed")).groupby("lead")
    plain = case.model.predict(case.weather)["flow"][-730:]
    errors = rows.apply(lambda r: float(rmse(r["flow"], r["observed"])))
    assert errors[1] < errors[3] < errors[14] < 1.1 * rmse(plain, case.observed["flow"][-730:])
    assert rows.apply(lambda r: (r["upper"] - r["lower"]).mean()).is_monotonic_increasing
    covered = rows.apply(lambda r: float(coverage(r["lower"], r["upper"], r["observed"])))
    assert covered.between(0.9, 0.99).all()


@pytest.mark.parametrize("study", ["runoff", "lake"])
def test_without_a_recent_observation_it_becomes_predict(study):
    case = case_of(study)
    found = case.forecast(case.day(8), observed=case.observed[: case.day(700)])
    expected = case.model.predict(case.weather).loc[found.index]
    assert_close(found[case.value], expected[case.value])
    widths = [(each["upper"] - each["lower"]).mean() for each in (found, expected)]
    assert widths[0] == pytest.approx(widths[1], rel=0.15 if study == "lake" else 1e-9)


@settings(max_examples=10)
@given(st.integers(30, 700), st.floats(15, 200))
def test_a_spike_is_no_worse_than_a_blank(back, factor):
    case = case_of("runoff")
    issue, seen = case.day(back), case.observed["flow"]
    spiked, blank = (
        case.forecast(issue, observed=seen.mask(seen.index == issue, value).to_frame())
        for value in (factor * seen[issue - 3 * DAY : issue + DAY].max() + 5, np.nan)
    )
    assert_close(spiked, blank, 1e-9)


def test_a_stuck_gauge_is_left_out_once_the_river_should_have_moved():
    case = case_of("runoff")
    seen = case.observed["flow"]
    issue = (seen / seen.shift(12))[-700:-10].idxmax()
    stuck = seen.mask(seen.index > issue - 12 * DAY, seen[issue - 12 * DAY]).to_frame()
    found = case.forecast(issue, observed=stuck)
    assert "stuck" in found.attrs["observations"]
    assert found["flow"].iloc[0] > 0.5 * seen[issue + DAY]


def test_a_lakes_samples_are_stable_and_follow_a_cast_but_no_spike():
    case = case_of("lake")
    issue = case.observed[: case.day(150)].index[-1]
    is_last = case.observed.index == issue
    is_top = is_last & (case.observed["depth"] == case.observed["depth"].min())
    usual, warmer, spiked = (
        case.model.issue(
            *case.files(issue, observed=case.observed.assign(temperature=seen)), steps=5
        ).result
        for seen in (
            case.observed["temperature"] + shift for shift in (0, 1 * is_last, 15 * is_top)
        )
    )
    moved = [(each - usual)["temperature"][0].values for each in (warmer, spiked)]
    assert moved[0].mean() > 0.4 and np.abs(moved[1]).max() < 1
    assert not inconsistency(spiked["samples"].values).any()
    assert usual["chance_ice"].max() == 0 and usual["chance_turnover"].max() < 0.1


def test_an_ensemble_adds_its_spread_and_past_years_go_on_from_its_end(case):
    issue = case.day(150)
    trace = case.weather[issue + DAY :][:6]
    name = "air_temperature" if case.study == "lake" else "rain"
    members = pd.concat([trace.assign(member=i, **{name: trace[name] + 4 * i}) for i in range(3)])
    one, three = (case.forecast(issue, 6, ahead=ahead) for ahead in (trace, members))
    widths = [(each["upper"] - each["lower"]).groupby("time").first() for each in (one, three)]
    assert widths[1].iloc[-1] > widths[0].iloc[-1]
    assert three[case.value].mean() > one[case.value].mean()
    longer = case.forecast(issue, 12, ahead=trace)
    assert_close(longer[case.value][: len(one)], one[case.value])
    assert (
        "for 6 of 12 steps" in longer.attrs["weather"] and "past years" in longer.attrs["weather"]
    )
    with pytest.raises(InputError, match="no step of the weather ahead"):
        case.forecast(issue, ahead=case.weather[issue + 9 * DAY :][:6])


def test_samples_hang_together_in_time_and_give_the_chance_of_passing():
    case = case_of("runoff")
    past, ahead = case.files(case.day(50)), case.weather[-49:-35]
    bounds = case.model.forecast(*past, ahead)
    found = case.model.issue(*past, ahead, samples=2000, above=bounds["upper"].iloc[5]).result
    assert found["above"][5] == pytest.approx(0.025, abs=0.012)
    assert found["samples"].to_pandas().corr("spearman").iloc[8, 9] > 0.5


def test_the_commands_write_what_python_gives(case, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    issue = case.day(30)
    case.model.save("model")
    for i, table in enumerate(case.files(issue)):
        table.to_csv(f"past_{i}.csv")
    case.weather[issue + DAY :][:7].to_csv("ahead.csv")
    files = " ".join(f"past_{i}.csv" for i in range(len(case.files())))
    command = f"{case.study} forecast model {files} --ahead ahead.csv --above 5 --state state.nc -o"
    main(f"{command} f.csv")
    assert (
        "Weather: The given trace" in capsys.readouterr().out and (tmp_path / "f.csv.png").exists()
    )
    expected = case.forecast(issue, above=5)
    found = pd.read_csv("f.csv", index_col=list(expected.index.names))
    assert list(found) == [case.value, "lower", "upper", "above"]
    assert_close(found, expected)
    main(f"{command} f.nc --samples 9 --no-plot")
    assert xr.load_dataset("f.nc")["samples"].shape[:2] == (9, 7)
    main(f"{case.study} hindcast model {files} --from {case.day(40):%F} --leads 1 3 -o h.csv")
    assert set(pd.read_csv("h.csv")["lead"]) == {1, 3}
    assert "was the observed one" in capsys.readouterr().out


def test_an_hourly_job_keeps_its_zone_from_a_single_row(tmp_path):
    table = synthetic_runoff.two_kernels(1, 0.02, 0).isel(gauge=0)[["rain", "flow"]].to_dataframe()
    table = table[["rain", "flow"]][:5000].tz_localize("UTC").tz_convert("Europe/London")
    model, state = runoff.fit(table[:3000]), tmp_path / "state.nc"
    model.forecast(table[:-1], state=state)
    pd.testing.assert_frame_equal(model.forecast(table[-1:], state=state), model.forecast(table))
    rows = model.hindcast(table, "2022-07-01", [1])
    assert rows.index[0][0] == pd.Timestamp("2022-07-01", tz="Europe/London")


def test_an_ensemble_as_flare_stores_it_equals_a_plain_one():
    case = case_of("lake")
    issue, rows = case.day(150), []
    trace = case.weather[issue + DAY :][:4][["air_temperature"]]
    plain = pd.concat([(trace + 3 * i).assign(member=i) for i in range(2)])
    for time, (air, member) in plain.iterrows():
        for hour in pd.date_range(time, periods=24, freq="h", tz="UTC"):
            rows.append((hour, int(member), "air_temperature", air + 273.15))
            rows.append((hour, int(member), "surface_downwelling_longwave_flux_in_air", 330))
    flare = pd.DataFrame(rows, columns=["datetime", "parameter", "variable", "prediction"])
    found, expected = (
        case.forecast(issue, 4, ahead=each) for each in (flare, plain.assign(longwave=330))
    )
    assert_close(found, expected)
    assert "The 2 given members for 4 of 4 steps; for shortwave" in found.attrs["weather"]


def test_a_bucket_is_dry_while_the_meter_runs_on_mornings_with_few_tips_or_none(tmp_path):
    table = synthetic_runoff.two_kernels(1, 0.02, 0).isel(gauge=0)[["rain", "flow"]].to_dataframe()
    meter, tips = table[["flow"]][:4000], table[["rain"]][:4000].query("rain > 0")
    model, state = runoff.fit([meter[:3000], tips[: meter.index[2999]]]), tmp_path / "state.nc"
    cuts = [meter.index[row] for row in range(3600, 4000, 48)]
    model.forecast([meter[: cuts[0]], tips[: cuts[0]]], state=state)
    counts = set()
    for since, until in pairwise(cuts):
        new = [each[since:until] for each in (meter, tips)]
        found = model.forecast(new, state=state)
        counts.add(min(len(new[1]), 1))
        assert found.index[0] == until + pd.Timedelta(hours=1)
    assert counts == {0, 1}
    assert_close(found, model.forecast([meter[:until], tips[:until]]), 1e-6)


def test_a_lake_goes_on_without_a_new_cast(tmp_path):
    case, state = case_of("lake"), tmp_path / "state.nc"
    last = case.observed[: case.day(100)].index[-1]
    seen = case.observed[:last]
    case.forecast(last, observed=seen, state=state)
    found = case.forecast(last + DAY, observed=seen, since=last + DAY, state=state)
    assert_close(found, case.forecast(last + DAY, observed=seen))


def test_a_state_refuses_another_unit_of_flow_and_a_mistyped_year(tmp_path):
    case, state = case_of("basins"), tmp_path / "state.nc"
    case.forecast(case.day(400), state=state, flow_unit="m3/s", area=50)
    with pytest.raises(InputError, match="another unit"):
        case.forecast(case.day(399), since=case.day(399), state=state)
    with pytest.raises(InputError, match="Check the dates"):
        case.forecast(case.day(34), since=case.day(34), state=state, flow_unit="m3/s", area=50)


def test_the_day_after_a_flood_the_river_is_not_dry():
    case = case_of("runoff")
    storm = case.weather[-149:-142].assign(rain=[0, 150, 0, 0, 0, 0, 0])
    found = case.model.issue(*case.files(case.day(150)), storm, samples=1000).result
    assert (found["samples"][:, 1:] == 0).mean() < 0.005 and (found["lower"][1:] > 0).all()


def test_the_weather_ahead_has_its_own_columns_and_units():
    case = case_of("runoff")
    issue = case.weather["temperature"][-400:-10].rolling(7).mean().idxmin() - 7 * DAY
    trace = case.weather[issue + DAY :][:7]
    other = pd.DataFrame(
        {"RR": trace["rain"] / 25.4, "temperature": 1.8 * trace["temperature"] + 32}
    )
    with pytest.raises(InputError, match=r"--ahead-column\.rain"):
        case.forecast(issue, ahead=other)
    options = {"ahead": other, "ahead_columns": {"rain": "RR"}}
    with pytest.raises(InputError, match=r"--ahead-unit\.temperature"):
        case.forecast(issue, **options)
    found = case.forecast(issue, **options, ahead_units={"rain": "in", "temperature": "F"})
    assert_close(found, case.forecast(issue))
    assert "RR (rain in in)" in found.attrs["read"]


def test_a_column_named_for_a_past_file_is_found_in_the_weather_ahead(tmp_path):
    case = case_of("runoff")
    (past,), trace = case.files(case.day(8)), case.weather[-7:]
    past.rename(columns={"rain": "RR"}).to_csv(path := tmp_path / "past.csv")
    model = runoff.fit(path, rain="past.csv=RR", temperature="temperature")
    found = model.forecast(path, trace.rename(columns={"rain": "RR"}))
    assert_close(found, model.forecast(path, trace.rename(columns={"rain": "precipitation_sum"})))


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(SystemExit, match=r"there is no .*absent\.json"):
        main(f"runoff forecast {tmp_path}/absent.json past.csv -o {tmp_path}/out.csv")


def test_rain_ahead_without_a_unit_is_refused_where_the_past_is_in_inches():
    case = case_of("runoff")
    (past,), trace = case.files(case.day(8)), case.weather[-7:]
    past = past.assign(rain=past["rain"] / 25.4).rename(columns={"rain": "Rain (in)"})
    model = runoff.fit(past, temperature="temperature")
    with pytest.raises(InputError, match="states no unit"):
        model.forecast(past, trace)
    assert len(model.forecast(past, trace.rename(columns={"rain": "Rain (mm)"}))) == 7


def test_past_years_stand_in_for_blanks_ahead_and_for_a_late_start():
    case = case_of("runoff")
    issue, trace = case.day(8), case.weather[-7:]
    blank = trace.assign(rain=trace["rain"][:2], temperature=trace["temperature"][:2])
    assert_close(case.forecast(issue, ahead=blank), case.forecast(issue, ahead=trace[:2]))
    assert "for 6 of 7 steps" in case.forecast(issue, ahead=trace[1:]).attrs["weather"]


def test_coarser_rain_ahead_is_spread_evenly():
    table = synthetic_runoff.two_kernels(1, 0.02, 0).isel(gauge=0)[["rain", "flow"]].to_dataframe()
    past, ahead = table[["rain", "flow"]][:2400], table[["rain"]][2400:2448].assign(rain=0.5)
    model = runoff.fit(past)
    with pytest.warns(UserWarning, match="spread evenly"):
        assert_close(model.forecast(past, ahead.resample("3h").sum()), model.forecast(past, ahead))


def test_a_saved_model_and_its_state_still_give_their_forecast(tmp_path):
    saved = Path(__file__).parent / "runoff/saved/forecast"
    state = shutil.copy(saved / "state.nc", tmp_path)
    found = runoff.load(saved / "model.json").forecast(saved / "today.csv", steps=3, state=state)
    assert_close(found, pd.read_csv(saved / "forecast.csv", index_col="time"), 0.01)


def test_observations_count_although_the_weather_lags(case):
    last = case.observed[: case.day(30)].index[-1]
    seen, weather = case.observed[:last], case.weather[: last - 2 * DAY]
    blank = weather.reindex(case.weather[:last].index)
    lagging, whole = (
        case.model.forecast(*((seen, each) if case.study == "lake" else ([seen, each],)), steps=3)
        for each in (weather, blank)
    )
    assert lagging.index.get_level_values("time")[0] == last + DAY
    assert_close(lagging, whole, 1e-9)


def test_flows_far_beyond_the_weather_are_left_out_and_counted():
    case = case_of("runoff")
    with pytest.warns(ReadingWarning, match="29 flows at times without weather are left out"):
        found = case.model.forecast([case.observed, case.weather[: case.day(30)]], steps=3)
    assert_close(found, case.forecast(case.day(30), steps=3, ahead=None), 1e-9)


@pytest.mark.parametrize("factor", [1e-3, 1 / 35.3, 35.3, 1e3])
def test_a_past_in_another_unit_of_flow_is_refused_but_a_failed_meter_is_not(factor):
    case = case_of("runoff")
    with pytest.raises(InputError, match="flow is unlike that of the fit"):
        case.forecast(case.day(30), observed=factor * case.observed)
    failed = pd.concat([case.observed[:-100], factor * case.observed[-100:]])
    assert len(case.forecast(case.day(30), observed=failed)) == 7


def test_a_basin_whose_flow_has_an_unknown_name_is_not_taken_as_ungauged_in_silence():
    case = case_of("basins")
    with pytest.warns(ReadingWarning, match="no observed flow was found"):
        case.model.predict(case.files()[0].rename(columns={"flow": "Abfluss"}))
