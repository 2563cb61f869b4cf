"""Settings of the basins' models, with their defaults."""

from math import ceil
from typing import Self

from pydantic import Field

from thalweg.core.settings import Settings

FLOWS_PER_STEP = 240  # the benchmark's 531 basins then get the default number of steps
MIN_INVERSE_STEPS = 500
MIN_FORWARD_STEPS = 150  # on a few basins, many more only learn their training years by heart


class Forward(Settings):
    units: int = Field(64, ge=1)
    steps: int = Field(7000, ge=1)
    batch: int = Field(24, ge=1)
    wind_up: int = Field(180, ge=0)  # days of spin-up before a window's scored ones
    learning_rate: float = Field(0.008, gt=0)
    dropout: float = Field(0.05, ge=0, lt=1)
    static_noise: float = Field(0.2, ge=0)
    daily_noise: float = Field(0.07, ge=0)
    # Shares of the windows: with inputs dropped, as if without a gauge, and told the last flow.
    dropped: float = Field(0.3, ge=0, le=1)
    ungauged: float = Field(0.15, ge=0, lt=1)
    updated: float = Field(0.35, ge=0, le=1)
    twin: float = Field(0.25, ge=0)  # its further steps, as a share of the network's
    seed: int = Field(0, ge=0)

    def for_twin(self) -> Self:
        further = {"steps": ceil(self.twin * self.steps), "learning_rate": self.learning_rate / 2}
        return self.model_copy(update=further | {"updated": 1, "seed": self.seed + 1})


class Benchmark(Forward):
    """For the CAMELS-US benchmark, which always has all its inputs."""

    dropped: float = Field(0, ge=0, le=1)
    ungauged: float = Field(0, ge=0, lt=1)


class SmallForward(Forward):
    """The network that compares sources of attributes."""

    units: int = Field(32, ge=1)
    steps: int = Field(1500, ge=1)
    batch: int = Field(32, ge=1)
    learning_rate: float = Field(0.015, gt=0)
    daily_noise: float = Field(0.0, ge=0)


class Inverse(Settings):
    units: int = Field(32, ge=1)
    embedding: int = Field(32, ge=1)
    batch_basins: int = Field(16, ge=2)
    steps: int = Field(1000, ge=1)
    learning_rate: float = Field(0.02, gt=0)
    temperature: float = Field(0.5, gt=0)
    seed: int = Field(0, ge=0)


class Tuned(Settings):
    """What tuning chooses, and the values of its first trial."""

    reconstruction: float = 0.1  # the weights of the three losses
    contrastive: float = 1
    inverse: float = 10
    penalty: float = 1  # the weight of the layer's KL divergence
    prior: float = 1  # the standard deviation of BIM's weights before any data
    further_steps: float = 0.25  # of UBL, as a share of the first training's
    further_rate: float = 0.2  # the same for its learning rate

    @classmethod
    def of(cls, searches: list[dict[str, float]]) -> Self:
        return cls(**{name: value for found in searches for name, value in found.items()})


class Tuning(Settings):
    trials: int = Field(8, ge=1)
    steps: int = Field(300, ge=1)


class Training(Settings):
    """All that decides a fit. The default model has `members` forward networks. A paper's model
    has `runs` of an inverse and a small forward network, and tries `draws` of the attributes."""

    members: int = Field(4, ge=1)
    default: Forward = Forward()
    runs: int = Field(5, ge=1)
    draws: int = Field(5, ge=1)
    tuning: Tuning = Tuning()
    inverse: Inverse = Inverse()
    small: SmallForward = SmallForward()


def suited_to(flows: int, networks: int, steps: int | None) -> Training:
    """With `steps` for each network, or as many as that number of observed `flows` warrants."""

    def limited(usual: int, least: int) -> int:
        return steps or min(max(flows // FLOWS_PER_STEP, least), usual)

    inverse = limited(Inverse().steps, MIN_INVERSE_STEPS)
    return Training(
        members=networks,
        runs=networks,
        default=Forward(steps=limited(Forward().steps, MIN_FORWARD_STEPS)),
        small=SmallForward(steps=limited(SmallForward().steps, MIN_FORWARD_STEPS)),
        inverse=Inverse(steps=inverse),
        tuning=Tuning(steps=max(inverse * Tuning().steps // Inverse().steps, 1)),
    )
