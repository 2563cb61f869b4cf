"""Fits a whole model, inverse and forward, to a user's basins."""

import pkgutil

import xarray as xr

from thalweg.basins.default import attributes as inference
from thalweg.basins.default import flow as hybrid
from thalweg.basins.default.embedding import embed, withheld
from thalweg.basins.gauge import find_widening
from thalweg.basins.paper import attributes as inverse_sample
from thalweg.basins.paper import flow as plain
from thalweg.basins.paper import training as inverse_fit
from thalweg.basins.paper import ubl
from thalweg.basins.paper.layers import LAYERS
from thalweg.basins.paper.settings import Inverse
from thalweg.basins.saved import Contents, Kind
from thalweg.basins.settings import Forward, SmallForward
from thalweg.core.stored import Weights
from thalweg.nn.memory import keep_freed_memory
from thalweg.nn.stochastic import Layer

FLOWS_PER_STEP = 240  # the benchmark's 531 basins then get the default number of steps
MIN_INVERSE_STEPS = 500
MIN_FORWARD_STEPS = 150  # on a few basins, many more only learn their training years by heart


def assemble(
    basins: xr.Dataset, kind: Kind, members: int, steps: int | None
) -> tuple[Contents, Weights, list[Weights], xr.Dataset]:
    """The model's parts, and its estimates beside the `observed` attributes. `steps` is for each
    network; by default fewer data get fewer."""
    keep_freed_memory()
    names = basins["attribute"].values.tolist()

    def steps_for(usual: int, least: int = MIN_FORWARD_STEPS) -> int:
        return steps or min(max(int(basins["flow"].count()) // FLOWS_PER_STEP, least), usual)

    if kind == "thalweg":
        inverse, embedded = inference.fit(basins), embed(basins)
        settings = Forward(steps=steps_for(Forward().steps))
        networks = [hybrid.fit(basins, embedded, member, settings) for member in range(members)]
        inputs = hybrid.inputs(basins, embedded, basins["attributes"].values)
        fitted = hybrid.simulate(networks, inputs).mean(axis=0)
        widening = find_widening(fitted, basins["flow"].values, withheld(basins))
        contents = Contents(kind=kind, attributes=names, widening=widening)
        estimates = inference.sample(basins, inverse, 1, "all")
        return contents, inverse, networks, estimates.assign(observed=basins["attributes"])

    layer, published = layer_of(kind), Inverse(steps=steps_for(Inverse().steps, MIN_INVERSE_STEPS))
    inverse = inverse_fit.fit(basins, {}, layer, "all", 0, published)
    if kind.endswith("_ubl"):
        inverse = ubl.fit(basins, inverse, {}, layer, "all", 0, published)
    estimates = inverse_sample.sample(basins, inverse, layer, 30, published)
    small = SmallForward(steps=steps_for(SmallForward().steps))
    networks = [plain.fit(basins, kind, "all", m, small, estimates) for m in range(members)]
    contents = Contents(kind=kind, attributes=names, inverse=published)
    return contents, inverse, networks, estimates.assign(observed=basins["attributes"])


def layer_of(kind: Kind) -> type[Layer]:
    return pkgutil.resolve_name(LAYERS[kind.removesuffix("_ubl")])
