"""Scores, claims and tables, on numbers whose results are known."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from thalweg.basins.study import claims, paper_tables
from thalweg.basins.study.scores import score_attributes, score_flows
from thalweg.basins.study.tables import tables
from thalweg.basins.variables import ATTRIBUTES
from thalweg.uq.intervals import LEVELS

ATTRIBUTE_SCORES = pd.DataFrame(
    {
        "kgssl": [0.50, 0.1, 0.20, 0.30, 0.00, 0.1],
        "bim": [0.55, 0.6, 0.60, 0.40, 0.20, 0.3],
        "vae": [0.40, 0.4, 0.90, 0.30, 0.50, 0.6],
        "concrete_dropout": [0.60, 0.6, 0.70, 0.30, 0.10, 0.2],
        "bim_ubl": [0.55, 0.6, 0.70, 0.30, 0.25, 0.3],
        "bim_longer": [0.55, 0.6, 0.65, 0.30, 0.20, 0.3],
    },
    ["nse", "dispersion", "coverage", "temporal", "epistemic", "sharpness"],
).T.assign(reconstruction=0.1, spread_inside=0.4, spread_outside=0.3)
FLOW_SCORES = pd.DataFrame(
    {"nse": {"kgssl": -0.5, "bim": -0.4, "vae": -0.6, "concrete_dropout": -0.7}}
)


def attribute_scores(*offsets):
    """The known basins' standard deviation is 2, and the two unseen basins have 0 and 8."""
    truth = np.array([-2.0, 2, -2, 0, 2, -2, 2, 8])[:, None]
    coordinates = {"basin": list("abcdefgh"), "attribute": ["depth"]}
    basins = xr.Dataset({"attributes": (("basin", "attribute"), truth)}, coordinates)
    runs = []
    for offset in offsets:
        value = basins["attributes"] + offset
        value[:3] = 99  # known basins are not scored
        samples = value + xr.DataArray([-2.0, 2], dims="sample")
        runs.append(xr.Dataset({"value": value, "samples": samples, "temporal": 0 * value + 3}))
    found = score_attributes(basins, [xr.concat(runs, "run")], ["bim"], "unseen")
    return found["score"].sel(model="bim").to_series()


def test_attributes_are_scored_on_unseen_basins_in_the_known_basins_scale():
    expected = {"mse": 0.25, "nse": 15 / 16, "coverage": 1, "crps": 0.5, "sharpness": 1}
    expected |= {"dispersion": 0, "spread_inside": 1, "spread_outside": 1, "temporal": 1.5}
    assert attribute_scores(1)[list(expected)].to_dict() == pytest.approx(expected)


def test_attribute_scores_are_means_over_runs():
    found = attribute_scores(1, 4)[["mse", "coverage", "crps"]]
    assert found.tolist() == pytest.approx([(0.25 + 4) / 2, 0.5, (0.5 + 1.5) / 2])


def test_flow_scores_are_medians_over_basins_on_the_observed_days():
    coordinates = {"basin": list("abc"), "time": pd.date_range("2001", periods=5)}
    observed = xr.DataArray([[np.nan, 1, 3, 1, 3]] * 3, coordinates)
    bias = xr.DataArray([0.0, 0.5, 3], dims="basin")
    flow = observed.fillna(50) + bias
    summary = xr.Dataset(
        {
            "flow": flow,
            "lower": flow.clip(max=2),
            "upper": flow + 1,
            "crps": 0 * flow + bias,
            "member_nse": (("basin", "member"), [[0.9, 0.7], [0.6, 0.2], [-5, -9]]),
            "inside": (("basin", "nominal"), [LEVELS] * 3),
        }
    )
    found = score_flows(observed.to_dataset(name="flow"), [summary], ["thalweg"])
    expected = {"nse_ensemble": 0.75, "kge": 0.75, "coverage": 0.5, "crps": 0.5, "nse": 0.4}
    assert found["score"][0].to_series().to_dict() == pytest.approx(expected)
    assert found["basin"].values.tolist() == ["c", "a"]


def test_sources_with_fewer_runs_are_scored_on_those_they_have():
    coordinates = {"basin": list("ab"), "time": pd.date_range("2001", periods=4)}
    flow = xr.DataArray([[1.0, 3, 1, 3]] * 2, coordinates)

    def summary(*nse):
        return xr.Dataset(
            dict.fromkeys(["flow", "lower", "upper", "crps"], flow)
            | {"member_nse": (("basin", "member"), [nse] * 2)}
            | {"inside": (("basin", "nominal"), [LEVELS] * 2)}
        )

    summaries = [summary(0.2, 0.4), summary(0.5, 0.6, 0.7)]
    found = score_flows(flow.to_dataset(name="flow"), summaries, ["none", "bim"])
    assert found["score"].sel(metric="nse").values == pytest.approx([0.3, 0.6])
    assert found["by_run"].count("run").values.tolist() == [2, 3]


def in_runs(scores, count):
    """Runs differ by far more than models do, which pairing must cancel."""
    luck = xr.DataArray(np.linspace(-0.04, 0.04, count), dims="run")
    return xr.DataArray(scores, dims=["model", "metric"]) + luck


def test_each_claim_gets_its_interval_and_its_verdict():
    attributes, flow = in_runs(ATTRIBUTE_SCORES, 5), in_runs(FLOW_SCORES, 5).sel(metric="nse")
    attributes.loc["bim_ubl", "temporal"] += [0.01, -0.01, 0.01, -0.01, -0.001]
    attributes.loc["bim", "dispersion"] += [0.01, -0.01, 0.01, -0.01, 0]
    attributes.loc["bim", "spread_outside", 0] = np.nan
    found = claims.check(attributes, flow)
    assert found["Measured (95% interval)"][0] == "+10.0% (+10.0% to +10.0%) against KGSSL"
    yes, no, unclear = "holds", "does not hold", "no measurable difference"
    assert found["Verdict"].tolist() == [
        *(yes, yes, unclear, no, no, yes, unclear, no, yes, yes, yes, yes, "too few runs")
    ]


def test_a_posterior_has_converged_only_if_both_starts_end_where_it_did():
    def run(wide):
        return {
            start: {"divergence": 1000, "epistemic": spread}
            for start, spread in {"trained": 0.05, "narrow": 0.049, "wide": wide}.items()
        }

    searches = [dict.fromkeys(ranges, 1) for ranges in paper_tables.RANGES.values()]
    found = paper_tables.tables(searches, [run(0.052), run(0.06)], [{"hidden": 1}], [(10, "bim")])
    assert found["posterior"]["Converged"].tolist() == ["yes", "no"]


@pytest.mark.parametrize("source", ["camels", "folder"])
def test_published_figures_stand_beside_camels_alone_whatever_the_attributes_are_called(source):
    def scored(scores):
        score = xr.DataArray(scores, dims=["model", "metric"])
        each = xr.ones_like(score.isel(metric=0, drop=True))
        by_name, by_level = (
            each.expand_dims(attribute=ATTRIBUTES, axis=1),
            each.expand_dims(nominal=LEVELS),
        )
        return xr.Dataset({"score": score, "nse": by_name, "inside": by_level})

    unseen = scored(ATTRIBUTE_SCORES).assign(by_run=in_runs(ATTRIBUTE_SCORES, 1))
    flow = scored(FLOW_SCORES).assign(by_run=in_runs(FLOW_SCORES, 1).squeeze("metric", drop=True))
    found = tables(unseen, unseen.assign_attrs(region="west"), flow, [flow], ["flow"], source)
    for name in ("flow", "overview"):
        assert ("Kratzert" in found[name].to_csv()) == (source == "camels")
