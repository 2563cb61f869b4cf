"""A whole basins model as one file: the inverse model and the forward members."""

from pathlib import Path
from typing import Literal

import xarray as xr

from thalweg.basins.paper.settings import Inverse
from thalweg.core import stored
from thalweg.core.settings import Settings
from thalweg.core.stored import Weights

STUDY = "basins"

Kind = Literal["thalweg", "kgssl", "bim", "vae", "concrete_dropout", "kgssl_ubl", "bim_ubl"]


class Contents(Settings):
    """`widening` is the factor on a gauge's errors where its flow was not fitted. `scores`
    are the basins' medians after `until`, if there were flows to score."""

    kind: Kind
    attributes: list[str]
    widening: float = 1
    inverse: Inverse | None = None
    scores: dict[str, float] = {}


def save(path: Path, contents: Contents, inverse: Weights, members: list[Weights]) -> None:
    stored.save_weights(path, STUDY, contents, [inverse, *members])


def load(path: Path) -> tuple[Contents, Weights, list[Weights]]:
    contents, (inverse, *members) = stored.load_weights(path, STUDY, Contents)
    return contents, inverse, members


def export(
    basins: xr.Dataset, inverse: Weights, members: list[Weights], flows: xr.Dataset, out: Path
) -> None:
    """The study's default model, as the package ships it."""
    names = basins["attribute"].values.tolist()
    contents = Contents(kind="thalweg", attributes=names, widening=flows["widening"].item())
    save(out, contents, inverse, members)
