"""The table and the figure of a study's hindcasts."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from thalweg.report.names import PAST_YEARS, as_text, label
from thalweg.report.style import COLOURS, legend_below, styled, wrapped_panels

HEADINGS = {"nse": "NSE", "rmse_pooled": "RMSE (°C)", "crps": "CRPS", "coverage": "Coverage"}
KEYS = ["Data", "Weather ahead", "Lead (steps)", "Model"]


def exhibits(hindcasts: list[dict[str, dict[str, float]]], names: list[str]) -> dict[str, Any]:
    rows: dict[tuple, dict[str, float]] = {}
    for name, scores in zip(names, hindcasts, strict=True):
        data = as_text(label(name.removesuffix(PAST_YEARS)))
        weather = "past years'" if name.endswith(PAST_YEARS) else "observed"
        cells = [(*key.rpartition("_"), model) for model in scores for key in scores[model]]
        for metric, _, lead, model in sorted(cells, key=lambda cell: int(cell[2])):
            row = rows.setdefault((data, weather, int(lead), model), {})
            row[HEADINGS[metric]] = scores[model][f"{metric}_{lead}"]
    index = pd.MultiIndex.from_tuples(list(rows), names=KEYS)
    table = pd.DataFrame(list(rows.values()), index, dtype=float)
    text = table.map("{:.3f}".format).where(table.notna(), "").rename(index=label, level="Model")
    return {"forecast": text.reset_index(), "leads": _figure(table)}


@styled
def _figure(table: pd.DataFrame) -> Figure:
    groups = table.groupby(KEYS[:2], sort=False)
    figure, axes = wrapped_panels(max(groups.ngroups, 1), 3, (3.6, 2.8))
    for ax, ((data, weather), rows) in zip(axes, groups, strict=False):
        skill = rows.iloc[:, 0].droplevel(KEYS[:2])
        for model, line in skill.groupby("Model", sort=False):
            ax.plot(
                line.droplevel("Model"), "o-", color=COLOURS[str(model)], label=label(str(model))
            )
        ax.set(title=f"{data}, {weather} weather", xlabel="Lead (steps)", ylabel=skill.name)
        ax.set_ylim(bottom=max(ax.get_ylim()[0], min(skill.max(), 0) - 0.5))
    if groups.ngroups:
        legend_below(figure, axes)
    return figure
