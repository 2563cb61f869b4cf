"""Settings of the forward networks, with their defaults."""

from pydantic import Field

from thalweg.core.settings import Settings


class Forward(Settings):
    units: int = Field(64, ge=1)
    steps: int = Field(7000, ge=1)
    batch: int = Field(24, ge=1)
    wind_up: int = Field(180, ge=0)
    learning_rate: float = Field(0.008, gt=0)
    dropout: float = Field(0.05, ge=0, lt=1)
    static_noise: float = Field(0.2, ge=0)
    daily_noise: float = Field(0.07, ge=0)
    seed: int = Field(0, ge=0)


class SmallForward(Forward):
    """The network that compares sources of attributes."""

    units: int = Field(32, ge=1)
    steps: int = Field(1500, ge=1)
    batch: int = Field(32, ge=1)
    learning_rate: float = Field(0.015, gt=0)
    daily_noise: float = Field(0.0, ge=0)
