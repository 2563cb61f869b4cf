"""The files that commands write."""

from pathlib import Path
from typing import TYPE_CHECKING

from thalweg.atomic import staged
from thalweg.errors import InputError
from thalweg.report.names import as_text

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr
    from matplotlib.figure import Figure

TABLE_SUFFIXES = (".csv", ".nc")
READ_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet", ".nc")


def check_output(output: Path, *inputs: Path, suffixes: tuple[str, ...] = ()) -> None:
    """Refuse before the work starts."""
    if output.is_dir():
        raise InputError(f"{output} is a folder; name a file to write")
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
            (result.rename(index=as_text) if result.index.name == "attribute" else result).to_csv(
                draft
            )
        elif isinstance(result, xr.Dataset):
            result.to_netcdf(draft)
        else:
            result.savefig(draft, dpi=130)
    print(f"Wrote {output}")
