"""The default inverse model: a basin's record → its signatures → its attributes.

It has an inference on rain, air temperature and flow alone, which is learnt from every weather
product, and one on all the weather. Radiation, humidity and the daily range tell more, but differ
far more between products. So each basin gets the inference that is surer of it.
"""

import numpy as np
import pandas as pd
import torch
import xarray as xr
from torch import Tensor

from thalweg.basins.default import inference
from thalweg.basins.default.inference import Cases, Inference
from thalweg.basins.default.signatures import BEYOND_RAIN_AND_AIR, signatures
from thalweg.basins.default.support import Support
from thalweg.basins.forward import tensor
from thalweg.basins.variables import YEAR, viewed, weather_in
from thalweg.core.errors import InputError
from thalweg.core.stored import Weights
from thalweg.core.variables import MAX_BASINS
from thalweg.nn.training import export

SHORT_RECORDS = 6  # single years drawn from each basin, to see what a short record gets wrong
MIN_BASINS = 12
FULL, BASIC, TAKES = "full", "basic", "takes"


def fit(basins: xr.Dataset, for_others: bool = True) -> Weights:
    """If it is not `for_others`, whose weather may differ, one inference is enough."""
    if not MIN_BASINS <= (count := basins.sizes["basin"]) <= MAX_BASINS:
        raise InputError(f"need {MIN_BASINS} to {MAX_BASINS:,} basins, not {count:,}")
    first, names = _cases(viewed(basins, "first"), basins), list(basins["attribute"].values)
    is_extra = _is_extra(signatures(basins.isel(basin=[0])))
    is_common = first.whole.isfinite().float().mean(0).numpy(force=True) >= 0.5
    every = first
    if for_others and (second := viewed(basins, "second")).sizes["basin"]:
        pairs = zip(first._asdict().items(), _cases(second, basins), strict=True)
        every = Cases(*(torch.cat([a, b], dim=int(name == "single")) for (name, a), b in pairs))
    parts = {FULL: (first, is_common | ~is_extra)} if (is_common & is_extra).any() else {}
    if for_others or not parts:
        parts[BASIC] = every, ~is_extra
    weights: Weights = {}
    for part, (cases, takes) in parts.items():
        cases = cases._replace(whole=cases.whole[:, takes], single=cases.single[..., takes])
        found = export(inference.fit(cases, names)) | {TAKES: np.flatnonzero(takes)}
        weights |= {f"{part}/{name}": values for name, values in found.items()}
    return weights


def sample(
    basins: xr.Dataset,
    weights: Weights,
    samples: int,
    names: list[str] | None = None,
    known: np.ndarray | None = None,
) -> xr.Dataset:
    """`value`, `lower`, `upper` and `samples` of each attribute, and whether a basin is `unusual`.
    `names` are the signatures that the model was fitted with. `known` marks the basins that it was
    fitted to, which then get their out-of-fold values."""
    found = signatures(basins, by_calendar=_is_format_1(weights))
    found, years = found.sel(signature=names or slice(None)), _years(basins)
    results = []
    for model, takes in _inferences(weights):
        own = found[:, takes]
        lacks_weather = own[:, _is_extra(own)].isnull().values.sum(1) > _is_extra(own).sum() / 8
        if lacks_weather.all() and not _is_format_1(weights):
            continue
        guess = model.guess(tensor(own.values), years)
        mean, spread = guess.mean, model.spread(guess, years)
        unusual = model.novelty(guess.distance, years)[1].numpy(force=True)
        if known is not None:
            mean[known], spread[known] = (
                each[: known.sum()] for each in (model.out_of_fold, model.out_of_fold_spread)
            )
        doubt = (spread * model.errors.std(0)).mean(1).numpy(force=True)
        doubt += 1e3 * unusual + 1e6 * lacks_weather
        results.append(_estimates(model, mean, spread, samples, basins, unusual, doubt))
    every = xr.concat(results, "inference")
    chosen = every.isel(inference=every["doubt"].argmin("inference")).drop_vars("doubt")
    if _is_format_1(weights):
        chosen = chosen.assign(_within_limits(chosen.drop_vars("unusual"), model))
    return chosen.transpose("basin", ...)


