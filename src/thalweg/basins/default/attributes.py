"""The default inverse model: Gaussian processes on signatures, with errors from cross-validation.

attributes = mean + spread·z. The spread is the process's standard deviation, enlarged for a basin
unlike the known ones and for a short record. z is the vector of standardised errors of a held-out
basin, which keeps their skew and their correlation.
"""

from typing import NamedTuple

import numpy as np
import torch
import xarray as xr
from scipy.cluster.hierarchy import fcluster, linkage
from torch import Tensor, nn

from thalweg.basins.default.gaussian_process import Processes
from thalweg.basins.default.signatures import signatures
from thalweg.basins.variables import YEAR
from thalweg.core.errors import InputError
from thalweg.core.progress import progress
from thalweg.core.stored import Weights
from thalweg.nn.sequence import Standardise
from thalweg.nn.training import export, restore
from thalweg.uq.intervals import LEVEL, interval

STEPS = 30
FOLDS = 5
REGIONS = 5  # groups of alike basins, held out in turn to see how errors grow with novelty
NEIGHBOURS = 3
SHORT_RECORDS = 6  # single years drawn from each basin, to see what a short record gets wrong
MIN_BASINS = 12
MAX_BASINS = 2000  # memory grows with the square


class Guess(NamedTuple):
    """Standardised `mean` and `deviation` (basin, attribute), and the `distance` (basin,) to the
    nearest known basins."""

    mean: Tensor
    deviation: Tensor
    distance: Tensor


class Inference(nn.Module):
    errors: Tensor  # z of each known basin
    out_of_fold: Tensor  # its attributes, as estimated without it
    distances: Tensor  # (full record, one year) × (usual, extreme) among held-out basins
    growth: Tensor  # the power of the novelty by which errors grow
    short_variance: Tensor  # what a record of one year adds
    years: Tensor
    feature_covariance: Tensor  # between basins
    short_bias: Tensor  # of the features of one year, against those of the full record
    short_covariance: Tensor

    def __init__(self, basins: int, features: int, attributes: int) -> None:
        super().__init__()
        self.feature_scale, self.attribute_scale = Standardise(features), Standardise(attributes)
        self.processes = Processes(basins, features, attributes)
        shapes: dict[str, tuple[int, ...]] = {
            "errors": (basins, attributes),
            "out_of_fold": (basins, attributes),
            "distances": (2, 2),
            "growth": (),
            "short_variance": (attributes,),
            "years": (),
            "feature_covariance": (features, features),
            "short_bias": (features,),
            "short_covariance": (features, features),
        }
        for name, shape in shapes.items():
            self.register_buffer(name, torch.zeros(shape))

    def features(self, found: xr.DataArray) -> Tensor:
        """Standardised, with far tails drawn in so that no single one decides a distance."""
        return 2 * torch.asinh(self.feature_scale(_tensor(found.values)) / 2)

    def denoised(self, x: Tensor, years: Tensor) -> Tensor:
        """The features to expect of a full record, given those of `years` (a Wiener filter)."""
        share = self._shortness(years)[:, None]
        noise = share[..., None] * self.short_covariance
        centred = (x - share * self.short_bias)[..., None]
        error = noise @ torch.linalg.solve(self.feature_covariance + noise, centred)
        return (centred - error)[..., 0]

    def novelty(self, distance: Tensor, years: Tensor) -> tuple[Tensor, Tensor]:
        """The distance in multiples of the usual one for a record that long, and whether it is
        beyond that of nearly all held-out basins."""
        usual, extreme = self.distances[0, :, None].lerp(
            self.distances[1, :, None], self._shortness(years)
        )
        return (distance / usual).clamp(min=1), distance > extreme

    def spread(self, guess: Guess, years: Tensor) -> Tensor:
        widening = self.novelty(guess.distance, years)[0][:, None] ** self.growth
        short = self._shortness(years)[:, None] * self.short_variance
        return ((widening * guess.deviation) ** 2 + short).sqrt()

    def _shortness(self, years: Tensor) -> Tensor:
        """1 for one year, 0 from the known basins' length on."""
        return ((1 / years - 1 / self.years) / (1 - 1 / self.years)).clamp(0, 1)


def fit(basins: xr.Dataset) -> Weights:
    if not MIN_BASINS <= basins.sizes["basin"] <= MAX_BASINS:
        raise InputError(f"need {MIN_BASINS} to {MAX_BASINS} basins, not {basins.sizes['basin']}")
    found = signatures(basins)
    raw, attributes = _tensor(found.values), _tensor(basins["attributes"].values)
    model = Inference(len(raw), raw.shape[1], attributes.shape[1])
    model.feature_scale.fit(raw)
    model.attribute_scale.fit(attributes)
    x = model.features(found)
    y = model.attribute_scale(attributes).where(attributes.isfinite(), torch.nan)
    model.processes.fit(x, y, STEPS)
    model.years = _years(basins).median().clamp(min=2)
    single_years = (signatures(_one_year(basins, seed)) for seed in range(SHORT_RECORDS))
    x_short, *others = map(model.features, single_years)
    noise = torch.cat([other - x for other in others])
    model.short_bias, model.short_covariance = noise.mean(0), noise.T.cov()
    model.feature_covariance = x.T.cov() + 0.01 * torch.eye(x.shape[1])
    _calibrate(model, x, model.denoised(x_short, torch.ones(len(x))), y)
    return export(model)


