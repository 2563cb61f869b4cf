"""What every registered model obeys."""

from importlib import import_module

import numpy as np
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st

from thalweg.core.errors import InputError
from thalweg.core.registry import MODELS
from thalweg.uq.prediction import predict

CASES = [(entry.study, entry.name) for entry in MODELS] + [("runoff", "sewer")]
STEPS = 120
FEW = settings(max_examples=4)


@pytest.fixture(scope="module", params=CASES, ids="-".join)
def case(request):
    """A model, and weather for it."""
    study, name = request.param
    return import_module(f"{study}.small").small_model(name)


def stretch(weather, first):
    return weather.isel(time=slice(first, first + STEPS))


def assert_close(a, b):
    xr.testing.assert_allclose(a, b, rtol=1e-4, atol=1e-4)


@FEW
@given(first=st.integers(0, 200), cuts=st.sets(st.integers(1, STEPS - 1), min_size=1, max_size=3))
def test_advancing_in_pieces_equals_advancing_once(case, first, cuts):
    model, weather = case[0], stretch(case[1], first)
    state = start = model.start(weather.indexes["time"][0], 3)
    pieces = []
    for rows in np.split(np.arange(STEPS), sorted(cuts)):
        state, piece = model.advance(state, weather.isel(time=rows))
        pieces.append(piece)
    end, whole = model.advance(start, weather)
    assert_close(xr.concat(pieces, "time", data_vars="minimal"), whole)
    assert_close(state, end)


@FEW
@given(cut=st.integers(2, STEPS - 1))
def test_nothing_depends_on_what_comes_after_it(case, cut):
    model, weather = case[0], stretch(case[1], 0)
    is_earlier = weather["time"] < weather["time"][cut]
    changed = weather.map(lambda v: v.where(is_earlier, 1.3 * v) if "time" in v.dims else v)
    runs = [model.advance(model.start(w.indexes["time"][0], 3), w)[1] for w in (weather, changed)]
    assert_close(*(run.isel(time=slice(cut)) for run in runs))
    ignores_the_weather = getattr(model, "method", type(model).__name__) in ("pattern", "Normals")
    assert runs[0].equals(runs[1]) == ignores_the_weather


def test_a_state_is_all_that_a_model_remembers(case, tmp_path):
    model, weather = case[0], stretch(case[1], 0)
    before, after = weather.isel(time=slice(50)), weather.isel(time=slice(50, None))
    state, _ = model.advance(model.start(weather.indexes["time"][0], 2), before)
    state.to_netcdf(tmp_path / "state.nc")
    _, first = model.advance(state, after)
    xr.testing.assert_equal(state, kept := xr.load_dataset(tmp_path / "state.nc"))
    xr.testing.assert_identical(model.advance(kept, after)[1], first)
    with pytest.raises(InputError, match="goes on at"):
        model.advance(state, before)


def test_inputs_are_found_by_name(case):
    model, weather = case[0], stretch(case[1], 0)
    assert_close(predict(model, weather[list(weather)[::-1]], 5), predict(model, weather, 5))
