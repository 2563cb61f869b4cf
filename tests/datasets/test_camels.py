import hashlib
import tarfile

import numpy as np
import pytest

from thalweg.core.errors import InputError
from thalweg.datasets.camels import read_camels
from thalweg.datasets.camels_download import benchmark_basins, download_camels, parts

HEADERS = [
    "Year Mnth Day Hr dayl(s) prcp(mm/day) srad(W/m2) swe(mm) tmax(C) tmin(C) vp(Pa)",
    "Year Mnth Day Hr\tDayl(s)\tPRCP(mm/day)\tSRAD(W/m2)\tSWE(mm)\tTmax(C)\tTmin(C)\tVp(Pa)",
    "Dayl(s)\tPRCP(mm/day)\tSRAD(W/m2)\tSWE(mm)\tTmax(C)\tTmin(C)\tVp(Pa)",
]


def tree(header=HEADERS[0]):
    return {
        "basin_mean_forcing/maurer_extended/01/01000001_lump_forcing.txt": (
            f" 44.8\n 133\n 86400000\n{header}\n"
            "2000 02 28 12\t31185\t1.5\t189\t0\t-2\t-14\t202\n"
            "2000 02 29 12\t31302\t0.0\t200\t0\t4\t-8\t319\n"
        ),
        "usgs_streamflow/01/01000001_streamflow_qc.txt": (
            "01000001 2000 02 27   5.00 A\n01000001 2000 02 28   100.00 A:e\n"
            "01000001 2000 02 29  -999.00 M\n"
        ),
        "camels_attributes_v2.0/camels_topo.txt": "gauge_id;elev_mean;name\n01000001;92.7;Brook\n",
    }


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return parts(root)


@pytest.mark.parametrize("header", HEADERS)
def test_any_header_gives_the_same_basin_with_flow_in_mm(tmp_path, header):
    basin = read_camels(**write(tmp_path, tree(header)), basins=["01000001"]).sel(basin="01000001")
    assert basin["flow"].values == pytest.approx([2.83168, np.nan], nan_ok=True, abs=1e-5)
    assert basin["rain"].values.tolist() == [1.5, 0]
    assert basin["tmin"].sel(time="2000-02-29") == -8
    assert basin["attributes"].to_series().to_dict() == {"elev_mean": 92.7}


def test_a_missing_basin_is_named(tmp_path):
    with pytest.raises(InputError, match="02000002"):
        read_camels(**write(tmp_path, tree()), basins=["01000001", "02000002"])


@pytest.mark.parametrize("packed", [False, True])
def test_a_mirror_may_hold_the_files_or_their_archive_and_is_checked(tmp_path, monkeypatch, packed):
    write(tmp_path / ("source" if packed else "camels_us"), tree())
    if packed:
        with tarfile.open(tmp_path / "camels_us_531.tar.xz", "w:xz") as archive:
            archive.add(tmp_path / "source", "camels_us")
    monkeypatch.setenv("THALWEG_MIRROR", str(tmp_path))
    checksums = {name: hashlib.sha256(text.encode()).hexdigest() for name, text in tree().items()}

    download_camels("http://127.0.0.1", checksums, **parts(tmp_path / "raw"))
    assert {name: (tmp_path / "raw" / name).read_text() for name in tree()} == tree()
    with pytest.raises(InputError, match="published"):
        wrong = dict.fromkeys(checksums, "0" * 64)
        download_camels("http://127.0.0.1", wrong, **parts(tmp_path / "other"))


def test_the_benchmark_has_531_basins():
    assert len(set(benchmark_basins())) == 531
