"""Settings of the published method, with their defaults."""

from pydantic import Field

from thalweg.core.settings import Settings

MAX_ORDER = 3


class ModpodsOptions(Settings):
    max_order: int = Field(MAX_ORDER, ge=1, le=MAX_ORDER)
    max_kernels: int = Field(2, ge=1)
    min_gain: float = Field(0.005, ge=0)
    trials: int = Field(100, ge=1)
    seed: int = Field(0, ge=0)
