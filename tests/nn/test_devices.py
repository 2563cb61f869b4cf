"""Every network trains and samples on a GPU. Where there is none, a stand-in checks what it can."""

from functools import partial

import numpy as np
import pytest
import torch
from basins.small import BRIEF
from pretend_gpu import PretendGpu

from thalweg import basins, lake
from thalweg.basins.forward import WEATHER_INPUTS
from thalweg.basins.paper import flow as plain
from thalweg.basins.settings import Forward
from thalweg.cli.main import main
from thalweg.datasets import synthetic_basins, synthetic_lake
from thalweg.lake import api
from thalweg.lake.settings import Embedding, Fit, Training
from thalweg.nn import training
from thalweg.nn.device import on_device

HAS_GPU = torch.cuda.is_available()
needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="there is no GPU")
pytestmark = pytest.mark.filterwarnings("ignore::thalweg.basins.UnusualBasinWarning")


@pytest.fixture(params=["pretend", pytest.param("cuda", marks=needs_gpu)])
def gpu(request):
    return PretendGpu if request.param == "pretend" else lambda: on_device("cuda")


@pytest.fixture(scope="module")
def many():
    return synthetic_basins.generate(basins=12, years=2, seed=0)


def test_the_stand_in_refuses_what_a_gpu_would():
    on_host = torch.ones(2)
    with PretendGpu():
        with pytest.raises(RuntimeError, match="two devices"):
            torch.ones(2).add(on_host)
        with pytest.raises(TypeError, match="NumPy"):
            np.asarray(torch.ones(2))


@pytest.mark.parametrize("kind", ["thalweg", "kgssl_ubl", "bim_ubl", "vae", "concrete_dropout"])
def test_basins_trained_on_a_gpu_give_the_same_flow_on_the_cpu(gpu, many, kind, tmp_path):
    gauge = many.drop_dims("attribute").isel(basin=0, drop=True).to_dataframe()
    with gpu():
        model = basins.fit(many, model=kind, settings=BRIEF)
        there = model.predict(gauge)["flow"]
    model.save(tmp_path / "model")
    here = basins.load(tmp_path / "model").predict(gauge)["flow"]
    assert here.to_numpy() == pytest.approx(there.to_numpy(), abs=0.1)


@pytest.mark.parametrize("kind", ["pgl", "pga"])
def test_a_lake_trained_on_a_gpu_gives_the_same_profiles_on_the_cpu(gpu, kind, monkeypatch):
    brief = partial(Fit, training=Training(runs=1, steps=3), embedding=Embedding(steps=3))
    monkeypatch.setattr(api, "Fit", brief)
    tables = synthetic_lake.generate(2, 0)
    with gpu():
        model = lake.fit(tables["profiles"], tables["weather"], model=kind)
        there = model.predict(tables["weather"][:20])
    assert model.predict(tables["weather"][:20]).to_numpy() == pytest.approx(
        there.to_numpy(), abs=0.05
    )


def test_a_training_on_a_gpu_resumes_to_the_same_bytes(gpu, many, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "STEPS_BETWEEN_CHECKS", 2)
    settings, checkpoint = Forward(units=8, steps=5, batch=4), tmp_path / "state"

    def fit(checkpoint=None):
        with gpu():
            return plain.fit(many, many["attributes"].values, 0, settings, checkpoint)

    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        schedule = training._one_cycle
        patch.setattr(training, "_one_cycle", lambda done: schedule(done) if done < 0.5 else 1 / 0)
        fit(checkpoint)
    assert checkpoint.exists()
    np.testing.assert_equal(fit(checkpoint), fit())


@needs_gpu
def test_half_precision_learns_as_well_as_single(many):
    def error():
        static = many["attributes"].values
        weights = plain.fit(many, static, 0, Forward(units=16, steps=200))
        gauges = plain.bind(many, [weights], [static[:, None]], WEATHER_INPUTS)
        return np.square([gauge.simulated() for gauge in gauges] - many["flow"].values).mean()

    with on_device("cuda"):
        in_half = error()
    assert in_half < 1.3 * error()


@pytest.mark.skipif(HAS_GPU, reason="there is a GPU")
def test_asking_for_a_gpu_where_there_is_none_is_an_error(tmp_path):
    with pytest.raises(SystemExit, match="cuda was asked for, but"):
        main(f"basins fit {tmp_path} -o {tmp_path}/model --device cuda")
