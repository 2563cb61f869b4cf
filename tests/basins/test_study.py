"""The study's steps: what they fit, and what they must not see."""

from datetime import date

import numpy as np
import pytest
import xarray as xr
from basins.small import BRIEF, small_basins, small_fit, table_of

from thalweg import basins
from thalweg.basins.default import flow
from thalweg.basins.default import model as default
from thalweg.basins.default.embedding import embed, of_all, with_ungauged
from thalweg.basins.paper import attributes, training, ubl
from thalweg.basins.study import default_steps, ensembles, flows, paper_steps, reference_steps
from thalweg.basins.study.splits import held_out, known, prepare

PERIODS = (date(2000, 10, 1), date(2003, 9, 30)), (date(2003, 10, 1), date(2004, 9, 29))


def export_default(data, out):
    embedded = of_all([ensembles.embed_part(data, part, 2) for part in range(2)])
    embedded = ensembles.regionalise(data, embedded, "all")
    given, runs = (data, embedded, "all"), range(BRIEF.members)
    members = [ensembles.train(*given, run, BRIEF.default) for run in runs]
    inverse = default_steps.train_inverse(data, "all")
    ensembles.export(*given, inverse, members, BRIEF.default).save(out)


def export_bim_ubl(data, out):
    def tune(model, searches):
        return paper_steps.tune(data, model, searches, "unseen", BRIEF.tuning, BRIEF.inverse)

    first = [tune("kgssl", []), tune("bim", [])]
    searches = [*first, tune("bim_ubl", first)]
    inverses, members = [], []
    for run in range(BRIEF.runs):
        given = "unseen", run, BRIEF.inverse
        earlier = paper_steps.train_inverse(data, "bim", first, *given)
        inverses.append(paper_steps.train_inverse(data, "bim_ubl", searches, *given, earlier))
        members.append(
            paper_steps.train_small(data, "bim_ubl", inverses[-1], run, BRIEF.inverse, BRIEF.small)
        )
    paper_steps.export(data, "bim_ubl", inverses, members, BRIEF.inverse, BRIEF.draws, out)


def assert_same(file, model):
    np.testing.assert_equal(vars(basins.load(file).fitted), vars(model.fitted))


def test_the_splits_are_those_of_the_protocol(many):
    data = many.isel(basin=[0] * 531).assign_coords(basin=[f"{i:03}" for i in range(531)])
    camels = prepare(data, *PERIODS, is_camels=True)["training"]
    assert np.flatnonzero(held_out(camels, "unseen")).tolist() == list(range(3, 531, 4))
    assert np.flatnonzero(held_out(camels, "west")).tolist() == list(range(400, 531))


def test_other_basins_hold_out_a_named_region_or_else_their_driest_quarter(many):
    regions = np.array(["Alps", "coast", "coast", "plain", "plain", "plain", "plain", "plain"] * 5)
    named = prepare(many.assign_coords(region=("basin", regions)), *PERIODS)["training"]
    assert held_out(named, "west").tolist() == (regions == "coast").tolist()
    is_dry = xr.DataArray(np.arange(40) % 4 == 1, dims="basin")
    dried = many.assign(rain=many["rain"].where(~is_dry, many["rain"] / 30))
    assert held_out(prepare(dried, *PERIODS)["training"], "west").tolist() == list(is_dry.values)


def test_the_exported_default_is_the_one_that_python_fits(tmp_path):
    export_default(small_basins(), tmp_path / "model")
    assert_same(tmp_path / "model", small_fit("thalweg"))


def test_a_papers_model_and_its_flows_are_those_that_python_gives(many, tmp_path):
    data = many.isel(basin=slice(8))
    first = prepare(data, *PERIODS)["training"]
    export_bim_ubl(first, tmp_path / "model")
    model = basins.fit(known(first, "unseen"), model="bim_ubl", settings=BRIEF)
    assert_same(tmp_path / "model", model)

    scored = paper_steps.simulate(first, data, tmp_path / "model", 2).isel(basin=0)
    predicted = model.predict(table_of(data, 3), until=PERIODS[0][1])
    for name, values in predicted.items():
        assert scored[name].values == pytest.approx(values.to_numpy(), rel=1e-4)


def test_the_test_years_flow_reaches_neither_a_fit_nor_a_simulation(many):
    data = many.isel(basin=slice(6))
    changed = data.assign(flow=data["flow"].where(data["time"] < np.datetime64("2003-10-01"), 9))
    changed["flow"][:, -30:] = 0
    found = []
    for periods in (prepare(data, *PERIODS), prepare(changed, *PERIODS)):
        first, test = periods["training"], periods["test"]
        embedded = with_ungauged(first, embed(first))
        members = [flow.fit(first, embedded, 0, BRIEF.default)]
        fitted = default.assemble(first, "thalweg", embedded, {}, members, BRIEF.default)
        run = flows.simulate(default.bind_known(fitted, first, embedded.sel(view="first")), test, 2)
        found.append((vars(fitted), run))
    (model, run), (other_model, other) = found
    np.testing.assert_equal(model, other_model)
    xr.testing.assert_equal(run[["flow", "lower", "upper"]], other[["flow", "lower", "upper"]])
    assert not run["crps"].equals(other["crps"])


@pytest.mark.parametrize(("split", "model"), [("unseen", "bim_ubl"), ("west", "kgssl")])
def test_tuning_validates_on_training_basins_that_its_trials_did_not_fit(
    many, split, model, monkeypatch
):
    many, seen = prepare(many, *PERIODS)["training"], {"fit": set(), "sample": set()}

    def watch(module, name):
        function = getattr(module, name)

        def watched(given, *rest):
            seen[name] |= set(given["basin"].values)
            return function(given, *rest)

        monkeypatch.setattr(module, name, watched)

    watch(training, "fit")
    watch(ubl, "fit")
    watch(attributes, "sample")
    paper_steps.tune(many, model, [], split, BRIEF.tuning, BRIEF.inverse)
    assert seen["fit"] | seen["sample"] == set(many["basin"].values[~held_out(many, split)])
    assert seen["sample"] and not seen["fit"] & seen["sample"]


def test_unseen_basins_change_no_network(many):
    data = many.isel(basin=slice(4))
    changed = data.copy(deep=True)
    for name in ("attributes", "flow", "tmax"):
        changed[name][3] *= 2

    def networks(given):
        inverse = paper_steps.train_inverse(given, "bim", [], "unseen", 0, BRIEF.inverse)
        small = paper_steps.train_small(given, "bim", inverse, 0, BRIEF.inverse, BRIEF.small)
        return inverse, small, reference_steps.train_small(given, "observed", 0, BRIEF.small)

    np.testing.assert_equal(networks(data), networks(changed))
