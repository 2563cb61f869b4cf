"""The files that commands write."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from thalweg.core.atomic import staged
from thalweg.core.errors import InputError
from thalweg.report.names import as_text

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr
    from matplotlib.figure import Figure

TABLE_SUFFIXES = (".csv", ".nc")


def check_output(output: Path, *inputs: Path, suffixes: tuple[str, ...] = ()) -> None:
    """Refuse before the work starts. A folder among the `inputs` stands for its tables."""
    from thalweg.files.formats import SUFFIXES

    if output.is_dir():
        raise InputError(f"{output} is a folder; name a file to write")
    inside = (file for path in inputs if path.is_dir() for file in path.rglob("*"))
    inputs = (*inputs, *(file for file in inside if file.suffix.lower() in SUFFIXES))
    if output.resolve() in map(Path.resolve, inputs) or (
        output.exists() and any(path.exists() and output.samefile(path) for path in inputs)
    ):
        raise InputError(f"writing {output} would overwrite an input")
    if suffixes and output.suffix.lower() not in suffixes:
        raise InputError(f"{output} must end in {' or '.join(suffixes)}")


def keeps_samples(output: Path) -> bool:
    return output.suffix.lower() == ".nc"


def write(result: "pd.DataFrame | xr.Dataset | Figure", output: Path) -> None:
    import pandas as pd
    import xarray as xr

    with staged(output) as draft:
        if isinstance(result, pd.DataFrame):
            _write_csv(result.reset_index(), draft)
        elif isinstance(result, xr.Dataset):
            try:
                result.to_netcdf(draft)
            except RuntimeError as error:  # how the NetCDF library reports a full disk
                raise InputError(f"could not write {output}: {error}. Is the disk full?") from None
        else:
            result.savefig(draft, dpi=130)
    print(f"Wrote {output}")


def finish_fit(model: Any, output: Path, plot: bool) -> None:
    model.save(output)
    print(f"{model}\nWrote {output}")
    if plot:
        write(model.plot(), output.with_name(f"{output.name}.png"))


def _write_csv(table: "pd.DataFrame", path: Path) -> None:
    """By Arrow, for speed."""
    import pyarrow as pa
    from pyarrow import csv

    if "attribute" in table:
        table["attribute"] = table["attribute"].map(as_text)
    if "time" in table:
        times = table["time"].dt
        if (times.normalize() == table["time"]).all():
            table["time"] = times.tz_localize(None).astype("date32[pyarrow]")
        elif not times.microsecond.any():
            table["time"] = times.as_unit("s")
    csv.write_csv(pa.table(table), path, csv.WriteOptions(quoting_header="none"))
