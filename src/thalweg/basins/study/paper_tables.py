"""The tables of what tuning chose, of BIM's convergence, and of recovered attributes."""

import pandas as pd

from thalweg.basins.paper.searches import RANGES
from thalweg.basins.settings import Tuned
from thalweg.report.names import label

TOLERANCE = 0.1  # by which a posterior that is learnt again may differ from the trained one
MEASURES = {"divergence": ("KL", "{:.0f}"), "epistemic": ("Epistemic", "{:.3f}")}
RECOVERY_COLUMNS = {
    "hidden": "Hidden: MSE",
    "hidden_mean": "MSE of the mean",
    "coverage": "Coverage",
    "corrupted": "Corrupted: MSE",
    "corrupted_given": "MSE as given",
    "caught": "Flagged",
    "false_alarms": "Intact: flagged",
}


def tables(
    searches: list[dict[str, float]],
    posterior: list[dict[str, dict[str, float]]],
    recoveries: list[dict[str, float]],
    cases: list[tuple[int, str]],
) -> dict[str, pd.DataFrame]:
    """`searches` are in the order of RANGES, and `cases` has each recovery's share and model."""
    index = pd.MultiIndex.from_tuples(
        [(f"{hidden}%", label(model)) for hidden, model in cases], names=["Hidden", "Model"]
    )
    recovery = pd.DataFrame(recoveries, index, list(RECOVERY_COLUMNS))
    recovery = recovery.map("{:.3f}".format).where(recovery.notna(), "")
    return {
        "tuning": _tuning(searches),
        "posterior": pd.DataFrame({"Run": i, **_posterior(run)} for i, run in enumerate(posterior)),
        "recovery": recovery.rename(columns=RECOVERY_COLUMNS).reset_index(),
    }


def _tuning(searches: list[dict[str, float]]) -> pd.DataFrame:
    rows = [
        [
            label(model),
            name,
            f"{low:g} to {high:g}",
            f"{getattr(Tuned(), name):g}",
            f"{found[name]:.3g}",
        ]
        for (model, ranges), found in zip(RANGES.items(), searches, strict=True)
        for name, (low, high) in ranges.items()
    ]
    return pd.DataFrame(rows, columns=["Tuned on", "Setting", "Range", "First trial", "Chosen"])


def _posterior(run: dict[str, dict[str, float]]) -> dict[str, str]:
    found = pd.DataFrame(run)
    off = (found.div(found["trained"], axis=0) - 1).abs()
    return {
        f"{heading}, {start if start == 'trained' else f'from {start}'}": form.format(
            values[measure]
        )
        for measure, (heading, form) in MEASURES.items()
        for start, values in run.items()
    } | {"Converged": "yes" if (off <= TOLERANCE).all(axis=None) else "no"}
