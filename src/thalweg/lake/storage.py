"""What a whole lake stores, per m² of its surface. Profiles are (..., depth), straight between
their depths and constant beyond them."""

from typing import NamedTuple, Self

import numpy as np

from thalweg.lake.casts import regrid
from thalweg.physics.density import density_anomaly

GRAVITY = 9.81  # m/s²
HEAT_CAPACITY = 4.186  # MJ/m³/°C
SLICES = 2000


class Storage(NamedTuple):
    """Each of a profile's depths stands for a `volume` of water (m³/m²), which has a `moment`
    about the lake's centre of volume (m⁴/m²)."""

    volume: np.ndarray
    moment: np.ndarray

    @classmethod
    def of(cls, depths: np.ndarray, levels: np.ndarray, area: np.ndarray) -> Self:
        """For profiles at `depths`, in a lake with this `area` at `levels` from surface to bed."""
        thickness = levels[-1] / SLICES
        z = (np.arange(SLICES) + 0.5) * thickness
        volume = np.interp(z, levels, area) / area[0] * thickness
        shares = regrid(np.eye(len(depths)), depths, z)
        return cls(shares @ volume, shares @ (volume * (z - np.average(z, weights=volume))))

    def schmidt_stability(self, temperature: np.ndarray) -> np.ndarray:
        """g/A₀ ∫ (z − z_v) ρ A dz in J/m²: the work that would mix the lake (Idso 1973)."""
        density = density_anomaly(temperature)
        return GRAVITY * (density - density[..., :1]) @ self.moment

    def heat_content(self, temperature: np.ndarray) -> np.ndarray:
        """c/A₀ ∫ T A dz in MJ/m²: of the water, above 0 °C."""
        return HEAT_CAPACITY * temperature @ self.volume
