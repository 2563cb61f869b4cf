"""The density of fresh water."""

from typing import Any

DENSEST = 3.9863  # °C


def density_anomaly(temperature: Any) -> Any:
    """Density minus 1000 kg/m³ at a temperature in °C (Martin and McCutcheon 1999).

    Zero at `DENSEST` and negative elsewhere. Without the 1000, single precision still resolves
    the small differences between depths. Takes numbers, arrays and tensors.
    """
    t = temperature
    return -1000 * (t + 288.9414) * (t - DENSEST) ** 2 / (508929.2 * (t + 68.12963))