def skill(weights: Weights) -> np.ndarray:
    """Each attribute's NSE on held-out basins, with all the weather."""
    if not _is_format_1(weights):
        return _inferences(weights)[0][0].skill.numpy(force=True)
    errors = (weights["out_of_fold"] - weights["processes.y"].T) ** 2
    return 1 - np.mean(errors, axis=0, where=weights["processes.missing"].T == 0)


def support_of(weights: Weights) -> Support:
    return _inferences(weights)[0][0].support


def _inferences(weights: Weights) -> list[tuple[Inference, np.ndarray | slice]]:
    """Each with the places of the signatures that it takes."""
    if _is_format_1(weights):
        return [(inference.load(weights), slice(None))]
    parts: dict[str, Weights] = {FULL: {}, BASIC: {}}
    for key, values in weights.items():
        part, name = key.split("/")
        parts[part][name] = values
    takes = {name: part.pop(TAKES) for name, part in parts.items() if part}
    return [(inference.load(parts[name]), places) for name, places in takes.items()]


def _estimates(
    model: Inference,
    mean: Tensor,
    spread: Tensor,
    samples: int,
    basins: xr.Dataset,
    unusual: np.ndarray,
    doubt: np.ndarray,
) -> xr.Dataset:
    lower, upper = model.bounds(mean, spread)
    fields = {"value": model.value(mean, spread), "lower": lower, "upper": upper}
    fields["samples"] = model.drawn(mean, spread, samples)
    result = xr.Dataset(coords={name: basins[name].values for name in ("basin", "attribute")})
    for name, values in fields.items():
        result[name] = (
            ("sample", "basin", "attribute")[-values.ndim :],
            values.double().numpy(force=True),
        )
    return result.assign(unusual=("basin", unusual), doubt=("basin", doubt))


def _cases(seen: xr.Dataset, basins: xr.Dataset) -> Cases:
    """`seen` is a view of the `basins`."""
    single = [signatures(_one_year(seen, seed)).values for seed in range(SHORT_RECORDS)]
    return Cases(
        torch.tensor(basins.indexes["basin"].get_indexer(seen.indexes["basin"])),
        tensor(signatures(seen).values),
        tensor(np.stack(single)),
        _years(seen),
        tensor(seen["attributes"].values),
    )


def _is_extra(found: xr.DataArray) -> np.ndarray:
    return pd.Index(found["signature"].values).str.contains(BEYOND_RAIN_AND_AIR)


def _years(basins: xr.Dataset) -> Tensor:
    return tensor((basins["flow"] + basins["rain"]).count("time").values / YEAR)


def _one_year(basins: xr.Dataset, seed: int) -> xr.Dataset:
    """Each basin cut to one random year of its flow record."""
    rank = basins["flow"].notnull().cumsum("time", dtype="int32")
    share = xr.DataArray(np.random.default_rng(seed).random(basins.sizes["basin"]), dims="basin")
    start = share * (rank.max("time") - YEAR).clip(0)
    return basins[[*weather_in(basins), "flow"]].where((start < rank) & (rank <= start + YEAR))


def _is_format_1(weights: Weights) -> bool:
    return "errors" in weights


def _within_limits(found: xr.Dataset, model: Inference) -> xr.Dataset:
    """Format 1 was fitted without a support, so its values are cut off at it."""
    support = Support(found.sizes["attribute"])
    support.fit(model.attribute_scale.undo(model.processes.y.T), found["attribute"].values.tolist())
    return found.clip(
        *(xr.DataArray(end.numpy(force=True), dims="attribute") for end in support.ends)
    )
