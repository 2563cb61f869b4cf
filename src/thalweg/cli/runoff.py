"""`thalweg runoff`."""

import warnings
from pathlib import Path
from typing import Literal

from cyclopts import App

from thalweg import runoff
from thalweg.cli.files import TABLE_SUFFIXES, check_output, finish_fit, keeps_samples, write
from thalweg.cli.forecasts import AS_FORECAST, Asked, From, Leads, check_hindcast, finish_hindcast
from thalweg.cli.options import AS_USUAL, Output, Reading, Repeatable, Samples, Seed
from thalweg.core import registry

PRINTED_STORMS = 10

app = App(name="runoff", help="A readable equation from rain to flow at one gauge.")


@app.command
def fit(
    *files: Path,
    output: Output,
    flow: str | None = None,
    rain: Repeatable = None,
    pet: str | None = None,
    temperature: str | None = None,
    upstream: str | None = None,
    until: str | None = None,
    diurnal: bool = False,
    model: Literal[registry.names("runoff")] = registry.DEFAULT,  # type: ignore[valid-type]
    pet_unit: str | None = None,
    datum: float = 0,
    plot: bool = True,
    reading: Reading = AS_USUAL,
) -> None:
    """Find a gauge's equation, print it and save it.

    Parameters
    ----------
    files
        Text, workbook, Parquet or NetCDF tables, at any steps. They are joined by time.
    output
        The model to write, as JSON.
    flow
        The column of flow or stage, in any unit.
    rain
        The column of precipitation. Give it again for each further gauge; the fit weighs them.
    pet
        The column of potential evaporation.
    temperature
        The column of air temperature, for snow and evaporation.
    upstream
        The column of an upstream gauge's flow, in any unit. `predict` then needs it too.
    until
        The last day to fit, such as 2020-12-31. The rest is scored.
    diurnal
        Add a sewer's daily and weekly dry-weather pattern.
    model
        The default, or another method.
    pet_unit
        As for the rain.
    datum
        The stage at which the channel is dry. Without it, the fit chooses a level.
    plot
        Draw the hydrograph, its largest events and the response in OUTPUT.png.
    """
    check_output(output, *files)
    columns = {"flow": flow, "rain": rain, "pet": pet, "temperature": temperature}
    options = (
        reading.options() | columns | {"upstream": upstream, "pet_unit": pet_unit, "datum": datum}
    )
    finish_fit(
        runoff.fit(files, until=until, diurnal=diurnal, model=model, **options), output, plot
    )


@app.command
def predict(
    model: Path,
    /,
    *files: Path,
    output: Output,
    parts: bool = False,
    start: Literal["dry", "usual", "wet"] | None = None,
    samples: Samples = 100,
    seed: Seed = 0,
    pet_unit: str | None = None,
    reading: Reading = AS_USUAL,
) -> None:
    """Simulate the flow from the weather alone, with its central 95% interval.

    Parameters
    ----------
    model
        A file that `fit` wrote.
    files
        Tables with the weather columns that `fit` was given.
    output
        A .csv of time, flow, lower and upper, or a .nc that has sampled hydrographs too.
    parts
        Add the parts of the flow, and snow and soil. A sewer's storms are listed in a table
        beside the output, whose name ends in .storms.csv.
    start
        How wet the catchment is at first, for a design storm. Without it, the start is the usual
        one and the intervals allow for any.
    pet_unit
        As for the rain.
    """
    check_output(output, model, *files, suffixes=TABLE_SUFFIXES)
    fitted, options = runoff.load(model), reading.options() | {"pet_unit": pet_unit}
    beside = output.with_suffix(".storms.csv")
    if lists_storms := parts and fitted.is_sewer:
        check_output(beside, model, *files)
        with warnings.catch_warnings(action="ignore"):  # the prediction gives the same ones
            storms = fitted.storms(files, start=start, **options)
    if keeps_samples(output):
        write(fitted.sample(files, samples, seed, parts=parts, start=start, **options), output)
    else:
        write(fitted.predict(files, parts=parts, start=start, **options), output)
    if lists_storms:
        largest = storms.nlargest(PRINTED_STORMS, "rain_mm").sort_index()
        print(f"The {len(largest)} largest of {len(storms)} storms, with flows in the fit's unit:")
        print(largest.to_markdown(floatfmt=".5g", tablefmt="simple"))
        write(storms, beside)


@app.command
def forecast(
    model: Path,
    /,
    *past: Path,
    output: Output,
    asked: Asked = AS_FORECAST,
    pet_unit: str | None = None,
    reading: Reading = AS_USUAL,
) -> None:
    """Forecast the flow from the step after the past's last row.

    Parameters
    ----------
    model
        A file that `fit` wrote.
    past
        Tables with the weather and the flow so far.
    output
        A .csv of time, flow, lower and upper, or a .nc that has sampled hydrographs too.
    pet_unit
        As for the rain.
    """
    options = asked.options(output, model, *past) | reading.options() | {"pet_unit": pet_unit}
    asked.finish(runoff.load(model).issue(past, **options), output)


@app.command
def hindcast(
    model: Path,
    /,
    *files: Path,
    output: Output,
    start: From,
    leads: Leads,
    pet_unit: str | None = None,
    reading: Reading = AS_USUAL,
) -> None:
    """Repeat the forecast at every step of a record, in its own weather.

    Parameters
    ----------
    model
        A file that `fit` wrote.
    files
        As for `forecast`.
    output
        A .csv of time, lead, flow, lower and upper.
    pet_unit
        As for the rain.
    """
    check_hindcast(output, model, *files)
    options = reading.options() | {"pet_unit": pet_unit}
    finish_hindcast(runoff.load(model).hindcast(files, start, leads, **options), output)
