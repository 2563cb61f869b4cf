"""What models and data sets are called in tables and figures."""

LABELS = {
    "glm": "GLM",
    "lstm": "LSTM",
    "pgl": "PGL-LSTM",
    "pga": "PGA-LSTM",
    "mendota": "Lake Mendota",
    "fcr": "Falling Creek Reservoir",
}


def label(name: str) -> str:
    return LABELS.get(str(name), str(name))
