"""What is known of each variable that thalweg reads: its names, unit, range and gap codes."""

import math
from typing import Literal, NamedTuple

Forcing = Literal["maurer_extended", "maurer", "daymet", "nldas"]  # of CAMELS-US
SECOND_PRODUCT = {"rain_2": "rain", "temperature_2": "temperature"}  # of a basin's weather
MAX_BASINS = 20_000


class Variable(NamedTuple):
    """`names` is a pattern for a column's name in lower case, with spaces for underscores and
    without its unit. Readings are converted to `unit`, or kept as they are if that is empty.

    A reading within `round_off` of the range is moved into it. A total is a depth per step, and
    its `high` grows with the root of the step in hours. A record of `least_days` whose peak lies
    below `least_peak` is in another unit. So is weather whose mean differs from the fitted one
    by the factor `unlike`, or for a temperature by that many degrees.
    """

    title: str
    unit: str
    names: str
    low: float = 0
    high: float = math.inf
    round_off: float = 0
    is_total: bool = False
    zero_words: str = ""
    least_peak: float = -math.inf
    least_days: float = 0
    unlike: float = 3
    other_units: tuple[str, ...] = ()  # for advice
    unit_as: str = ""  # the variable whose given unit it shares
    is_seasonal: bool = True

    def advice(self, name: str) -> str:
        example = f", such as {' or '.join(map(repr, self.other_units))}" * bool(self.other_units)
        return f"check the column, or give its unit with --unit.{name}{example}"


def _temperature(title: str, names: str, low: float = -70, high: float = 57) -> Variable:
    return Variable(title, "°C", names, low, high, unlike=12, other_units=("K", "F"))


def _of_air(title: str, names: str, low: float = -70, high: float = 57) -> Variable:
    return _temperature(title, names, low, high)._replace(unit_as="air_temperature")


def _component(title: str, letter: str, direction: str) -> Variable:
    names = (
        f"{direction} wind|wind {letter}|{letter} ?wind|{letter}10|met wnduv{letter}"
        f"|ten meter {letter}wind vector|{letter} component of wind 10m( mean)?"
    )
    return Variable(title, "m/s", names, -60, 60, other_units=("km/h", "knots"), unit_as="wind")


