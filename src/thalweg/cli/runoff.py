"""`thalweg runoff`."""

from pathlib import Path
from typing import Literal

from cyclopts import App

from thalweg import runoff
from thalweg.cli.files import TABLE_SUFFIXES, check_output, finish_fit, keeps_samples, write
from thalweg.cli.options import AS_USUAL, Output, Reading, Repeatable, Samples, Seed
from thalweg.core import registry

app = App(name="runoff", help="A readable equation from rain to flow at one gauge.")


@app.command
def fit(
    *files: Path,
    output: Output,
    flow: str | None = None,
    rain: Repeatable = None,
    pet: str | None = None,
    temperature: str | None = None,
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
        The column of precipitation. Give it again for each further gauge.
    pet
        The column of potential evaporation.
    temperature
        The column of air temperature, for snow and evaporation.
    until
        The last day to fit, such as 2020-12-31. The rest is scored.
    diurnal
        Add a sewer's daily and weekly dry-weather pattern.
    model
        The default, or another method.
    pet_unit
        As for the rain.
    datum
        The stage at which the channel is dry.
    plot
        Draw the fit and the kernels in OUTPUT.png.
    """
    check_output(output, *files)
    columns = {"flow": flow, "rain": rain, "pet": pet, "temperature": temperature}
    options = reading.options() | columns | {"pet_unit": pet_unit, "datum": datum}
    finish_fit(
        runoff.fit(files, until=until, diurnal=diurnal, model=model, **options), output, plot
    )


@app.command
def predict(
    model: Path,
    /,
    *files: Path,
    output: Output,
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
    pet_unit
        As for the rain.
    """
    check_output(output, model, *files, suffixes=TABLE_SUFFIXES)
    fitted, options = runoff.load(model), reading.options() | {"pet_unit": pet_unit}
    if keeps_samples(output):
        write(fitted.sample(files, samples, seed, **options), output)
    else:
        write(fitted.predict(files, **options), output)
