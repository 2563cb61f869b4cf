"""`thalweg basins`."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import App, Parameter

from thalweg import basins
from thalweg.cli.files import TABLE_SUFFIXES, check_output, finish_fit, keeps_samples, write
from thalweg.cli.forecasts import AS_FORECAST, Asked, From, Leads, check_hindcast, finish_hindcast
from thalweg.cli.options import AS_USUAL, Device, Output, Reading, Samples, Seed
from thalweg.core.registry import DEFAULT, names
from thalweg.core.variables import Forcing
from thalweg.nn.device import on_device
from thalweg.nn.memory import keep_freed_memory
from thalweg.report.names import as_text

app = App(name="basins", help="A basin's attributes from its weather and flow, and flow from them.")


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Units:
    """A gauge's flow.

    Parameters
    ----------
    flow_unit
        Of the flow column, and of predicted flow: mm/day, or such as m3/s, L/s or cfs.
    area
        Of the catchment in km², for flow that is a volume.
    """

    flow_unit: str | None = None
    area: float | None = None


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Gauge(Units):
    until: Annotated[
        str | None, Parameter(help="The last day whose flow is used, such as 2020-12-31.")
    ] = None


AS_CAMELS, IN_MM = Gauge(), Units()
Attributes = Annotated[
    Path | None, Parameter(help="A table of attribute and value, with those that are known.")
]


@app.command
def fit(
    folder: Path,
    /,
    *,
    output: Output,
    model: Literal[names("basins")] = DEFAULT,  # type: ignore[valid-type]
    until: str | None = None,
    members: int = 3,
    steps: int | None = None,
    forcing: Forcing = "maurer_extended",
    plot: bool = True,
    device: Device = "cpu",
    reading: Reading = AS_USUAL,
) -> None:
    """Train on many basins. To try thalweg on one gauge, use the model `camels` instead.

    Parameters
    ----------
    folder
        CAMELS-US, Caravan, or attributes.csv with a column `basin` beside a table for each basin.
    output
        The model to write.
    model
        The default, or one of the paper's.
    until
        The last day to train on, such as 2020-12-31. The rest is scored.
    members
        How many forward networks to average.
    steps
        Gradient steps for each network; by default, as many as the data warrant.
    forcing
        Which weather of a CAMELS-US folder to use.
    plot
        Draw estimated against observed attributes in OUTPUT.png.
    """
    check_output(output, folder)
    keep_freed_memory()
    with on_device(device):
        fitted = basins.fit(
            folder,
            model=model,
            until=until,
            members=members,
            steps=steps,
            forcing=forcing,
            **reading.options(),
        )
    finish_fit(fitted, output, plot)


@app.command
def check(
    folder: Path,
    /,
    *,
    output: Output,
    forcing: Forcing = "maurer_extended",
    device: Device = "cpu",
    reading: Reading = AS_USUAL,
) -> None:
    """Fill the gaps in a table of attributes, and list the values that disagree with the records.

    Parameters
    ----------
    folder
        As for `fit`, with 12 basins or more.
    output
        The filled table, a .csv. What was missing or disagrees is listed in OUTPUT_findings.csv.
    forcing
        Which weather of a CAMELS-US folder to use.
    """
    findings = output.parent / f"{output.stem}_findings.csv"
    for file in (output, findings):
        check_output(file, folder, suffixes=(".csv",))
    keep_freed_memory()
    with on_device(device):
        found = basins.check(folder, forcing=forcing, **reading.options())
    print(found)
    write(found.filled.rename(index=as_text, columns=as_text), output)
    write(found.findings.rename(index=as_text), findings)


@app.command
def attributes(
    model: str,
    /,
    *gauge: Path,
    output: Output,
    samples: Samples = 100,
    flow: Gauge = AS_CAMELS,
    device: Device = "cpu",
    reading: Reading = AS_USUAL,
) -> None:
    """Infer a basin's attributes, with their central 95% intervals.

    Parameters
    ----------
    model
        `camels`, or a file that `fit` wrote.
    gauge
        A year or more of time, rain, temperature and flow. Other weather helps: tmax, tmin,
        shortwave or radiation, vapor_pressure, pet, and a second product's rain_2 and
        temperature_2.
    output
        A .csv of attribute, value, lower and upper, or a .nc that has samples too.
    """
    check_output(output, Path(model), *gauge, suffixes=TABLE_SUFFIXES)
    fitted, options = basins.load(model), asdict(flow) | reading.options()
    with on_device(device):
        if keeps_samples(output):
            write(fitted.sample_attributes(gauge, samples, **options), output)
        else:
            write(fitted.attributes(gauge, **options), output)


@app.command
def predict(
    model: str,
    /,
    *gauge: Path,
    output: Output,
    attributes: Attributes = None,
    samples: Samples = 100,
    seed: Seed = 0,
    flow: Gauge = AS_CAMELS,
    device: Device = "cpu",
    reading: Reading = AS_USUAL,
) -> None:
    """Simulate a basin's flow on every day, with its central 95% interval.

    Parameters
    ----------
    model
        `camels`, or a file that `fit` wrote.
    gauge
        As for `attributes`. The flow may be short, or absent.
    output
        A .csv of time, flow, lower and upper, or a .nc that has sampled hydrographs too.
    """
    check_output(output, Path(model), *gauge, *filter(None, [attributes]), suffixes=TABLE_SUFFIXES)
    fitted, options = basins.load(model), asdict(flow) | reading.options()
    options["attributes"] = attributes
    with on_device(device):
        flows = (
            fitted.sample(gauge, samples, seed, **options)
            if keeps_samples(output)
            else fitted.predict(gauge, **options)
        )
    write(flows, output)
    if flows.attrs:
        from thalweg.uq.flow import listed

        print(f"After {flow.until}: {listed(flows.attrs)}")


@app.command
def forecast(
    model: str,
    /,
    *past: Path,
    output: Output,
    attributes: Attributes = None,
    asked: Asked = AS_FORECAST,
    flow: Units = IN_MM,
    device: Device = "cpu",
    reading: Reading = AS_USUAL,
) -> None:
    """Forecast a basin's flow from the day after the past's last.

    Parameters
    ----------
    model
        `camels`, or a file that `fit` wrote.
    past
        As for `predict`.
    output
        A .csv of time, flow, lower and upper, or a .nc that has sampled hydrographs too.
    """
    options = (
        asked.options(output, Path(model), *past, attributes) | asdict(flow) | reading.options()
    )
    with on_device(device):
        found = basins.load(model).issue(past, attributes=attributes, **options)
    asked.finish(found, output)


@app.command
def hindcast(
    model: str,
    /,
    *gauge: Path,
    output: Output,
    start: From,
    leads: Leads,
    attributes: Attributes = None,
    flow: Units = IN_MM,
    device: Device = "cpu",
    reading: Reading = AS_USUAL,
) -> None:
    """Repeat the forecast on every day of a record, in its own weather.

    Parameters
    ----------
    model
        `camels`, or a file that `fit` wrote.
    gauge
        As for `predict`, with a year or more before --from.
    output
        A .csv of time, lead, flow, lower and upper.
    """
    check_hindcast(output, Path(model), *gauge, attributes)
    options = asdict(flow) | reading.options()
    with on_device(device):
        found = basins.load(model).hindcast(gauge, start, leads, attributes, **options)
    finish_hindcast(found, output)
