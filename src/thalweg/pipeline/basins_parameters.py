"""The `basins` section of `params.yaml`."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from thalweg.basins.settings import Training
from thalweg.core.settings import Settings
from thalweg.pipeline.fields import Day, OwnFiles, Seed, check_periods


class CamelsBasins(Settings):
    source: Literal["camels"]


class SyntheticBasins(Settings):
    source: Literal["synthetic"]
    basins: int = Field(40, ge=24)
    years: int = Field(6, ge=3)
    seed: Seed = 0


class OwnBasins(OwnFiles):
    source: Literal["folder"]
    folder: Path


class BasinsStudy(Training):
    data: Annotated[CamelsBasins | SyntheticBasins | OwnBasins, Field(discriminator="source")]
    train: tuple[Day, Day]
    test: tuple[Day, Day]
    samples: int = Field(100, ge=2)

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        check_periods(self.train, self.test)
        if self.draws > self.samples:
            raise ValueError("draws are taken from the samples, so they cannot be more")
        return self
