"""The `basins` section of `params.yaml`."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from thalweg.basins.settings import Benchmark, Training
from thalweg.core.settings import Settings
from thalweg.pipeline.fields import Day, Distinct, Leads, OwnFiles, Seed, check_periods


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


class Damage(Settings):
    """In percent: of the training attributes, and of those that are left."""

    hidden: Distinct[Annotated[int, Field(gt=0, lt=100)]] = [10, 50, 90]
    corrupted: int = Field(5, ge=0, lt=100)


class BasinsStudy(Training):
    data: Annotated[CamelsBasins | SyntheticBasins | OwnBasins, Field(discriminator="source")]
    train: tuple[Day, Day]
    test: tuple[Day, Day]
    samples: int = Field(100, ge=2)
    reference_runs: int = Field(3, ge=1)
    damage: Damage = Damage()
    benchmark: Benchmark = Benchmark()
    unseen_members: int = Field(2, ge=1)
    jobs: int = Field(4, ge=1)
    leads: Leads = [1, 3, 7]

    def hindcasts(self) -> list[str]:
        return ["flow"] * bool(self.leads)

    def as_run(self) -> dict[str, Any]:
        unused = None if self.data.source == "camels" else {"benchmark"}
        found = self.model_dump(exclude_none=True, exclude=unused)
        found["reference_runs"] = min(self.runs, self.reference_runs)
        return found | {"unseen_members": min(self.members, self.unseen_members)}

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        check_periods(self.train, self.test)
        if self.draws > self.samples:
            raise ValueError("draws are taken from the samples, so they cannot be more")
        return self
