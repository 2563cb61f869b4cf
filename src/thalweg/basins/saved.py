"""A whole basins model, and its file."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from pydantic import Field, field_validator

from thalweg.basins.settings import Inverse
from thalweg.basins.variables import WEATHER
from thalweg.core import registry, stored
from thalweg.core.settings import Settings
from thalweg.core.stored import Weights
from thalweg.uq.residuals import Errors

STUDY = "basins"
NAMES_IN_FORMAT_1 = Path(__file__).with_name("format_1.json")
DRAWS_IN_FORMAT_1 = 5


class Contents(Settings):
    """The lists name the networks' inputs in their order: the inverse model takes `signatures`,
    and a forward network takes `attributes`, `embedding`, and one list of `daily` by turns.

    `widening` is the factor on a gauge's errors where its flow was not fitted. `scores` are the
    basins' medians after `until`, if there were flows to score. `needed` is the weather that it
    cannot do without, beyond rain and temperature. If it can do without a gauge, `ungauged` has
    its errors there in multiples of a basin's unit, and `undescribed` those without attributes
    either. `donors` names the columns of their tables."""

    kind: str
    attributes: list[str]
    signatures: list[str] = []
    embedding: list[str] = []
    daily: list[list[str]] = []
    widening: float = 1
    needed: list[str] = WEATHER
    ungauged: Errors | None = None
    undescribed: Errors | None = None
    donors: dict[str, list[str]] = {}
    inverse: Inverse | None = None
    inverses: int = Field(1, ge=1)
    draws: int = Field(0, ge=0)
    scores: dict[str, float] = {}

    @property
    def follows_calendar(self) -> bool:
        """Whether it is a default of format 1, whose seasons are pairs of months."""
        return "air_jan_feb" in self.embedding

    @field_validator("kind")
    @classmethod
    def _is_registered(cls, kind: str) -> str:
        if kind not in registry.names(STUDY):
            raise ValueError(f"there is no model {kind!r}")
        return kind


@dataclass(frozen=True)
class Fitted:
    """The forward networks, `members`, take their attributes from the `inverses` by turns."""

    contents: Contents
    inverses: list[Weights]
    members: list[Weights]
    donors: Weights = field(default_factory=dict)

    @property
    def family(self) -> ModuleType:
        """The module with this model's `fit`, `estimate`, `bind`, `describe` and `NEEDED`."""
        return registry.entry(STUDY, self.contents.kind).load()

    def with_contents(self, **changes: Any) -> Self:
        return replace(self, contents=self.contents.model_copy(update=changes))

    def save(self, path: Path) -> None:
        parts = [*self.inverses, *self.members, self.donors]
        stored.save_weights(path, STUDY, self.contents, parts)


def load(path: Path) -> Fitted:
    contents, networks = stored.load_weights(path, STUDY, Contents)
    donors = networks.pop() if contents.donors else {}
    fitted = Fitted(contents, networks[: contents.inverses], networks[contents.inverses :], donors)
    return fitted if contents.daily else _named(fitted)


def _named(fitted: Fitted) -> Fitted:
    """Format 1 knew its inputs by their places alone, and a network took the first so many."""
    names = json.loads(NAMES_IN_FORMAT_1.read_bytes())
    daily = [names["daily"][: len(member["daily_scale.mean"])] for member in fitted.members]
    if fitted.contents.inverse:
        return fitted.with_contents(daily=daily[:1], draws=DRAWS_IN_FORMAT_1)
    embedding = names["parameters"] + names["signatures"]
    return fitted.with_contents(daily=daily, signatures=names["signatures"], embedding=embedding)
