"""The `runoff` section of `params.yaml`."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from thalweg.core import registry
from thalweg.core.settings import Settings
from thalweg.pipeline.fields import Day, Distinct, Files, Leads, Name, OwnFiles, Seed, check_periods
from thalweg.report.names import PAST_YEARS
from thalweg.runoff.paper.settings import ModpodsOptions

if TYPE_CHECKING:
    RunoffModel = str
else:
    RunoffModel = Literal[registry.names("runoff")]


class Gauges(Settings):
    models: Distinct[RunoffModel] = ["thalweg", "modpods", "modpods_tpe"]
    diurnal: bool = False
    jobs: int = Field(1, ge=1)
    leads: Leads = [1, 3, 7]
    past_years_every: int | None = Field(None, ge=1)


class SplitGauges(Gauges):
    """Each gauge has its own training and test period."""

    source: Literal["sewers", "meter_2011", "france", "australia", "wye"]
    models: Distinct[RunoffModel] = ["thalweg"]
    train: ClassVar[None] = None
    test: ClassVar[None] = None


class DatedGauges(Gauges):
    train: tuple[Day, Day]
    test: tuple[Day, Day]

    @model_validator(mode="after")
    def _periods_are_apart(self) -> Self:
        check_periods(self.train, self.test)
        return self


class PublishedGauges(DatedGauges):
    source: Literal["camels", "hupsel"]


class SyntheticGauges(DatedGauges):
    source: Literal["two_kernels", "sewer"]
    train: tuple[Day, Day] = (date(2022, 1, 1), date(2022, 12, 31))
    test: tuple[Day, Day] = (date(2023, 1, 1), date(2023, 12, 31))
    gauges: int = Field(1, ge=1)
    noise: float = Field(0, ge=0)
    seed: Seed = 0


class OwnGauge(DatedGauges, OwnFiles):
    source: Literal["file"]
    file: Files
    gauge_column: str | None = None


class OwnFolder(DatedGauges, OwnFiles):
    source: Literal["folder"]
    folder: Path
    shared: Files = []


Entry = PublishedGauges | SplitGauges | SyntheticGauges | OwnGauge | OwnFolder


class RunoffStudy(Settings):
    data: dict[Name, Annotated[Entry, Field(discriminator="source")]] = Field(min_length=1)
    samples: int = Field(100, ge=2)
    seed: Seed = 0
    modpods: ModpodsOptions = ModpodsOptions()

    def hindcasts(self) -> list[str]:
        return [
            name + ending
            for name, entry in self.data.items()
            for ending in ["", *[PAST_YEARS] * bool(entry.past_years_every)]
            if entry.leads and registry.DEFAULT in entry.models
        ]

    def options(self, data: str, model: RunoffModel) -> dict:
        """Only those that the model uses, so that no other reruns it."""
        entry = registry.entry("runoff", model)
        if entry.module == "paper.modpods":
            options = self.modpods.model_dump(
                exclude=set() if entry.options else {"trials", "seed"}
            )
            # Its authors move the input of CAMELS-US a day earlier.
            return options | ({"lead": 1} if self.data[data].source == "camels" else {})
        return {"diurnal": True} if model == registry.DEFAULT and self.data[data].diurnal else {}

    def as_run(self) -> dict[str, Any]:
        models = {model for entry in self.data.values() for model in entry.models}
        is_used = any(registry.entry("runoff", m).module == "paper.modpods" for m in models)
        return self.model_dump(exclude_none=True, exclude=None if is_used else {"modpods"})
