"""`thalweg runoff`."""

from pathlib import Path
from typing import Literal

from cyclopts import App

from thalweg import runoff
from thalweg.cli.files import TABLE_SUFFIXES, check_output, finish_fit, keeps_samples, write
from thalweg.cli.options import Decimal, Output, Samples, Seed, TimeFormat
from thalweg.core import registry
from thalweg.files.choices import DepthUnit, TemperatureUnit

app = App(name="runoff", help="A readable equation from rain to flow at one gauge.")


@app.command
def fit(
    gauge: Path,
    /,
    *,
    flow: str,
    rain: str,
    output: Output,
    time: str | None = None,
    pet: str | None = None,
    temperature: str | None = None,
    until: str | None = None,
    diurnal: bool = False,
    model: Literal[registry.names("runoff")] = registry.DEFAULT,  # type: ignore[valid-type]
    rain_unit: DepthUnit = "mm",
    pet_unit: DepthUnit = "mm",
    temperature_unit: TemperatureUnit = "C",
    datum: float = 0,
    timezone: str | None = None,
    time_format: TimeFormat = None,
    decimal: Decimal = None,
    plot: bool = True,
) -> None:
    """Find a gauge's equation, print it and save it.

    Parameters
    ----------
    gauge
        A CSV, Excel, Parquet or NetCDF table with one row per time step.
    flow
        The column of flow or stage, in any unit. It may have gaps.
    rain
        The column of precipitation.
    output
        The model to write, as JSON.
    time
        The column of times, if it is neither the first nor named like one.
    pet
        The column of potential evaporation.
    temperature
        The column of air temperature, for snow and evaporation.
    until
        The last day to fit, such as 2020-12-31. The rest is scored.
    diurnal
        Add a sewer's daily and weekly dry-weather pattern.
    model
        The default, or the published method.
    rain_unit
        mm, in and m are depths per step.
    pet_unit
        As for the rain.
    temperature_unit
        Celsius, Fahrenheit or kelvin.
    datum
        The stage at which the channel is dry.
    timezone
        Such as Europe/Amsterdam, for times that follow clock changes.
    plot
        Draw the fit and the kernels in OUTPUT.png.
    """
    check_output(output, gauge)
    fitted = runoff.fit(
        gauge,
        until=until,
        diurnal=diurnal,
        model=model,
        time_format=time_format,
        decimal=decimal,
        flow=flow,
        rain=rain,
        time=time,
        pet=pet,
        temperature=temperature,
        rain_unit=rain_unit,
        pet_unit=pet_unit,
        temperature_unit=temperature_unit,
        datum=datum,
        timezone=timezone,
    )
    finish_fit(fitted, output, plot)


@app.command
def predict(
    model: Path,
    gauge: Path,
    /,
    *,
    output: Output,
    samples: Samples = 100,
    seed: Seed = 0,
    time_format: TimeFormat = None,
    decimal: Decimal = None,
) -> None:
    """Simulate the flow from the weather alone, with its central 95% interval.

    Parameters
    ----------
    model
        A file that `fit` wrote.
    gauge
        A table with the weather columns that `fit` was given.
    output
        A .csv of time, flow, lower and upper, or a .nc that has sampled hydrographs too.
    """
    check_output(output, model, gauge, suffixes=TABLE_SUFFIXES)
    fitted = runoff.load(model)
    if keeps_samples(output):
        write(fitted.sample(gauge, samples, seed, time_format, decimal), output)
    else:
        write(fitted.predict(gauge, time_format, decimal), output)
