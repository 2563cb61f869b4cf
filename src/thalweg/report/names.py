"""What models and data sets are called in tables and figures."""

from thalweg.core.registry import MODELS

PAST_YEARS = "_past_years"  # ends the name of a hindcast without any weather forecast
LABELS = {
    **{model.name: model.label for model in MODELS},
    "glm": "GLM",
    "climatology": "Climatology",
    "persistence": "Persistence",
    "no_updating": "No updating",
    "flow": "All basins",
    "equation": "Its own equation",
    "linear": "Linear interpolation",
    "mendota": "Lake Mendota",
    "fcr": "Falling Creek Reservoir",
    "langtjern": "Langtjern",
    "sparkling": "Sparkling Lake",
    "sunapee": "Lake Sunapee",
    "wainamu": "Lake Wainamu",
    "camels": "CAMELS-US",
    "hupsel": "Hupsel Brook",
    "two_kernels": "Two kernels",
    "two_kernels_noisy": "Two kernels, noisy",
    "two_kernels_varied": "Two kernels, varied",
    "sewer": "Sewer, synthetic",
    "sewers": "Nine real sewers",
    "meter_2011": "Sewer meter of 2011",
    "france": "France",
    "australia": "Australia",
    "wye": "Wye",
    "spread_inside": "inside",
    "spread_outside": "outside",
}


def label(name: str) -> str:
    return LABELS.get(str(name), str(name))


def as_text(name: str) -> str:
    """A spreadsheet would take a name that starts like a formula for one."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@")) else name
