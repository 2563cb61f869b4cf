"""Files at any steps, phases and zones join into one record that keeps their totals."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from thalweg.core.errors import InputError
from thalweg.files.gauges import read_gauge
from thalweg.files.options import Reading

pytestmark = pytest.mark.filterwarnings("ignore::thalweg.core.errors.ReadingWarning")
HOUR, DAY = pd.Timedelta("1h"), pd.Timedelta("1D")


def clock(step, days=10, start="2021-06-01", zone=None):
    steps = days * DAY // pd.Timedelta(step)
    return pd.date_range(start, periods=steps, freq=step, tz=zone, name="time")


def showers(times, seed=0, wet=0.2):
    rng = np.random.default_rng(seed)
    depths = 0.2 * rng.geometric(0.4, len(times)) * (rng.random(len(times)) < wet)
    return pd.DataFrame({"rain": depths.round(1)}, times)


def flows(times):
    return pd.DataFrame({"flow": 2 + np.sin(np.arange(len(times)) / 7)}, times)


def tips(seed=0, count=300):
    seconds = np.sort(np.random.default_rng(seed).integers(0, 10 * 86400, count))
    times = pd.Timestamp("2021-06-01") + pd.to_timedelta(seconds, "s")
    return pd.DataFrame({"rain": 0.2}, times.rename("time"))


def read(*tables, step=None, **options):
    return read_gauge(list(tables), Reading.of(**options), step, with_flow=not step).table


def assert_rain(record, expected):
    assert "rain_spread" not in record
    assert record["rain"].to_numpy() == pytest.approx(np.ravel(expected))


STEPS = st.sampled_from(["5min", "6min", "10min", "15min", "1h", "3h", "1D"])


@given(STEPS, STEPS, st.integers(0, 99))
def test_rain_is_conserved_at_any_two_steps(rain_step, flow_step, seed):
    rain = showers(clock(rain_step), seed)
    record = read(rain, flows(clock(flow_step)))
    assert record.index[1] - record.index[0] == max(map(pd.Timedelta, (rain_step, flow_step)))
    assert record["rain"].resample("D").sum().to_numpy() == pytest.approx(
        rain["rain"].resample("D").sum().to_numpy()
    )
    assert record["flow"].notna().all()


@settings(max_examples=12)
@given(st.sampled_from(["5min", "15min", "1h"]), st.integers(0, 99))
def test_jitter_changes_nothing(step, seed):
    rain, flow = showers(clock(step), seed), flows(clock("1h"))
    jitter = np.random.default_rng(seed).uniform(-0.08, 0.08, len(rain)) * pd.Timedelta(step)
    shaken = rain.set_axis((rain.index + pd.to_timedelta(jitter)).round("s").rename("time"))
    assert_rain(read(shaken, flow), rain.resample("h").sum())


@pytest.mark.parametrize("minutes", [2, 7, 8, 13])
def test_a_meter_out_of_phase_keeps_all_rain(minutes):
    rain = showers(clock("15min"))
    assert_rain(read(rain, flows(clock("15min", start=f"2021-06-01 00:{minutes:02}"))), rain)


@pytest.mark.parametrize("steps", [("1h", "5min"), ("5min", "1h")])
@pytest.mark.parametrize("unit", ["mm", "mm/h"])
def test_a_step_may_change_within_a_file(steps, unit):
    parts = [showers(clock(steps[0], 5)), showers(clock(steps[1], 5, "2021-06-06"))]
    per = [HOUR / pd.Timedelta(step) if unit == "mm/h" else 1 for step in steps]
    written = pd.concat([part * factor for part, factor in zip(parts, per, strict=True)])
    record = read(written, flows(clock("15min")), rain_unit=unit)
    assert_rain(record, pd.concat(parts).resample("h").sum())


def test_columns_of_one_table_may_have_their_own_steps():
    rain = showers(clock("1h"))
    assert_rain(read(flows(clock("15min")).join(rain)), rain)


@settings(max_examples=12)
@given(st.integers(0, 99), st.sampled_from(["s", "min"]), st.sampled_from(["5min", "1h", "1D"]))
def test_every_tip_counts_in_its_step(seed, precision, step):
    listed = tips(seed)
    listed = pd.concat([listed, listed[5:9]]).sort_index()
    listed.index = listed.index.floor(precision)
    expected = listed["rain"].resample(step).sum()
    for record in read(listed, flows(clock(step))), read(listed, step=pd.Timedelta(step)):
        assert_rain(record, expected.reindex(record.index, fill_value=0))
        assert record["rain"].sum() == pytest.approx(0.2 * len(listed))


def test_tips_may_be_counted_up_or_have_a_row_each_day():
    listed, flow = tips(), flows(clock("1h"))
    counted = read(listed.cumsum(), flow, accumulated=True)
    assert counted["rain"].sum() == pytest.approx(0.2 * (len(listed) - 1))
    storm = pd.DataFrame({"rain": 0.2}, clock("7min", 1)[1:90])
    beating = pd.concat([storm, 0 * showers(clock("1D"))]).sort_index()
    assert read(beating, flow)["rain"].sum() == pytest.approx(0.2 * len(storm))


@pytest.mark.parametrize("wet", [0.2, 0.75])
def test_a_list_of_wet_days_is_daily_rain(wet):
    rain = showers(clock("1D", 200), wet=wet)
    listed = rain[rain["rain"] > 0]
    assert_rain(read(listed, flows(clock("1h", 200))), rain[listed.index[0] : listed.index[-1]])


def test_a_list_of_intensities_is_converted_at_its_own_step():
    rain = showers(clock("5min"), wet=0.05)
    record = read(12 * rain[rain["rain"] > 0], flows(clock("5min")), rain_unit="mm/h")
    assert record["rain"].sum() == pytest.approx(rain["rain"].sum())


@settings(max_examples=12)
@given(st.integers(0, 99), st.floats(0.05, 0.45), st.floats(0.05, 0.8))
def test_missing_rows_are_gaps_and_not_dry(seed, missing, wet):
    rain = showers(clock("1h", 20), seed, wet)
    kept = np.random.default_rng(seed + 100).random(len(rain)) > missing
    record = read(rain[kept], flows(rain.index))
    assert ((record["rain_spread"] > 0) == ~record.index.isin(rain.index[kept])).all()


@pytest.mark.parametrize("wet", [0.1, 1])
def test_flagged_rain_is_a_gap(wet):
    rain = showers(clock("1h"), wet=wet)
    rain["code"] = (np.arange(len(rain)) % 10 < 5).astype(int)
    record = read(rain, flows(rain.index), where="code=1")
    assert ((record["rain_spread"] > 0) == (rain["code"][record.index] == 0)).all()


@pytest.mark.parametrize("reset", ["D", "W", "Y"])
def test_a_running_total_is_refused_or_converted(reset):
    rain = showers(clock("1h", 60), wet=0.1)
    rain.iloc[0] = 0
    total, flow = rain.groupby(rain.index.to_period(reset)).cumsum(), flows(rain.index)
    with pytest.raises(InputError, match="--accumulated"):
        read(total, flow)
    assert_rain(read(total, flow, accumulated=True), rain)
    assert_rain(read(rain, flow, accumulated=True), rain)


def test_a_weighing_gauges_noise_is_no_rain():
    rain = showers(clock("1h", 60), wet=0.1)
    total = 200 + rain.cumsum() + np.random.default_rng(0).normal(0, 0.05, rain.shape)
    with pytest.raises(InputError, match="--accumulated"):
        read(total, flows(rain.index))
    record = read(total, flows(rain.index), accumulated=True)
    assert record["rain"].sum() == pytest.approx(rain["rain"].sum(), abs=1)


def test_daily_weather_goes_with_hourly_rain():
    rain = showers(clock("1h"))
    days = pd.DataFrame({"air": np.arange(10.0), "pet": 2.4}, clock("1D"))
    record = read(rain, flows(rain.index), days, temperature="air", pet="pet")
    assert (record["temperature"] == np.arange(240) // 24).all()
    assert record["pet"].to_numpy() == pytest.approx(0.1)


@pytest.mark.parametrize("overlap", [0, 30])
@pytest.mark.parametrize("rain", [showers(clock("15min")), tips()], ids=["steps", "tips"])
def test_files_go_on_from_each_other(rain, overlap):
    flow = flows(clock("15min"))
    pieces = [rain[: 151 + overlap], rain[151:], flow[:401], flow[401 - overlap :]]
    pd.testing.assert_frame_equal(read(*pieces), read(rain, flow))


@pytest.mark.parametrize("gauges", [[showers(clock("1h"), s) for s in (0, 1)], [tips(0), tips(1)]])
def test_gauges_of_one_name_are_told_apart_by_file(tmp_path, gauges):
    files = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for gauge, file in zip(gauges, files, strict=True):
        gauge.to_csv(file)
    with pytest.raises(InputError, match="FILE=rain"):
        read(*files, flows(clock("1h")))
    record = read(*files, flows(clock("1h")), rain=["a.csv=rain", "b.csv=rain"])
    totals = [gauge["rain"].sum() for gauge in gauges]
    assert record[["rain_1", "rain_2", "rain"]].sum().tolist() == pytest.approx(
        [*totals, np.mean(totals)]
    )


def test_flows_in_two_units_are_brought_to_one():
    flow = flows(clock("1h"))
    pieces = [flow[:99].add_suffix(" (m3/s)"), 1000 * flow[99:].add_suffix(" (L/s)")]
    record = read(showers(flow.index), *pieces)
    assert record["flow"].to_numpy() == pytest.approx(flow["flow"].to_numpy())


@pytest.mark.parametrize("start", ["2021-03-25", "2021-10-28"])
def test_zones_and_clock_changes(start):
    times = clock("1h", start=start, zone="Europe/Paris")
    rain, flow = showers(times), flows(times)
    assert_rain(read(rain.tz_convert("UTC"), flow), rain)
    with pytest.raises(InputError, match="--timezone"):
        read(rain.tz_convert("UTC"), flow.tz_localize(None))
    assert_rain(read(rain.tz_convert("UTC"), flow.tz_localize(None), timezone="Europe/Paris"), rain)
    wall = read(rain.tz_localize(None), flow.tz_localize(None))
    assert wall["rain"].sum() == pytest.approx(rain["rain"].sum(), abs=0.2)


@pytest.mark.parametrize("size", [1, 1000])
def test_a_flow_within_round_off_of_zero_is_zero_in_any_unit(size):
    meter = flows(times := clock("1h"))
    meter.iloc[[5, 9], 0] = -3e-7, -0.1
    found = read(size * meter, showers(times))["flow"]
    assert found.iloc[5] == 0
    assert np.isnan(found.iloc[9])
