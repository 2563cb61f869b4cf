"""The `basins` section of `params.yaml`."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from thalweg.basins.paper.settings import Inverse
from thalweg.basins.settings import Forward, SmallForward
from thalweg.core.settings import Settings
from thalweg.files.layouts import Spelling
from thalweg.pipeline.fields import Day, Seed, check_periods


class CamelsBasins(Settings):
    source: Literal["camels"]


class SyntheticBasins(Settings):
    source: Literal["synthetic"]
    basins: int = Field(40, ge=24)
    years: int = Field(6, ge=3)
    seed: Seed = 0


class OwnBasins(Settings):
    source: Literal["folder"]
    folder: Path
    spelling: Spelling = Spelling()


class Tuning(Settings):
    trials: int = Field(8, ge=1)
    steps: int = Field(300, ge=1)


class BasinsStudy(Settings):
    data: Annotated[CamelsBasins | SyntheticBasins | OwnBasins, Field(discriminator="source")]
    train: tuple[Day, Day]
    test: tuple[Day, Day]
    runs: int = Field(3, ge=1)
    members: int = Field(6, ge=1)
    samples: int = Field(100, ge=2)
    draws: int = Field(5, ge=1)
    tuning: Tuning = Tuning()
    inverse: Inverse = Inverse()
    small: SmallForward = SmallForward()
    default: Forward = Forward()

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        check_periods(self.train, self.test)
        if self.draws > self.samples:
            raise ValueError("draws are taken from the samples, so they cannot be more")
        return self
