"""Where the public files come from, and their checksums. docs/data.md gives the credits."""

from pathlib import Path

from thalweg.datasets.download import Source
from thalweg.datasets.github import RAW as _GITHUB

_PGA_LSTM = f"{_GITHUB}/arkadaw9/PGA_LSTM/d1229aef09747dbc724c5786bffea90bc16df223/Datasets"
_WALRUS = f"{_GITHUB}/ClaudiaBrauer/WALRUS/5056f0d77be0ae243e14b367e1ed2e458267b505"

HUPSEL = "hourly/PEQ_Hupsel.dat"

_LAKE_CHECKSUMS = {
    "FCR_2013_2018_Drivers.csv": (
        "113d54effd8bea7d7a93411446ef3fbe84be8ecb42a493c0062f918ba2a1f069"
    ),
    "FCR_2013_2018_GLM_output.csv": (
        "1060a25145fd8798bde707ae194fb46bde710b2bd20370340b1cd30bceb99fdd"
    ),
    "FCR_2013_2018_Observed_with_GLM_output.csv": (
        "fd772b252ceef937ef56710810461baa0e2d3a628c14c9d61e68293f55b7652e"
    ),
    "Mendota_buoy_data_anuj.feather": (
        "72ea38f77bfa348a137f064669cfced8802693094673127e1de279207afc26e7"
    ),
    "mendota_GLM_uncal_temperatures_anuj.feather": (
        "98c5dc284731bcad7b77077dd7932f422ff32ed8db1c73188c392c8bf270405f"
    ),
    "mendota_meteo.feather": ("32941467b83ba8905780708603b80378be394f8f7a1866b42289dd37a809944b"),
}

# By their path below data/raw, which is also their path in a mirror.
FILES = {
    f"lakes/{name}": Source(path=f"lakes/{name}", url=f"{_PGA_LSTM}/{name}", sha256=sha256)
    for name, sha256 in _LAKE_CHECKSUMS.items()
}
FILES[HUPSEL] = Source(
    path=HUPSEL,
    url=f"{_WALRUS}/demo/data/PEQ_Hupsel.dat",
    sha256="bdc35a31f608a24c6482f24167a4821daf21cc6194173e6b9c4d4fe72bd49869",
)

# Where the files of each folder in files.sha256 lie on GitHub, and one that lies apart.
_SEWER_ANALYSIS = "mel-meng/SewerAnalysis/029f54e75d7735c99d709c37cb2946d91ad76394"
_FOLDERS = {
    "lakes/langtjern": "aemon-j/LER_examples/61eadc586352783d6d8408aa4b6a8cfdb8130be8/Langtjern",
    "lakes/sparkling": (
        "AquaticEcoDynamics/glm-aed/e63adc49736aa671f60746f1d1e34a55d8423440"
        "/glm-examples/Sparkling/bcs"
    ),
    "lakes/sparkling/Sparkling.bth": (
        "GLEON/rLakeAnalyzer/e74974f74082111065bd9cd759527f16608b3c82/inst/extdata"
    ),
    "lakes/sunapee": (
        "jacob8776/sunapee_LER_projections/dcd3a757487cbb773c93f134bedc9881d3ba185d"
        "/LER_calibration/Data"
    ),
    "lakes/wainamu": (
        "limnotrack/AEME-GLEON-Workshop-2025/dd653edc4bc652f488ebad2284b3df71930093a0"
        "/data/LID45819_wainamu"
    ),
    "rivers/france": "cran/airGRdatasets/ca3ea35172e3f3c080163e110a12103e04cde3cb/data",
    "rivers/hydromad": "hydromad/hydromad/759b8a7ec6cd656598cdf0958352617c28c29bd2/data",
    "sewers/cub_run": (
        "gomezvelezlab/SanitarySewer-WFIUH/87690da71eec968d769e2b0f70417ef8de528488"
        "/Input_data/Observations"
    ),
    "sewers/jacksonville": "dCraigJones/rSSOAP/3ec76e461248e86f1f6b5ea98afeebfd0646f942/data",
    "sewers/meter_2008": f"{_SEWER_ANALYSIS}/examples/dwf/data",
    "sewers/meter_2011": f"{_SEWER_ANALYSIS}/source/test/flow",
}
for _line in Path(__file__).with_name("files.sha256").read_text().splitlines():
    _sha256, _path = _line.split()
    _folder, _, _name = _path.rpartition("/")
    _url = f"{_GITHUB}/{_FOLDERS.get(_path, _FOLDERS[_folder])}/{_name}"
    FILES[_path] = Source(path=_path, url=_url, sha256=_sha256)

_WYE = "rivers/hydromad/Wye.rda"
# For each public set of gauges, its reader's module and the files that this takes.
GAUGE_FILES: dict[str, tuple[str, dict[str, str | list[str]]]] = {
    "hupsel": ("hupsel", {"file": HUPSEL}),
    "france": ("rivers", {"files": [f for f in FILES if f.startswith("rivers/france/")]}),
    "australia": ("rivers", {"files": [f for f in FILES if "/hydromad/" in f and f != _WYE]}),
    "wye": ("rivers", {"file": _WYE}),
    "sewers": (
        "sewers",
        {
            "cub_run": "sewers/cub_run/Data_P_Q.mat",
            "flow_2008": "sewers/meter_2008/Flow_Monitor.csv",
            "rain_2008": "sewers/meter_2008/Rain_Gauge.csv",
            "station_flows": "sewers/jacksonville/hourly_flow.RData",
            "station_rain": "sewers/jacksonville/hourly_rain.RData",
        },
    ),
    "meter_2011": (
        "sewers",
        {
            "flow": "sewers/meter_2011/control_subsewershed_post.csv",
            "rain": "sewers/meter_2011/Post_Rehab_Rainfall_Data.csv",
        },
    ),
}

LAKE_FILES = {
    "mendota": {
        "weather": "lakes/mendota_meteo.feather",
        "glm": "lakes/mendota_GLM_uncal_temperatures_anuj.feather",
        "profiles": "lakes/Mendota_buoy_data_anuj.feather",
    },
    "fcr": {
        "weather": "lakes/FCR_2013_2018_Drivers.csv",
        "glm": "lakes/FCR_2013_2018_GLM_output.csv",
        "profiles": "lakes/FCR_2013_2018_Observed_with_GLM_output.csv",
    },
}

# For each lake that is read as a user's is, its files, and the options that they need.
FIELD_LAKES = {
    "langtjern": {
        "profiles": "LER_langtjern_wtemp_profile_1day_mean_2010-2018.csv",
        "weather": "LER_langtjern_met_local_1hr_2013-2018.csv",
        "bathymetry": "LER_langtjern_bathymetry.csv",
    },
    "sparkling": {
        "profiles": "sparkling_lter_temp.csv",
        "weather": "nldas_driver.csv",
        "bathymetry": "Sparkling.bth",
    },
    "sunapee": {
        "profiles": "manual_buoy_temp.csv",
        "weather": "met_d.csv",
        "bathymetry": "sunapee_hypso.csv",
    },
    "wainamu": {
        "profiles": "observations_lake.csv",
        "weather": "input_meteo.csv",
        "bathymetry": "input_hypsograph.csv",
    },
}
LAKE_OPTIONS = {
    "wainamu": {"where": "var_aeme=HYD_temp", "temperature": "value", "depth": "depth_mid"}
}
ICE_DATES = {
    "sparkling": "lakes/sparkling/north_temperate_lakes_lter__ice_duration_-_trout_lake_area.csv"
}
