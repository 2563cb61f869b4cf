"""The entry point. Commands import what they need when called, so that help is quick."""

import atexit
import gc
import json
import sys
import warnings
from pathlib import Path

from cyclopts import App

from thalweg.cli import basins, lake, runoff
from thalweg.core.errors import InputError

app = App(name="thalweg", help="Water models with honest uncertainty.")
app.command(lake.app)
app.command(runoff.app)
app.command(basins.app)


@app.command
def init(folder: Path, /, *, public: bool = False) -> None:
    """Create a pipeline project, with git and DVC ready.

    Parameters
    ----------
    folder
        A new or empty folder.
    public
        Start from the studies on public data, in place of an example for files of your own.
    """
    from thalweg.project.create import create

    create(folder, public)
    print(f"Created {folder}. There, run `snakemake demo`, or add your data to params.yaml.")


@app.command
def upgrade(folder: Path, /) -> None:
    """Bring a project of an earlier thalweg up to date, keeping its parameters, data and edits.

    Parameters
    ----------
    folder
        The project, with its params.yaml.
    """
    from thalweg.project.upgrade import upgrade

    print("\n".join(upgrade(folder)))


@app.command
def trace(file: Path, /) -> None:
    """Print, as JSON, the parameters, checksums, code and libraries behind a result.

    Parameters
    ----------
    file
        A table, figure or model that the pipeline made.
    """
    from thalweg.pipeline.trace import trace

    print(json.dumps(trace(file), indent=2))


def main(command: str | None = None) -> None:
    if command is None:  # as a program: importing the libraries makes many objects, little garbage
        gc.set_threshold(1_000_000)
        atexit.register(gc.freeze)
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"  # type: ignore[assignment]
    try:
        app(command, result_action="return_none")
    except FileNotFoundError as error:
        sys.exit(f"Error: there is no {error.filename}" if error.filename else f"Error: {error}")
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
