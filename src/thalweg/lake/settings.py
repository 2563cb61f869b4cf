"""Settings of the lake models, with their defaults."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from thalweg.core import registry
from thalweg.core.settings import Settings

STUDY = "lake"
MODELS = registry.names(STUDY)
if TYPE_CHECKING:
    ModelName = str
else:
    ModelName = Literal[MODELS]


BASELINE = "normals"
NETWORKS = tuple(
    m.name
    for m in registry.MODELS
    if m.study == STUDY and m.module.startswith("paper.") and m.name != BASELINE
)


class Embedding(Settings):
    """The temporal autoencoder."""

    days: int = Field(7, ge=1, le=365)
    size: int = Field(5, ge=1)
    steps: int = Field(1000, ge=1)
    seed: int = Field(0, ge=0)


class Training(Settings):
    """`runs` and `seed` are for every model, and the rest for the paper's networks."""

    runs: int = Field(10, ge=1)
    seed: int = Field(0, ge=0)
    steps: int = Field(1000, ge=1)
    learning_rate: float = Field(0.02, gt=0)
    batch_dates: int = Field(20, ge=1)
    validation_share: float = Field(0.1, gt=0, lt=1)
    dropout: float = Field(0.2, ge=0, lt=1)
    input_dropout: float = Field(0.2, ge=0, lt=1)
    temperature_weight: float = Field(0.2, gt=0)
    norm_weight: float = Field(0.02, ge=0)
    readout_weight: float = Field(0.5, ge=0)


class Fit(Settings):
    """One fit. Each run draws its own `fraction` percent of the observations. `physics_weight` is
    that of a network's own term in the loss."""

    model: str = registry.DEFAULT
    fraction: int = Field(100, ge=1, le=100)
    training: Training = Training(runs=1)
    embedding: Embedding = Embedding()
    physics_weight: float = Field(1.0, ge=0)
    leave_out: str | None = None  # a public lake that the default's prior must not know
