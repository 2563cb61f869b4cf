"""What models and data sets are called in tables and figures."""

LABELS = {
    "glm": "GLM",
    "lstm": "LSTM",
    "pgl": "PGL-LSTM",
    "pga": "PGA-LSTM",
    "mendota": "Lake Mendota",
    "camels": "CAMELS-US",
    "hupsel": "Hupsel Brook",
    "two_kernels": "Two kernels",
    "two_kernels_noisy": "Two kernels, noisy",
    "two_kernels_varied": "Two kernels, varied",
    "sewer": "Sewer",
    "modpods_tpe": "modpods (TPE)",
    "kgssl": "KGSSL",
    "bim": "BIM",
    "vae": "VAE",
    "concrete_dropout": "Concrete dropout",
    "kgssl_ubl": "KGSSL + UBL",
    "bim_ubl": "BIM + UBL",
    "spread_inside": "inside",
    "spread_outside": "outside",
    "thalweg_no_glm": "thalweg without GLM",
    "fcr": "Falling Creek Reservoir",
}


def label(name: str) -> str:
    return LABELS.get(str(name), str(name))


def as_text(name: str) -> str:
    """A spreadsheet would take a name that starts like a formula for one."""
    return f"'{name}" if name.startswith(("=", "+", "-", "@")) else name
