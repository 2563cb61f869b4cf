"""The values that each attribute can take, and a smooth map onto them from the real line.

| Kind       | Is taken for                          | Value of u                              |
|------------|---------------------------------------|-----------------------------------------|
| `ANY`      | what was seen below 0                 | u                                       |
| `POSITIVE` | what was always above 0               | size·softplus(u), linear away from 0    |
| `ZERO_UP`  | what was 0 somewhere, and never below | size·u²                                 |
| `FRACTION` | what is named as one                  | size·sin²u, where the size is 1 or 100  |

The last two fold the line, so that an interval can hold an exact 0 and still has a width.
"""

import math
import re
from collections.abc import Sequence

import torch
from torch import Tensor, nn

ANY, POSITIVE, ZERO_UP, FRACTION = range(4)
PERCENTS = "percent|%|_pc_"  # in their names; the last is HydroATLAS's
FRACTIONS = f"frac|share|porosity|gvf_|{PERCENTS}"
SKEWED = 1.15  # the mean, in medians
ROUND_OFF = 1e-4


class Support(nn.Module):
    """Shapes are (…, attribute)."""

    kind: Tensor
    size: Tensor

    def __init__(self, attributes: int) -> None:
        super().__init__()
        self.register_buffer("kind", torch.full((attributes,), ANY))
        self.register_buffer("size", torch.ones(attributes))

    def fit(self, values: Tensor, names: Sequence[str]) -> None:
        least, most = values.nan_to_num(math.inf).amin(0), values.nan_to_num(-math.inf).amax(0)
        is_fraction = _are(FRACTIONS, names) & (most <= 100 * (1 + ROUND_OFF))
        bounded = torch.where(is_fraction, FRACTION, torch.where(least > 0, POSITIVE, ZERO_UP))
        self.kind = bounded.where(least > -ROUND_OFF, ANY)
        # A long tail is drawn in. Anything else stays nearly linear.
        median, mean = values.nanmedian(0).values, values.nanmean(0)
        usual = median.where(mean > SKEWED * median, least).where(self.kind == POSITIVE, 1)
        usual = usual.nan_to_num(1, posinf=1)
        whole = torch.where((most <= 1 + ROUND_OFF) & ~_are(PERCENTS, names), 1, 100)
        self.size = torch.where(self.kind == FRACTION, whole, usual)

    @property
    def ends(self) -> tuple[Tensor, Tensor]:
        lowest = torch.where(self.kind == ANY, -math.inf, 0)
        return lowest, self.size.where(self.kind == FRACTION, math.inf)

    def unbounded(self, values: Tensor) -> Tensor:
        y = values / self.size
        root = y.clamp(min=0).sqrt()
        return self._by_kind(y, y + (-(-y).expm1()).log(), root, root.clamp(max=1).asin())

    def forward(self, u: Tensor) -> Tensor:
        return self.size * self._by_kind(u, nn.functional.softplus(u), u**2, u.sin() ** 2)

    def interval(self, lower: Tensor, upper: Tensor) -> tuple[Tensor, Tensor]:
        """All the values of the u between these."""
        turns = [torch.full_like(lower, turn).clamp(lower, upper) for turn in (0, math.pi / 2)]
        ends = self(torch.stack([lower, upper, *turns]))
        return ends.amin(0), ends.amax(0)

    def _by_kind(self, *options: Tensor) -> Tensor:
        chosen = options[ANY]
        for kind, option in enumerate(options):
            chosen = option.where(self.kind == kind, chosen)
        return chosen


def _are(pattern: str, names: Sequence[str]) -> Tensor:
    return torch.tensor([bool(re.search(pattern, name.lower())) for name in names])
