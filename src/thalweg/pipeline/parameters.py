"""The schema of `params.yaml`."""

from datetime import date
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import AfterValidator, Field, ValidationError, model_validator

from thalweg.errors import InputError
from thalweg.lake.settings import Embedding, PhysicsWeights, Training
from thalweg.settings import Settings

T = TypeVar("T")


def _distinct(values: list[T]) -> list[T]:
    if not values or len(set(values)) < len(values):
        raise ValueError("needs at least one value, and none twice")
    return values


Distinct = Annotated[list[T], AfterValidator(_distinct)]
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]  # becomes a file name
Percent = Annotated[int, Field(ge=1, le=100)]
Seed = Annotated[int, Field(ge=0)]

LakeModel = Literal["lstm", "pgl", "pga"]


class Lake(Settings):
    test_from: date
    example_date: date | None = None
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


class LakeStudy(Settings):
    lakes: dict[Name, Annotated[PublishedLake | SyntheticLake, Field(discriminator="source")]] = (
        Field(min_length=1)
    )
    models: Distinct[LakeModel] = ["lstm", "pgl", "pga"]
    fractions: Distinct[Percent] = [10, 20, 30, 40, 50, 100]
    headline_fraction: Percent = 40
    samples: int = Field(100, ge=2)
    embedding: Embedding = Embedding()
    training: Training = Training()
    physics_weights: PhysicsWeights = PhysicsWeights()

    @model_validator(mode="after")
    def _headline_is_trained(self) -> Self:
        if self.headline_fraction not in self.fractions:
            raise ValueError(f"headline_fraction {self.headline_fraction} is not among fractions")
        return self

    def training_of(self, lake: str) -> Training:
        """The study's settings, but for those that the lake states itself."""
        own = self.lakes[lake].training.model_dump(exclude_unset=True)
        return self.training.model_copy(update=own)


class Studies(Settings):
    lake: LakeStudy


class Parameters(Studies):
    demo: Studies


def validate(config: dict[str, Any]) -> dict[str, Studies]:
    """The studies' parameters by the folder that they write below: "" or "demo/"."""
    try:
        parameters = Parameters.model_validate(config)
    except ValidationError as error:
        problems = "".join(f"\n  {_describe(problem)}" for problem in error.errors())
        raise InputError(f"params.yaml cannot be used:{problems}") from None
    return {"": parameters, "demo/": parameters.demo}


def _describe(problem: Any) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] == "extra_forbidden":
        return f"{key}: unknown key"
    value = "" if isinstance(problem["input"], dict) else f" (found {problem['input']!r})"
    return f"{key}: {problem['msg'].removeprefix('Value error, ')}{value}"
