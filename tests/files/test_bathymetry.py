import pytest

from thalweg.core.errors import InputError
from thalweg.files.bathymetry import read_bathymetry
from thalweg.files.options import Reading

pytestmark = pytest.mark.filterwarnings("ignore::thalweg.core.errors.ReadingWarning")


@pytest.fixture
def read(tmp_path):
    def read(text, deepest_cast=4):
        (tmp_path / "bed.csv").write_text(text.replace("|", "\n"))
        return read_bathymetry(tmp_path / "bed.csv", deepest_cast, Reading())[0]

    return read


@pytest.mark.parametrize(
    "text",
    [
        "Bathymetry Depths,Bathymetry Areas|0,40000|2,20000|4,0",
        "Depth_meter,Area_meterSquared|2,20000|4,0|0,40000|6,0",
        "elev,area,depth|25,50000,1|24,40000,0|22,20000,-2|20,0,-4",
        "Elevation (m);Area (km²)|320,5;0|322,5;0,02|324,5;0,04",
        "depth_ft,area_acres|0,9.8842|6.56168,4.9421|13.12336,0",
        "depth,area_ha|2,2|4,0",
        "depth,area (sq ft)|-2,645835|2,215278|4,0",
        "depth,area|0,40000|2,20000|3,0",
    ],
)
def test_hypsographs_of_any_kind_give_the_area_from_surface_to_bed(read, text):
    area = read(text)
    assert list(area.index) == pytest.approx([0, 2, 4], abs=1e-4)
    assert list(area) == pytest.approx([40000, 20000, 0], rel=1e-4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("depth,volume|0,9|4,0", "one column for the area"),
        ("depth,area|0,5|2,9|4,0", "row 3: '9' is larger than an area above"),
        ("depth,area|0,9|2,5|2,4|4,0", "row 4: .* two areas"),
        ("depth,area|0,9|2,-5", "row 3: '-5' is no area"),
        ("depth,area|0,9|1.2,0", "ends at 1.2 m, and the profiles at 4 m"),
        ("depth,area|320,9|324,0", "count from the surface"),
        ("depth,area|0,9", "two depths or more"),
        ("depth,area", "two depths or more|no rows"),
    ],
)
def test_a_hypsograph_that_cannot_be_right_is_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)