# Ours come first, then those of GLM, LakeEnsemblR, AEME, FLARE (the CF names) and Caravan.
VARIABLES = {
    "rain": Variable(
        "rain",
        "mm",
        "rain(fall)?|precip|prcp|p|met pprain|precipitation flux|(total )?precipitation( sum)?",
        high=500,  # above the world's records for any duration
        round_off=0.1,  # KNMI writes a trace as −0.1 mm
        is_total=True,
        zero_words=r"t|tr|trace|< ?0[.,]\d+",
        unlike=5,
        is_seasonal=False,
        other_units=("in", "mm/h", "0.1 mm"),
    ),
    "pet": Variable(
        "evaporation",
        "mm",
        "pet|et ?pot|et[0o]|evap(oration)?|potential evaporation( sum)?",
        high=6,
        round_off=5,  # dew
        is_total=True,
        unlike=5,
        other_units=("in", "mm/day", "0.1 mm"),
    ),
    "flow": Variable(
        "flow",
        "",
        r"flow|q|discharge|stream ?flow|\d+ 00060( \d+)?",
        round_off=1e-9,
        zero_words="dry|zfl",
    ),
    "upstream": Variable(
        "upstream flow",
        "",
        "upstream",
        round_off=1e-9,
        zero_words="dry|zfl",
        unlike=20,
    ),
    "air_temperature": _temperature(
        "air temperature",
        "(air ?)?temp(erature)?|t ?air|t ?mean|t2m|met tmpair|temperature 2m( mean)?",
    ),
    "tmax": _of_air("highest temperature", "t ?max|temperature 2m max"),
    "tmin": _of_air("lowest temperature", "t ?min|temperature 2m min", high=45),
    "dew_point": _of_air(
        "dew point",
        "dew ?point( temperature)?( 2m mean)?|t ?dew|d2m|met tmpdew",
        low=-80,
        high=40,
    ),
    "shortwave": Variable(
        "shortwave radiation",
        "W/m²",
        "short ?wave( radiation( downwelling)?)?|met radswd"
        "|surface downwelling shortwave flux in air",
        high=1400,
        round_off=20,
        least_peak=45,
        least_days=200,
        other_units=("MJ/m2", "J/cm2"),
    ),
    "radiation": Variable(
        "radiation over daylight", "W/m²", "radiation|srad", high=1100, least_peak=60
    ),
    "longwave": Variable(
        "longwave radiation",
        "W/m²",
        "long ?wave( radiation( downwelling)?)?|met radlwd"
        "|surface downwelling longwave flux in air",
        low=50,
        high=700,
        other_units=("MJ/m2",),
    ),
    "cloud": Variable(
        "cloud cover", "fraction", "clouds?( ?cover| area fraction)?|met cldcvr", high=1
    ),
    "humidity": Variable(
        "relative humidity",
        "%",
        "(relative )?humidity|rel ?hum|rh|met humrel",
        high=110,
        least_peak=1.5,
        other_units=("fraction",),
    ),
    "vapor_pressure": Variable(
        "vapour pressure",
        "Pa",
        "vapou?r pressure|vp",
        high=7000,
        least_peak=80,
        other_units=("hPa", "kPa"),
    ),
    "wind": Variable(
        "wind speed",
        "m/s",
        "wind( ?speed)?|ten meter elevation wind speed|met wndspd",
        high=60,
        unlike=2.5,
        is_seasonal=False,
        other_units=("km/h", "knots"),
    ),
    "wind_u": _component("eastward wind", "u", "eastward"),
    "wind_v": _component("northward wind", "v", "northward"),
    "inflow": Variable("inflow", "m³/s", "in ?flow( ?rate)?|flow", unlike=20, other_units=("L/s",)),
    "inflow_temperature": _temperature("inflow temperature", "in ?flow ?temp(erature)?"),
    "oxygenation_flow": Variable(
        "oxygenation flow", "m³/s", "oxygenation flow|sss ?flow ?rate", unlike=math.inf
    ),
    "water_temperature": _temperature(
        "water temperature", "(water ?|w)?temp(erature)?|wtr|hyd temp", low=-1, high=45
    ),
    "snow": Variable("snowfall", "", "snow", unlike=math.inf),  # for the paper's lakes alone
    "ice": Variable("ice cover", "", "ice", unlike=math.inf),
    "depth": Variable("depth", "m", "depth( mid)?", -1700, 1700, other_units=("ft", "cm")),
}

# Units that a family of files uses without stating them, by a name that marks the family. Each
# holds only where the readings are possible in it.
CONVENTIONS = {
    "relhum": {"rain": ["m/day"]},  # GLM
    "precipitation flux|surface downwelling .*": {  # CF
        "rain": ["kg/m2/s"],
        "air_temperature": ["K"],
        "humidity": ["fraction"],
    },
    ".*": {"cloud": ["fraction", "okta", "%"]},
}

# A number is a code for a gap if it is one of these and lies far from the column's others.
NINES = [float(f"{'9' * whole}.{'9' * decimals}") for whole in range(2, 9) for decimals in range(5)]
GAP_CODES = [sign * code for sign in (1, -1) for code in (*NINES, 6999, 7999, 8888, 32767, 32768)]
FILL_ABOVE = 1e19  # NetCDF's fill value is 9.97e36, and climate models' 1e20
BAD_FLAG = -9.99e-29  # Sea-Bird's

# Columns of long tables.
VARIABLE_COLUMNS = r"variable( name)?|var( \w+)?|parameter( name)?|characteristic ?name|element"
VALUE_COLUMNS = "value|observation|prediction|result( ?measure ?value)?"
UNIT_COLUMNS = "units?"
SITE_COLUMNS = (
    "(site|station|lake|reservoir|location|gauge|basin)( ?(id|no|name|code|number))?|stn|member"
)
