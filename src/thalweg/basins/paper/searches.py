"""Which settings are tuned on which model. Planning reads this, so it imports no library."""

from thalweg.core import registry

FURTHER = {"further_steps": (0.03, 0.25), "further_rate": (0.01, 1)}
RANGES: dict[str, dict[str, tuple[float, float]]] = {
    "kgssl": {"reconstruction": (0.01, 10), "contrastive": (0.01, 10), "inverse": (1, 100)},
    "bim": {"penalty": (0.01, 10), "prior": (0.03, 3)},
    "kgssl_ubl": FURTHER,
    "bim_ubl": FURTHER,
}


def searches_of(model: str) -> list[str]:
    """The models whose searches decide this one's settings. All share KGSSL's loss weights and a
    control shares UBL's phase, so that two models differ only in what is compared."""
    options = registry.entry("basins", model).options
    if "control_of" in options:
        return searches_of(options["control_of"])
    earlier = searches_of(options["after"]) if "after" in options else ["kgssl"]
    return earlier + [model] * (model in RANGES and model not in earlier)


def searches_before(model: str) -> list[str]:
    """Those that this model's own search starts from. Only UBL's has to wait for others."""
    after = registry.entry("basins", model).options.get("after")
    return searches_of(after) if after else []
