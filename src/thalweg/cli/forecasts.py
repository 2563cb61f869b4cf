"""What the `forecast` and `hindcast` commands of all studies share."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from thalweg.cli.files import TABLE_SUFFIXES, check_output, keeps_samples, write
from thalweg.cli.options import Samples, Seed

if TYPE_CHECKING:
    import pandas as pd

    from thalweg.uq.issuing import Forecast

From = Annotated[
    str,
    Parameter(
        name="--from", help="The first forecast is issued just before this, such as 2020-01-01."
    ),
]
Leads = Annotated[
    list[int], Parameter(consume_multiple=True, negative=(), help="In steps, as in --leads 1 3 7.")
]


@Parameter(name="*", group="Forecast")
@dataclass(frozen=True, kw_only=True)
class Asked:
    """What is asked of a forecast.

    Parameters
    ----------
    ahead
        The weather ahead: one trace, or an ensemble with a column `member`. Beyond its end, or
        without it, the weather is that of past years.
    ahead_columns
        A column of the weather ahead that is named otherwise, as in --ahead-column.rain RR.
    ahead_units
        A unit of the weather ahead, as in --ahead-unit.temperature F.
    steps
        How far ahead. By default to the end of --ahead, or else 15 days; 2 days at shorter steps.
    above
        Add the chance of passing this value.
    state
        A file that is read if it exists, and then written. The next forecast needs only the days
        since this one.
    plot
        Draw the forecast after the recent past in OUTPUT.png.
    """

    ahead: Annotated[list[Path] | None, Parameter(negative=())] = None
    ahead_columns: Annotated[dict[str, str] | None, Parameter(name="--ahead-column")] = None
    ahead_units: Annotated[dict[str, str] | None, Parameter(name="--ahead-unit")] = None
    steps: int | None = None
    above: float | None = None
    state: Path | None = None
    samples: Samples = 100
    seed: Seed = 0
    plot: bool = True

    def options(self, output: Path, *inputs: Path | None) -> dict[str, Any]:
        """As the Python calls name them, once no output would overwrite an input."""
        taken = [*filter(None, inputs), *(self.ahead or [])]
        check_output(output, *taken, suffixes=TABLE_SUFFIXES)
        if self.state:
            check_output(self.state, output, *taken)
        return {name: value for name, value in vars(self).items() if name != "plot"}

    def finish(self, forecast: "Forecast", output: Path) -> None:
        print(forecast)
        write(forecast.dataset if keeps_samples(output) else forecast.table, output)
        if self.plot:
            write(forecast.plot(), output.with_name(f"{output.name}.png"))


AS_FORECAST = Asked()


def check_hindcast(output: Path, *inputs: Path | None) -> None:
    check_output(output, *filter(None, inputs), suffixes=(".csv",))


def finish_hindcast(table: "pd.DataFrame", output: Path) -> None:
    print("The weather ahead was the observed one, so real forecasts will do worse.")
    write(table, output)
