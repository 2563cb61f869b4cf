import numpy as np
import xarray as xr

from thalweg.core.atomic import staged
from thalweg.pipeline.formats import load, save


def test_texts_stay_whole_when_files_are_joined(tmp_path):
    for i, text in enumerate(["short", "a much longer text"]):
        save(xr.Dataset({"text": ("row", np.array([text], object))}), tmp_path / f"{i}.nc")
    save(xr.concat([load(tmp_path / f"{i}.nc") for i in range(2)], "row"), tmp_path / "both.nc")
    assert load(tmp_path / "both.nc")["text"].values.tolist() == ["short", "a much longer text"]


def test_weights_are_as_readable_as_any_new_file(tmp_path):
    with staged(weights := tmp_path / "a.safetensors") as draft:
        save({"a": np.ones(2)}, draft)
    (plain := tmp_path / "plain").touch()
    assert weights.stat().st_mode == plain.stat().st_mode