def sample(
    basins: xr.Dataset,
    weights: Weights,
    samples: int,
    names: list[str] | None = None,
    known: np.ndarray | None = None,
) -> xr.Dataset:
    """`value`, `lower`, `upper` and `samples` of each attribute, and whether a basin is `unusual`.
    `names` are the signatures that the model takes, if not all. `known` marks the basins that it
    was fitted to, which then get their out-of-fold values."""
    count, features = weights["processes.x"].shape
    model = Inference(count, features, weights["errors"].shape[1])
    restore(model, weights)
    years = _years(basins)
    x = model.features(signatures(basins).sel(signature=names or slice(None)))
    guess = _guess(model.processes, model.denoised(x, years))
    spread, mean = model.spread(guess, years), guess.mean
    if known is not None:
        mean[known] = model.out_of_fold
    rows = np.random.default_rng(0).permutation(max(samples, len(model.errors)))[:samples]
    bounds = _tensor(interval(model.errors.numpy(force=True)))

    seen = model.attribute_scale.undo(model.processes.y.T).numpy(force=True)
    limits = _limits(seen, basins["attribute"].values)
    fields = {"value": 0 * bounds[0], "lower": bounds[0], "upper": bounds[1]}
    fields["samples"] = model.errors[rows % len(model.errors), None]
    result = xr.Dataset(coords={"basin": basins["basin"], "attribute": basins["attribute"]})
    for name, z in fields.items():
        values = model.attribute_scale.undo(mean + spread * z).numpy(force=True).clip(*limits)
        result[name] = ("sample", "basin", "attribute")[-values.ndim :], values
    result["unusual"] = "basin", model.novelty(guess.distance, years)[1].numpy(force=True)
    return result.transpose("basin", ...)


def _calibrate(model: Inference, x: Tensor, x_short: Tensor, y: Tensor) -> None:
    full, short = _cross_validate(x, y, torch.arange(len(x)) % FOLDS, x_short)
    regions = fcluster(linkage(x.numpy(force=True), "ward"), REGIONS, "maxclust")
    (far,) = _cross_validate(x, y, torch.tensor(regions))
    levels = torch.tensor([0.75, 0.99])
    model.distances = torch.stack([guess.distance.quantile(levels) for guess in (full, short)])
    model.out_of_fold = full.mean
    long_record, one_year = model.years.expand(len(x)), torch.ones(len(x))

    def errors(guess: Guess, years: Tensor) -> Tensor:
        return (y - guess.mean) / model.spread(guess, years)

    z = errors(full, long_record)
    model.errors = z.where(z.isfinite(), _tensor(np.random.default_rng(0).normal(size=z.shape)))
    lower, upper = _tensor(interval(model.errors.numpy(force=True)))

    def covered(guess: Guess, years: Tensor) -> Tensor:
        """By attribute, within the bounds that the full records give."""
        z = errors(guess, years)
        return ((lower <= z) & (z <= upper)).float().where(z.isfinite(), torch.nan).nanmean(0)

    # Each is raised until its own kind of held-out basin is covered.
    while model.growth < 3 and covered(far, long_record).nanmean() < LEVEL:
        model.growth += 0.1
    # Filtered features lie nearer the known ones, which must not make a short record surer.
    lost = (model.spread(full, long_record) ** 2 - model.spread(short, one_year) ** 2).mean(0)
    model.short_variance = lost.clamp(min=0) + (short.mean - full.mean).square().mean(0) / 2
    for _ in range(40):
        model.short_variance *= torch.where(covered(short, one_year) < LEVEL, 1.2, 1)


def _cross_validate(x: Tensor, y: Tensor, folds: Tensor, *others: Tensor) -> list[Guess]:
    """Guesses from `x` and from `others` for the same basins, each by a fit without its fold."""
    results = [
        Guess(torch.zeros_like(y), torch.zeros_like(y), torch.zeros(len(x))) for _ in (x, *others)
    ]
    for fold in progress(folds.unique(), "Holding out basins"):
        held = folds == fold
        processes = Processes(int((~held).sum()), x.shape[1], y.shape[1])
        processes.fit(x[~held], y[~held], STEPS)
        for result, features in zip(results, (x, *others), strict=True):
            for whole, part in zip(result, _guess(processes, features[held]), strict=True):
                whole[held] = part
    return results


def _guess(processes: Processes, x: Tensor) -> Guess:
    nearest = torch.cdist(x, processes.x).topk(min(NEIGHBOURS, len(processes.x)), largest=False)
    return Guess(*processes.predict(x), nearest.values.mean(dim=1))


def _years(basins: xr.Dataset) -> Tensor:
    return _tensor((basins["flow"] + basins["rain"]).count("time").values / YEAR)


def _one_year(basins: xr.Dataset, seed: int) -> xr.Dataset:
    """Each basin cut to one random year of its flow record."""
    rank = basins["flow"].notnull().cumsum("time")
    share = xr.DataArray(np.random.default_rng(seed).random(basins.sizes["basin"]), dims="basin")
    start = share * (rank.max("time") - YEAR).clip(0)
    return basins.drop_vars("attributes").where((start < rank) & (rank <= start + YEAR))


def _limits(seen: np.ndarray, names: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What was never negative is taken not to be, and a fraction to end at 1 or 100."""
    is_fraction = np.array(["frac" in name for name in names]) & (seen.max(axis=0) < 100.01)
    whole = np.where(seen.max(axis=0) < 1.001, 1, 100)
    return np.where(seen.min(axis=0) > -1e-4, 0, -np.inf), np.where(is_fraction, whole, np.inf)


def _tensor(values: np.ndarray) -> Tensor:
    return torch.tensor(values, dtype=torch.float32)
