"""Options that several commands have."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter
from cyclopts.validators import Number

Output = Annotated[Path, Parameter(alias="-o")]
Samples = Annotated[int, Parameter(help="How many samples a .nc output holds.")]
Seed = Annotated[int, Parameter(help="Of the samples.", validator=Number(gte=0))]
Device = Annotated[Literal["cpu", "cuda"], Parameter(help="Where neural networks run.")]
Repeatable = Annotated[list[str] | None, Parameter(negative=())]


@Parameter(name="*", group="Reading files")
@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read files, where they leave room for doubt.

    Parameters
    ----------
    column
        A column that is named otherwise, as in --column.air_temperature T2m.
    unit
        A variable's unit, as in --unit.shortwave MJ/m2. It overrides what a file states.
    rain_unit
        Such as mm, in or '0.1 mm' per step, or mm/h.
    temperature_unit
        C, F or K, of all temperatures whose file states none.
    accumulated
        The rain is a running total, with or without resets.
    where
        COLUMN=VALUE picks rows of any table that has this column.
    time
        The column of times, if several could be.
    timezone
        Such as Europe/Amsterdam or UTC-5. FILE=ZONE is for one file.
    time_format
        Such as %d/%m/%Y, for the files that it fits. FILE=FORMAT is for one file.
    decimal
        The decimal mark, for files that do not show it. FILE=MARK is for one file.
    """

    column: dict[str, str] | None = None
    unit: dict[str, str] | None = None
    rain_unit: str | None = None
    temperature_unit: str | None = None
    accumulated: Annotated[bool, Parameter(negative=())] = False
    where: Repeatable = None
    time: str | None = None
    timezone: Repeatable = None
    time_format: Repeatable = None
    decimal: Repeatable = None

    def options(self) -> dict[str, Any]:
        """As the Python calls name them."""
        given = asdict(self)
        return {"columns": given.pop("column"), "units": given.pop("unit"), **given}


AS_USUAL = Reading()
