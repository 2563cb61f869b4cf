"""Gaussian processes on one set of signatures, with errors from cross-validation.

attributes = support(mean + spread·z). The spread is the process's standard deviation, enlarged for
a basin unlike the known ones and for a short record. z is the vector of standardised errors of a
held-out basin, which keeps their skew and their correlation.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from thalweg.basins.default.gaussian_process import Processes
from thalweg.basins.default.support import Support
from thalweg.basins.forward import tensor
from thalweg.core.progress import progress
from thalweg.core.stored import Weights
from thalweg.nn.sequence import Standardise
from thalweg.uq.intervals import LEVEL, interval

FIT, QUICK_FIT = (30, 0.2), (12, 0.35)  # steps and learning rate; the second errs 0.5% more
FOLDS = 5
REGIONS = 5  # groups of alike basins, held out in turn to see how errors grow with novelty
NEIGHBOURS = 3
AT_ONCE = 500  # basins whose signatures are filtered
SCORES = 40  # quantiles of z, over which a value is averaged
LEAST_KNOWN = 8  # basins, for an attribute to be told from the signatures
MOST_GROUPED = 1000  # basins; the others join the group of the nearest


class Cases(NamedTuple):
    """By row, which is a `basin` under one weather product: the signatures of its `whole` record
    of so many `years`, those of several `single` years (draw, row, signature), and `attributes`."""

    basin: Tensor
    whole: Tensor
    single: Tensor
    years: Tensor
    attributes: Tensor


class Guess(NamedTuple):
    """Standardised `mean` and `deviation` (basin, attribute), and the `distance` (basin,) to the
    nearest known basins."""

    mean: Tensor
    deviation: Tensor
    distance: Tensor


class Inference(nn.Module):
    errors: Tensor  # z of each known basin
    out_of_fold: Tensor  # its mean, as estimated without it
    out_of_fold_spread: Tensor
    skill: Tensor  # the NSE of those estimates; NaN where there was nothing to learn from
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
        self.support, self.processes = Support(attributes), Processes(basins, features, attributes)
        shapes: dict[str, tuple[int, ...]] = {
            "errors": (basins, attributes),
            "out_of_fold": (basins, attributes),
            "out_of_fold_spread": (basins, attributes),
            "skill": (attributes,),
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

    def features(self, signatures: Tensor) -> Tensor:
        """Standardised, with far tails drawn in so that no single one decides a distance."""
        return 2 * torch.asinh(self.feature_scale(signatures) / 2)

    def denoised(self, x: Tensor, years: Tensor) -> Tensor:
        """The features to expect of a full record, given those of `years` (a Wiener filter)."""
        shares, parts = self._shortness(years)[:, None], []
        for part, share in zip(x.split(AT_ONCE), shares.split(AT_ONCE), strict=True):
            noise = share[..., None] * self.short_covariance
            centred = (part - share * self.short_bias)[..., None]
            error = noise @ torch.linalg.solve(self.feature_covariance + noise, centred)
            parts.append((centred - error)[..., 0])
        return torch.cat(parts)

    def guess(self, signatures: Tensor, years: Tensor) -> Guess:
        return _guess(self.processes, self.denoised(self.features(signatures), years))

    def drawn(self, mean: Tensor, spread: Tensor, count: int) -> Tensor:
        """(sample, basin, attribute), in the attributes' units."""
        rows = np.random.default_rng(0).permutation(max(count, len(self.errors)))[:count]
        z = self.errors[rows % len(self.errors), None]
        return self.support(self.attribute_scale.undo(mean + spread * z))

    def value(self, mean: Tensor, spread: Tensor) -> Tensor:
        """What to expect, which is not the value of the mean where the support bends."""
        z = self.errors.quantile((torch.arange(SCORES) + 0.5) / SCORES, dim=0)
        centred = (z - z.mean(0))[:, None]
        return self.support(self.attribute_scale.undo(mean + spread * centred)).mean(0)

    def bounds(self, mean: Tensor, spread: Tensor) -> tuple[Tensor, Tensor]:
        z = tensor(interval(self.errors.numpy(force=True)))
        return self.support.interval(*self.attribute_scale.undo(mean + spread * z[:, None]))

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


