"""How a user's files are laid out; apart from the readers, so that parameters check quickly."""

from thalweg.core.settings import Settings
from thalweg.files.choices import Decimal, DepthUnit, TemperatureUnit


class Spelling(Settings):
    """How one file writes dates and numbers; needed only where it leaves room for doubt."""

    time_format: str | None = None
    decimal: Decimal | None = None


class GaugeLayout(Settings):
    """The names and units of a gauge's columns. `datum` is the flow or stage of a dry channel."""

    flow: str
    rain: str
    time: str | None = None
    pet: str | None = None
    temperature: str | None = None
    rain_unit: DepthUnit = "mm"
    pet_unit: DepthUnit = "mm"
    temperature_unit: TemperatureUnit = "C"
    datum: float = 0
    timezone: str | None = None


class LakeLayout(Settings):
    """`names` gives the column of any variable, or of `time`, that is not named as usual."""

    names: dict[str, str] = {}
    temperature_unit: TemperatureUnit = "C"
    timezone: str | None = None
