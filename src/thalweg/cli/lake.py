"""`thalweg lake`."""

from pathlib import Path
from typing import Annotated

from cyclopts import App, Parameter

from thalweg import lake
from thalweg.cli.files import TABLE_SUFFIXES, check_output, finish_fit, keeps_samples, write
from thalweg.cli.forecasts import AS_FORECAST, Asked, From, Leads, check_hindcast, finish_hindcast
from thalweg.cli.options import AS_USUAL, Device, Output, Reading, Samples, Seed
from thalweg.core.registry import DEFAULT
from thalweg.lake.settings import ModelName
from thalweg.nn.device import on_device

app = App(name="lake", help="Temperature profiles for every day, each physically stable.")

Process = Annotated[
    Path | None, Parameter(help="A process model's daily profiles, such as GLM's, long or wide.")
]


@app.command
def fit(
    profiles: Path,
    /,
    *weather: Path,
    output: Output,
    process: Process = None,
    bathymetry: Path | None = None,
    secchi: float | None = None,
    until: str | None = None,
    model: ModelName = DEFAULT,
    plot: bool = True,
    device: Device = "cpu",
    reading: Reading = AS_USUAL,
) -> None:
    """Fit a lake to its observed profiles and its weather.

    Parameters
    ----------
    profiles
        A table of time, depth (m) and temperature, or of time and columns such as wtr_0.5; or
        a folder of such tables or of Sea-Bird casts.
    weather
        Tables of time and air_temperature, and of any of shortwave, longwave (W/m²), humidity
        (%), wind (m/s), rain, inflow, inflow_temperature and oxygenation_flow.
    output
        The model to write.
    bathymetry
        A table of depth (or elevation) and area.
    secchi
        The usual Secchi depth, in m.
    until
        The last day to fit, such as 2020-12-31. The rest is scored.
    model
        The default, or one of the paper's networks.
    plot
        Draw the section, series at three depths and the errors in OUTPUT.png.
    """
    check_output(output, profiles, *weather, *filter(None, [process, bathymetry]))
    with on_device(device):
        fitted = lake.fit(
            profiles,
            weather,
            process=process,
            bathymetry=bathymetry,
            secchi=secchi,
            until=until,
            model=model,
            **reading.options(),
        )
        finish_fit(fitted, output, plot)


@app.command
def predict(
    model: Path,
    /,
    *weather: Path,
    output: Output,
    process: Process = None,
    observed: Path | None = None,
    summary: Path | None = None,
    depths: Annotated[list[float] | None, Parameter(consume_multiple=True, negative=())] = None,
    thermocline: Path | None = None,
    samples: Samples = 100,
    seed: Seed = 0,
    device: Device = "cpu",
    reading: Reading = AS_USUAL,
) -> None:
    """Predict every day's profile with its 95% interval, and print the lake's seasons.

    Parameters
    ----------
    model
        A file that `fit` or the pipeline wrote. Of several runs, the first predicts.
    weather
        Tables with the columns that `fit` used.
    output
        A .csv of time, depth, temperature, lower and upper, or a .nc that has everything.
    observed
        Profiles, as for `fit`, that the prediction passes through.
    summary
        A .csv to write each day's thermocline, mixed depth, Schmidt stability, heat content and
        ice to. The dates of stratification and ice go beside it, in SUMMARY_years.csv.
    depths
        In m, as in --depths 0 2.5 10; by default those of the fit.
    thermocline
        A .csv to write the thermocline's time, depth, lower and upper to.
    """
    from thalweg.lake.api import table_of
    from thalweg.lake.stratification import thermocline_of
    from thalweg.lake.summary import Summary, seasons_in_words

    taken = [model, *weather, *filter(None, [process, observed])]
    check_output(output, *taken, suffixes=TABLE_SUFFIXES)
    yearly = summary and summary.parent / f"{summary.stem}_years.csv"
    for table in filter(None, [thermocline, summary, yearly]):
        check_output(table, output, *taken, suffixes=(".csv",))
        taken.append(table)
    with on_device(device):
        fitted = lake.load(model)
        result = fitted.sample(
            weather, process, depths, samples, seed, observed, **reading.options()
        )
    print(seasons_in_words(result))
    if summary or keeps_samples(output):
        print(f"Schmidt stability and heat content are of {fitted.basin}.")
    write(result if keeps_samples(output) else table_of(result), output)
    if thermocline:
        write(thermocline_of(result), thermocline)
    if summary and yearly:
        days, years = Summary.of(result)
        write(days, summary)
        write(years.astype("date32[pyarrow]"), yearly)


@app.command
def forecast(
    model: Path,
    profiles: Path,
    /,
    *weather: Path,
    output: Output,
    process: Process = None,
    asked: Asked = AS_FORECAST,
    reading: Reading = AS_USUAL,
) -> None:
    """Forecast the profiles from the day after the weather's last, and print the chance of
    turnover and of ice.

    Parameters
    ----------
    model
        A file that `fit` or the pipeline wrote.
    profiles
        Those observed so far, as for `fit`.
    weather
        Tables with the weather so far.
    output
        A .csv of time, depth, temperature, lower and upper, or a .nc that has the samples and
        each day's chances too.
    """
    options = asked.options(output, model, profiles, *weather, process) | reading.options()
    asked.finish(lake.load(model).issue(profiles, weather, process=process, **options), output)


@app.command
def hindcast(
    model: Path,
    profiles: Path,
    /,
    *weather: Path,
    output: Output,
    start: From,
    leads: Leads,
    process: Process = None,
    reading: Reading = AS_USUAL,
) -> None:
    """Repeat the forecast on every day of a record, in its own weather.

    Parameters
    ----------
    model
        A file that `fit` or the pipeline wrote.
    profiles
        As for `forecast`.
    weather
        As for `forecast`.
    output
        A .csv of time, lead, depth, temperature, lower and upper.
    """
    check_hindcast(output, model, profiles, *weather, process)
    options = reading.options() | {"process": process}
    finish_hindcast(lake.load(model).hindcast(profiles, weather, start, leads, **options), output)
