"""Settings of the published inverse model, with their defaults."""

from pydantic import Field

from thalweg.core.settings import Settings


class Inverse(Settings):
    units: int = Field(32, ge=1)
    embedding: int = Field(32, ge=1)
    batch_basins: int = Field(16, ge=2)
    steps: int = Field(1000, ge=1)
    learning_rate: float = Field(0.02, gt=0)
    temperature: float = Field(0.5, gt=0)
    seed: int = Field(0, ge=0)


class LossWeights(Settings):
    reconstruction: float = 0.1
    contrastive: float = 1
    inverse: float = 10
