"""The `lake` section of `params.yaml`."""

from itertools import product
from typing import Annotated, Any, Literal, Self

from pydantic import Field, create_model, model_validator

from thalweg.core.registry import DEFAULT
from thalweg.core.settings import Settings
from thalweg.datasets.sources import ICE_DATES
from thalweg.lake.settings import BASELINE, MODELS, NETWORKS, Embedding, ModelName, Training
from thalweg.pipeline.fields import Day, Distinct, Files, Leads, Name, OwnFiles, Percent, Seed
from thalweg.report.names import label

# The weight of each network's own term in the loss.
_weights: dict[str, Any] = {name: (float, Field(1.0, ge=0)) for name in NETWORKS}
PhysicsWeights: Any = create_model("PhysicsWeights", __base__=Settings, **_weights)


Check = Literal["summer_only", "filling", "thermocline", "ice"]


class Lake(Settings):
    """`models`, `fractions` and `headline_fraction` replace the study's."""

    test_from: Day
    example_date: Day | None = None
    models: Distinct[ModelName] | None = None
    fractions: Distinct[Percent] | None = None
    headline_fraction: Percent | None = None
    training: Training = Training()
    checks: list[Check] = []
    leads: Leads = [1, 7, 14]

    @model_validator(mode="after")
    def _example_is_a_test_date(self) -> Self:
        if self.example_date and self.example_date < self.test_from:
            raise ValueError("example_date lies before test_from")
        return self


class PublishedLake(Lake):
    source: Literal["mendota", "fcr", "langtjern", "sparkling", "sunapee", "wainamu"]


class SyntheticLake(Lake):
    source: Literal["synthetic"]
    years: int = Field(4, ge=2, le=100)
    seed: Seed = 0


class OwnLake(Lake, OwnFiles):
    source: Literal["files"]
    profiles: Files
    weather: Files
    process: Files = []
    bathymetry: Files = Field([], max_length=1)
    secchi: float | None = Field(None, gt=0)


class LakeStudy(Settings):
    lakes: dict[
        Name, Annotated[PublishedLake | SyntheticLake | OwnLake, Field(discriminator="source")]
    ] = Field(min_length=1)
    models: Distinct[ModelName] = [name for name in MODELS if name != BASELINE]
    fractions: Distinct[Percent] = [10, 20, 30, 40, 50, 100]
    headline_fraction: Percent = 40
    other_runs: int = Field(3, ge=1)
    samples: int = Field(100, ge=2)
    embedding: Embedding = Embedding()
    training: Training = Training()
    physics_weights: PhysicsWeights = PhysicsWeights()

    @model_validator(mode="after")
    def _headline_is_trained(self) -> Self:
        for lake in self.lakes:
            if (headline := self.setting(lake, "headline_fraction")) not in self.setting(
                lake, "fractions"
            ):
                raise ValueError(f"headline_fraction {headline} is not among fractions, for {lake}")
        return self

    @model_validator(mode="after")
    def _checks_can_run(self) -> Self:
        for lake, check in self.checked():
            if lake not in self.lakes_with(DEFAULT):
                raise ValueError(f"the checks of {lake} need {DEFAULT} among its models")
            if check == "ice" and self.lakes[lake].source not in ICE_DATES:
                raise ValueError(f"ice dates are known for {', '.join(ICE_DATES)}, not for {lake}")
        return self

    def setting(self, lake: str, key: str) -> Any:
        """The lake's own, or else the study's."""
        return getattr(self.lakes[lake], key) or getattr(self, key)

    def sweep(self, lake: str) -> list[tuple[str, int]]:
        return list(product(self.setting(lake, "models"), sorted(self.setting(lake, "fractions"))))

    def lakes_with(self, model: str) -> list[str]:
        return [lake for lake in self.lakes if model in self.setting(lake, "models")]

    def paper_lakes(self) -> list[str]:
        """Those in the paper's figures: all that have the study's models, or else all."""
        return [name for name, lake in self.lakes.items() if not lake.models] or list(self.lakes)

    def hindcasts(self) -> list[str]:
        return [name for name in self.lakes_with(DEFAULT) if self.lakes[name].leads]

    def checked(self) -> list[tuple[str, str]]:
        return [
            (name, check) for name, lake in self.lakes.items() for check in sorted({*lake.checks})
        ]

    def left_out(self, lake: str) -> str | None:
        """No public lake is scored with a prior that was learnt from it."""
        entry = self.lakes[lake]
        return entry.source if isinstance(entry, PublishedLake) else None

    def names_of(self, lake: str) -> dict[str, str]:
        """A public lake has its title only under its own name, and no other lake has it."""
        source = self.lakes[lake].source
        return {"lake": lake, "source": source, "title": label(lake) if lake == source else lake}

    def default_training(self, lake: str, fraction: int) -> Training:
        """Only what the default model reads, so that the networks' settings do not refit it."""
        own = self.training_of(lake)
        headline = fraction == self.setting(lake, "headline_fraction")
        return Training(
            runs=own.runs if headline else min(self.other_runs, own.runs), seed=own.seed
        )

    def training_of(self, lake: str) -> Training:
        """The study's settings, but for those that the lake states itself."""
        own = self.lakes[lake].training.model_dump(exclude_unset=True)
        return self.training.model_copy(update=own)

    def as_run(self) -> dict[str, Any]:
        return {"lakes": {name: self._as_run(name) for name in self.lakes}, "samples": self.samples}

    def _as_run(self, lake: str) -> dict[str, Any]:
        found = self.lakes[lake].model_dump(exclude_none=True)
        found |= {k: self.setting(lake, k) for k in ("models", "fractions", "headline_fraction")}
        networks, training = set(found["models"]) & set(NETWORKS), self.training_of(lake)
        found["training"] = training.model_dump(include=None if networks else {"runs", "seed"})
        if len(found["fractions"]) > 1 and set(found["models"]) - networks:
            found["other_runs"] = min(self.other_runs, training.runs)
        if networks:
            found["embedding"] = self.embedding.model_dump()
            found["physics_weights"] = self.physics_weights.model_dump(include=networks)
        return found