def fit(cases: Cases, names: list[str]) -> Inference:
    """`names` are the attributes'."""
    model = Inference(len(cases.whole), cases.whole.shape[1], len(names))
    model.feature_scale.fit(cases.whole)
    model.support.fit(cases.attributes, names)
    model.attribute_scale.fit(unbounded := model.support.unbounded(cases.attributes))
    x, y = model.features(cases.whole), model.attribute_scale(unbounded)
    known = cases.attributes.isfinite()
    counts = known[: cases.basin.max() + 1].sum(0)
    y = y.where(known & (counts >= LEAST_KNOWN) & (y.std(0) > 1e-3), torch.nan)
    model.processes.fit(x, y, *FIT)
    model.years = cases.years.median().clamp(min=2)
    x_short, *others = model.features(cases.single)
    noise = torch.cat([other - x for other in others])
    model.short_bias, model.short_covariance = noise.mean(0), noise.T.cov()
    model.feature_covariance = x.T.cov() + 0.01 * torch.eye(x.shape[1])
    _calibrate(model, cases.basin, x, model.denoised(x_short, torch.ones(len(x))), y)
    missed = model.value(model.out_of_fold, model.out_of_fold_spread) - cases.attributes
    variance = (cases.attributes - cases.attributes.nanmean(0)).square().nanmean(0)
    model.skill = 1 - missed.square().where(y.isfinite(), torch.nan).nanmean(0) / variance
    return model


def load(weights: Weights) -> Inference:
    """What format 1 lacks keeps its default, and its processes keep all their basins."""
    model = Inference(1, len(weights["short_bias"]), len(weights["short_variance"]))
    for name, values in weights.items():
        owner, _, part = name.rpartition(".")
        getattr(model.get_submodule(owner), part).data = torch.tensor(values)
    return model


def _calibrate(model: Inference, basin: Tensor, x: Tensor, x_short: Tensor, y: Tensor) -> None:
    full, short = _cross_validate(x, y, basin % FOLDS, x_short)
    (far,) = _cross_validate(x, y, _regions(x[: basin.max() + 1])[basin])
    levels = torch.tensor([0.75, 0.99])
    model.distances = torch.stack([guess.distance.quantile(levels) for guess in (full, short)])
    long_record, one_year = model.years.expand(len(x)), torch.ones(len(x))

    def errors(guess: Guess, years: Tensor) -> Tensor:
        return (y - guess.mean) / model.spread(guess, years)

    z = errors(full, long_record)
    model.errors = z.where(z.isfinite(), tensor(np.random.default_rng(0).normal(size=z.shape)))
    lower, upper = tensor(interval(model.errors.numpy(force=True)))

    def covered(guess: Guess, years: Tensor) -> Tensor:
        """By attribute, within the bounds that the full records give."""
        z = errors(guess, years)
        return ((lower <= z) & (z <= upper)).float().where(z.isfinite(), torch.nan).nanmean(0)

    # Each is raised until its own kind of held-out basin is covered.
    while model.growth < 3 and covered(far, long_record).nanmean() < LEVEL:
        model.growth += 0.1
    model.out_of_fold, model.out_of_fold_spread = full.mean, model.spread(full, long_record)
    # Filtered features lie nearer the known ones, which must not make a short record surer.
    lost = (model.spread(full, long_record) ** 2 - model.spread(short, one_year) ** 2).mean(0)
    model.short_variance = lost.clamp(min=0) + (short.mean - full.mean).square().mean(0) / 2
    for _ in range(40):
        model.short_variance *= torch.where(covered(short, one_year) < LEVEL, 1.2, 1)


def _regions(x: Tensor) -> Tensor:
    from scipy.cluster.hierarchy import fcluster, linkage  # slow to import

    some = x[:: len(x) // MOST_GROUPED + 1]
    groups = fcluster(linkage(some.numpy(force=True), "ward"), REGIONS, "maxclust")
    return torch.tensor(groups)[torch.cdist(x, some).argmin(1)]


def _cross_validate(x: Tensor, y: Tensor, folds: Tensor, *others: Tensor) -> list[Guess]:
    """Guesses from `x` and from `others` for the same basins, each by a fit without its fold."""
    results = [
        Guess(torch.zeros_like(y), torch.zeros_like(y), torch.zeros(len(x))) for _ in (x, *others)
    ]
    for fold in progress(folds.unique(), "Holding out basins"):
        held = folds == fold
        processes = Processes(int((~held).sum()), x.shape[1], y.shape[1])
        processes.fit(x[~held], y[~held], *QUICK_FIT)
        for result, features in zip(results, (x, *others), strict=True):
            for whole, part in zip(result, _guess(processes, features[held]), strict=True):
                whole[held] = part
    return results


def _guess(processes: Processes, x: Tensor) -> Guess:
    nearest = torch.cdist(x, processes.x).topk(min(NEIGHBOURS, len(processes.x)), largest=False)
    return Guess(*processes.predict(x), nearest.values.mean(dim=1))
