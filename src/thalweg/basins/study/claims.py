"""The claims of Sharma et al. (2023), each beside our measurement."""

import pandas as pd

from thalweg.report.names import label

RIVALS = ["vae", "concrete_dropout"]
SAMPLING = ["bim", *RIVALS]


def check(attributes: pd.DataFrame, flow: pd.DataFrame) -> pd.DataFrame:
    """From the scores (model, metric) on the unseen basins. A claim holds in direction if the
    change has the claimed sign, whatever its size."""
    a = attributes

    def change(scores: pd.Series, new: str, *old: str) -> float:
        before = scores[list(old)].mean()
        return (scores[new] - before) / abs(before)

    sized = {
        "BIM beats KGSSL on attribute NSE": (0.03, change(a["nse"], "bim", "kgssl")),
        "BIM beats KGSSL on flow NSE": (0.06, change(flow["nse"], "bim", "kgssl")),
        "BIM is more dispersed than its rivals": (0.10, change(a["dispersion"], "bim", *RIVALS)),
        "BIM covers more than its rivals": (0.13, change(a["coverage"], "bim", *RIVALS)),
        "UBL cuts BIM's temporal uncertainty": (-0.17, change(a["temporal"], "bim_ubl", "bim")),
        "UBL cuts BIM's epistemic uncertainty": (-0.36, change(a["epistemic"], "bim_ubl", "bim")),
    }
    rows = [
        [claim, f"{published:+.0%}", f"{measured:+.1%}", published * measured > 0]
        for claim, (published, measured) in sized.items()
    ]

    def add(claim: str, scores: pd.Series, holds: bool) -> None:
        listed = ", ".join(f"{label(str(name))} {value:.3f}" for name, value in scores.items())
        rows.append([claim, "", listed, holds])

    covers, spread = a["coverage"][["bim", "bim_ubl"]], a["sharpness"][SAMPLING]
    add("UBL improves BIM's coverage", covers, abs(covers - 0.95).idxmin() == "bim_ubl")
    for what, scores in {"attribute": a["nse"][SAMPLING], "flow": flow["nse"][SAMPLING]}.items():
        add(
            f"The VAE and concrete dropout have a lower {what} NSE",
            scores,
            scores.idxmax() == "bim",
        )
    add("The VAE is the most uncertain", spread, spread.idxmax() == "vae")
    add("Concrete dropout is sharper than BIM", spread, spread["concrete_dropout"] < spread["bim"])
    for claim, metrics in {
        "BIM is surer of reconstructions than of attributes": ["reconstruction", "epistemic"],
        "BIM is surer inside the observed range": ["spread_inside", "spread_outside"],
    }.items():
        pair = a.loc["bim"][metrics]
        if pair.notna().all():  # there may be no estimate outside the range
            add(claim, pair, pair.iloc[0] < pair.iloc[1])

    table = pd.DataFrame(rows, columns=["Claim", "Published", "Measured", "Holds in direction"])
    return table.replace({"Holds in direction": {True: "yes", False: "no"}})
