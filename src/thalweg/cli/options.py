"""Options that several commands have."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter
from cyclopts.validators import Number

from thalweg.files import choices

Output = Annotated[Path, Parameter(alias="-o")]
Samples = Annotated[int, Parameter(help="How many samples a .nc output holds.")]
Seed = Annotated[int, Parameter(help="Of the samples.", validator=Number(gte=0))]
TimeFormat = Annotated[
    str | None, Parameter(help="Such as %d/%m/%Y, where the dates leave room for doubt.")
]
Decimal = Annotated[
    choices.Decimal | None,
    Parameter(help="The decimal mark, where the numbers leave room for doubt."),
]
Device = Annotated[Literal["cpu", "cuda"], Parameter(help="Where neural networks run.")]
