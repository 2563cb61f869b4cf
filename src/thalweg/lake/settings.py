"""Settings of the paper's lake models, with their defaults."""

from pydantic import Field

from thalweg.core.settings import Settings


class Embedding(Settings):
    """The temporal autoencoder."""

    days: int = Field(7, ge=1, le=365)
    size: int = Field(5, ge=1)
    steps: int = Field(1000, ge=1)
    seed: int = Field(0, ge=0)


class PhysicsWeights(Settings):
    """The weight of each network's own term in the loss."""

    pgl: float = Field(1.0, ge=0)
    pga: float = Field(1.0, ge=0)


class Training(Settings):
    """The three profile networks."""

    runs: int = Field(10, ge=1)
    seed: int = Field(0, ge=0)
    steps: int = Field(1200, ge=1)
    learning_rate: float = Field(0.02, gt=0)
    batch_dates: int = Field(20, ge=1)
    validation_share: float = Field(0.1, gt=0, lt=1)
    dropout: float = Field(0.2, ge=0, lt=1)
    input_dropout: float = Field(0.0, ge=0, lt=1)
    temperature_weight: float = Field(0.2, gt=0)
    norm_weight: float = Field(0.02, ge=0)
    readout_weight: float = Field(0.02, ge=0)
