"""The `lake` section of `params.yaml`."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from thalweg.core.settings import Settings
from thalweg.files.layouts import LakeLayout, Spelling
from thalweg.lake.settings import Embedding, PhysicsWeights, Training
from thalweg.pipeline.fields import Day, Distinct, Name, Percent, Seed

LakeModel = Literal["lstm", "pgl", "pga", "thalweg", "thalweg_no_glm"]


class Lake(Settings):
    test_from: Day
    example_date: Day | None = None
    training: Training = Training()

    @model_validator(mode="after")
    def _example_is_a_test_date(self) -> Self:
        if self.example_date and self.example_date < self.test_from:
            raise ValueError("example_date lies before test_from")
        return self


class PublishedLake(Lake):
    source: Literal["mendota", "fcr"]


class SyntheticLake(Lake):
    source: Literal["synthetic"]
    years: int = Field(4, ge=2, le=100)
    seed: Seed = 0


class OwnLake(Lake):
    source: Literal["files"]
    profiles: Path
    weather: Path
    process: Path | None = None
    layout: LakeLayout = LakeLayout()
    spelling: Spelling = Spelling()


class LakeStudy(Settings):
    lakes: dict[
        Name, Annotated[PublishedLake | SyntheticLake | OwnLake, Field(discriminator="source")]
    ] = Field(min_length=1)
    models: Distinct[LakeModel] = ["lstm", "pgl", "pga", "thalweg", "thalweg_no_glm"]
    fractions: Distinct[Percent] = [10, 20, 30, 40, 50, 100]
    headline_fraction: Percent = 40
    other_runs: int = Field(3, ge=1)
    samples: int = Field(100, ge=2)
    embedding: Embedding = Embedding()
    training: Training = Training()
    physics_weights: PhysicsWeights = PhysicsWeights()

    @model_validator(mode="after")
    def _headline_is_trained(self) -> Self:
        if self.headline_fraction not in self.fractions:
            raise ValueError(f"headline_fraction {self.headline_fraction} is not among fractions")
        return self

    def uses_process(self, lake: str, model: LakeModel) -> bool:
        """Whether this variant of the default model is given a process model's output."""
        return model == "thalweg" and getattr(self.lakes[lake], "process", True) is not None

    def default_runs(self, lake: str, fraction: int) -> int:
        runs = self.training_of(lake).runs
        return runs if fraction == self.headline_fraction else min(self.other_runs, runs)

    def training_of(self, lake: str) -> Training:
        """The study's settings, but for those that the lake states itself."""
        own = self.lakes[lake].training.model_dump(exclude_unset=True)
        return self.training.model_copy(update=own)
