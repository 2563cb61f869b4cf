"""How each kind of file that steps exchange is read and written, by its suffix."""

import json
import re
from pathlib import Path
from typing import Any


def load(path: Path) -> Any:
    # The libraries are slow to import, and few steps need them all.
    match path.suffix:
        case ".nc":
            import xarray as xr

            # With it, what is joined to this file would be saved with texts cut to this one's.
            return xr.load_dataset(path, engine="netcdf4").drop_encoding()
        case ".safetensors":
            import safetensors.numpy

            return safetensors.numpy.load_file(path)
        case ".csv":
            import pandas as pd

            return pd.read_csv(path, float_precision="round_trip")
        case ".json":
            return json.loads(path.read_bytes())
    raise ValueError(f"no reader for {path}")


def save(value: Any, path: Path) -> None:
    """A model saves itself. A folder takes a mapping from its files' names to their contents."""
    match path.suffix:
        case _ if hasattr(type(value), "save"):
            value.save(path)
        case "":
            path.mkdir(exist_ok=True)
            for name, contents in value.items():
                save(contents, path / name)
        case ".nc":
            value.to_netcdf(path, engine="netcdf4")
        case ".safetensors":
            import safetensors.numpy

            safetensors.numpy.save_file(value, path)
        case ".csv":
            value.to_csv(path, index=False, lineterminator="\n")
        case ".json":
            path.write_text(json.dumps(value, indent=2, allow_nan=False) + "\n")
        case ".md":
            cells = value.fillna("").map(_as_markdown_text).rename(columns=_as_markdown_text)
            table = cells.to_markdown(index=False, disable_numparse=True)
            path.write_text(table + "\n", encoding="utf-8")
        case ".tex":
            path.write_text(value.to_latex(index=False, escape=True, na_rep=""), encoding="utf-8")
        case ".html":
            path.write_text(value, encoding="utf-8")
        case ".png":
            from PIL import Image

            value.savefig(path, dpi=130)
            # A palette makes a figure a third of the size, in git and in the report.
            Image.open(path).convert("RGB").quantize(dither=Image.Dither.NONE).save(path)
        case _:
            raise ValueError(f"no writer for {path}")


def _as_markdown_text(cell: object) -> str:
    """A user's name must not become a link, a tag, emphasis or another cell."""
    return re.sub(r"([\\`*\[\]<>|&~$]|\b_|_\b)", r"\\\1", " ".join(str(cell).split()))
