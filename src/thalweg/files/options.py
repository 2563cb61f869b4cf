"""How to read a user's files, the same for every study. Apart from the readers, so that
parameters check quickly."""

from datetime import timedelta
from pathlib import PurePath
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationError, model_validator

from thalweg.core.errors import InputError
from thalweg.core.settings import Settings
from thalweg.core.variables import SECOND_PRODUCT, VARIABLES

# A lake's temperature is the water's, and a gauge's the air's. A basin may have a second product.
KEYS = [*VARIABLES, "temperature", *SECOND_PRODUCT]


def _listed(value: Any) -> Any:
    return [] if value is None else [value] if isinstance(value, str) else value


def _conditions(value: Any) -> Any:
    if isinstance(value, dict):
        return {column: str(wanted) for column, wanted in value.items()}
    if wrong := [each for each in _listed(value) if "=" not in each]:
        raise ValueError(f"must be COLUMN=VALUE, not {wrong[0]!r}")
    return dict(each.split("=", 1) for each in _listed(value))


Several = Annotated[list[str], BeforeValidator(_listed)]


class Reading(Settings):
    """`names` and `units` are by variable; `rain="P"` and `rain_unit="in"` are short for them.
    A name, zone, time format or decimal mark written as FILE=VALUE holds for that file alone.

    `usual_units` are those of the fit. Unlike `units`, they give way to what a file states.
    Those that the user did not give hold only for columns with the fit's `usual_names`.
    `optional` are the columns of the fit's `where` and `time`, which later files may lack.
    With a `known_step`, files go on from a record: one row is enough, and the flow may be blank.
    If the fit's rain was `tips`, theirs is too, however few there are.
    """

    names: dict[str, Several] = {}
    units: dict[str, str] = {}
    usual_units: dict[str, str] = {}
    usual_names: dict[str, str] = {}
    optional: list[str] = []
    temperature_unit: str | None = None
    where: Annotated[dict[str, str], BeforeValidator(_conditions)] = {}
    time: str | None = None
    timezone: Several = []
    time_format: Several = []
    decimal: Several = []
    accumulated: bool = False
    datum: float = 0
    tips: bool = False
    known_step: timedelta | None = Field(None, exclude=True)
    is_ahead: bool = Field(False, exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _short_forms(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        given = {key: value for key, value in given.items() if value is not None}
        names = given.pop("names", {}) | given.pop("columns", {})
        units = dict(given.pop("units", {}))
        names |= {key: given.pop(key) for key in KEYS if key in given}
        units |= {key: given.pop(f"{key}_unit") for key in VARIABLES if f"{key}_unit" in given}
        if "time" in names:
            given["time"] = names.pop("time")
        if unknown := (names.keys() | units.keys()) - set(KEYS):
            raise ValueError(f"{min(unknown)!r} is none of: time, {', '.join(KEYS)}")
        return given | {k: v for k, v in {"names": names, "units": units}.items() if v}

    @model_validator(mode="after")
    def _has_known_marks(self) -> Self:
        if any(mark.rpartition("=")[2] not in (".", ",") for mark in self.decimal):
            raise ValueError("decimal must be . or ,")
        return self

    @classmethod
    def of(cls, **options: Any) -> Self:
        try:
            return cls(**options)
        except ValidationError as error:
            problem = error.errors()[0]
            option = "".join(f"--{name}: ".replace("_", "-") for name in problem["loc"][:1])
            cause = "there is no such option" if "extra" in problem["type"] else problem["msg"]
            raise InputError(option + cause.removeprefix("Value error, ")) from None

    @property
    def goes_on_as_tips(self) -> bool:
        return self.tips and self.known_step is not None

    def then(self, **options: Any) -> Self:
        """For a later file: as this one was read, but for what `options` say."""
        later = self.of(**options)
        changes = {field: value for field, value in later if value}
        changes["names"] = self.names | later.names
        changes["units"] = self.units | later.units
        if later.temperature_unit:
            kept = {k: unit for k, unit in self.usual_units.items() if not _is_temperature(k)}
            changes["usual_units"] = kept
        return self.model_copy(update=changes)


def for_file(values: list[str], file: str) -> list[str]:
    """Those that name this file, then those that name none."""
    name = PurePath(file.partition(", sheet ")[0]).name
    pairs = [value.rpartition("=") for value in values]
    own = [value for owner, _, value in pairs if owner and PurePath(owner).name == name]
    return own + [value for owner, _, value in pairs if not owner]


def _is_temperature(key: str) -> bool:
    return key.startswith("temperature") or (key in VARIABLES and VARIABLES[key].unit == "°C")
