"""Every model, once. The parameters, the commands, the figures and the recipes all read this.
It imports no library, so that `--help` and planning are quick."""

import sys
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

from thalweg.core.errors import InputError

DEFAULT = "thalweg"

# Okabe and Ito's colours, which colour-blind readers can tell apart.
ORANGE, SKY, GREEN, BLUE = "#E69F00", "#56B4E9", "#009E73", "#0072B2"
RED, PINK, YELLOW, GREY, BLACK = "#D55E00", "#CC79A7", "#F0E442", "#777777", "#000000"


class Entry(NamedTuple):
    """`module` lies in the study's package. A variant shares another model's module, and
    differs in the `options` that this is given."""

    study: str
    name: str
    label: str
    colour: str
    module: str
    options: dict[str, Any] = {}

    def load(self) -> ModuleType:
        sys.audit("thalweg.model", self)
        return import_module(f"thalweg.{self.study}.{self.module}")


MODELS = [
    Entry("lake", "lstm", "LSTM", ORANGE, "paper.lstm"),
    Entry("lake", "pgl", "PGL-LSTM", PINK, "paper.pgl"),
    Entry("lake", "pga", "PGA-LSTM", GREEN, "paper.pga"),
    Entry("lake", "thalweg", "thalweg", BLUE, "default.fit"),
    Entry("lake", "thalweg_no_glm", "thalweg without GLM", SKY, "default.fit", {"process": False}),
    Entry("lake", "normals", "Seasonal normals", RED, "paper.normals", {"process": False}),
    # ------------------------------------------------------------------------------------------
    Entry("runoff", "thalweg", "thalweg", BLUE, "default.method"),
    Entry("runoff", "modpods", "modpods", ORANGE, "paper.modpods"),
    Entry("runoff", "modpods_tpe", "modpods (TPE)", PINK, "paper.modpods", {"search": "tpe"}),
    Entry("runoff", "pattern", "Dry-weather pattern", GREY, "paper.pattern"),
    Entry("runoff", "rtk", "RTK", GREEN, "paper.rtk"),
    # ------------------------------------------------------------------------------------------
    Entry("basins", "kgssl", "KGSSL", GREY, "paper.model", {"layer": "Layer"}),
    Entry("basins", "bim", "BIM", GREEN, "paper.model", {"layer": "BayesByBackprop"}),
    Entry("basins", "vae", "VAE", ORANGE, "paper.model", {"layer": "Variational"}),
    Entry(
        "basins",
        "concrete_dropout",
        "Concrete dropout",
        PINK,
        "paper.model",
        {"layer": "ConcreteDropout"},
    ),
    Entry("basins", "kgssl_ubl", "KGSSL + UBL", BLACK, "paper.model", {"after": "kgssl"}),
    Entry("basins", "bim_ubl", "BIM + UBL", SKY, "paper.model", {"after": "bim"}),
    Entry(
        "basins",
        "kgssl_longer",
        "KGSSL, trained on",
        YELLOW,
        "paper.model",
        {"after": "kgssl", "control_of": "kgssl_ubl"},
    ),
    Entry(
        "basins",
        "bim_longer",
        "BIM, trained on",
        RED,
        "paper.model",
        {"after": "bim", "control_of": "bim_ubl"},
    ),
    Entry("basins", "thalweg", "thalweg", BLUE, "default.model"),
]


def names(study: str) -> tuple[str, ...]:
    return tuple(model.name for model in MODELS if model.study == study)


def entry(study: str, name: str) -> Entry:
    for model in MODELS:
        if (model.study, model.name) == (study, name):
            sys.audit("thalweg.model", model)  # a job of the pipeline notes the lines that it uses
            return model
    raise InputError(f"{study} has no model {name!r}; it has: {', '.join(names(study))}")
