"""The training loop: Adam on a one-cycle schedule, resumable, keeping each run's best weights."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from thalweg.core.atomic import staged
from thalweg.core.progress import progress
from thalweg.core.stored import Weights

STEPS_BETWEEN_CHECKS = 50
WARM_UP = 0.15  # share of the steps
MAX_GRADIENT_NORM = 1.0
LOSS_SCALE = 1024  # a power of two, which keeps half-precision gradients from vanishing


def train(
    network: nn.Module,
    loss: Callable[[int], Tensor],
    steps: int,
    learning_rate: float,
    validation_loss: Callable[[], Tensor] | None = None,
    checkpoint: Path | None = None,
    weight_decay: float = 0,
    paces: Mapping[str, float] | None = None,
) -> None:
    """Fit `network` in place.

    `loss(step)` gives one loss per run and must draw its random numbers from the step's number,
    so that a resumed training equals an unbroken one. With several runs, every parameter has the
    run as its first dimension. Each run ends with the weights that had its lowest validation
    loss, or with the last ones. The parameters named in `paces` learn so many times faster, and
    do not decay.
    """
    parameters = list(network.parameters())
    state: dict[str, Tensor] = {}
    if checkpoint and checkpoint.exists():
        state = {k: v.to(parameters[0].device) for k, v in load_file(checkpoint).items()}
        _assign(parameters, state["weights"])
        print(f"Resuming from step {int(state['step'])} of {steps}.", flush=True)

    done = int(state.get("step", 0))
    for step in progress(range(done, steps), "Training"):
        losses = loss(step)
        if step == done:
            pace, decay = _paced(network, paces or {}, weight_decay, len(losses))
        state = state or _initial_state(_flatten(parameters, len(losses)))
        scaled = _flatten(torch.autograd.grad(LOSS_SCALE * losses.sum(), parameters), len(losses))
        rate = learning_rate * _one_cycle(step / steps) * pace
        _adam_step(state, _clipped(scaled / LOSS_SCALE, losses.detach()), step + 1, rate, decay)
        _assign(parameters, state["weights"])
        if (step + 1) % STEPS_BETWEEN_CHECKS == 0 or step + 1 == steps:
            _keep_best(state, validation_loss)
            if checkpoint:
                with staged(checkpoint) as draft:
                    save_file(state | {"step": torch.tensor(step + 1)}, draft)
    _assign(parameters, state["best"])


def export(network: nn.Module) -> Weights:
    return {
        name: value.contiguous().numpy(force=True) for name, value in network.state_dict().items()
    }


def restore(network: nn.Module, weights: Weights) -> None:
    network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})


def _initial_state(weights: Tensor) -> dict[str, Tensor]:
    return {
        "weights": weights,
        "mean": torch.zeros_like(weights),
        "square": torch.zeros_like(weights),
        "best": weights.clone(),
        "best_loss": torch.full((len(weights),), math.inf),
    }


def _paced(
    network: nn.Module, paces: Mapping[str, float], decay: float, runs: int
) -> tuple[Tensor, Tensor]:
    """The factor on the learning rate, and the decay, by (run, parameter)."""
    named = dict(network.named_parameters()).items()
    return (
        _flatten(tuple(torch.full_like(p, paces.get(name, 1)) for name, p in named), runs),
        _flatten(tuple(torch.full_like(p, decay * (name not in paces)) for name, p in named), runs),
    )


def _clipped(gradient: Tensor, losses: Tensor) -> Tensor:
    """Per run, which torch's own clipping cannot do. One that overflowed counts as zero, but a
    loss that is not finite is a failure, and is left to show."""
    norm = gradient.norm(dim=1, keepdim=True)
    overflowed = ~norm.isfinite() & losses.isfinite()[:, None]
    return torch.where(overflowed, 0, gradient * (MAX_GRADIENT_NORM / norm).clamp(max=1))


def _adam_step(
    state: dict[str, Tensor], gradient: Tensor, count: int, rate: Tensor, decay: Tensor
) -> None:
    """AdamW on (run, parameter)."""
    mean = state["mean"].lerp_(gradient, 1 - 0.9) / (1 - 0.9**count)
    square = state["square"].lerp_(gradient**2, 1 - 0.999) / (1 - 0.999**count)
    state["weights"] -= rate * (mean / (square.sqrt() + 1e-8) + decay * state["weights"])


def _one_cycle(progress: float) -> float:
    if progress < WARM_UP:
        return 0.05 + 0.95 * progress / WARM_UP
    return (1 + math.cos(math.pi * (progress - WARM_UP) / (1 - WARM_UP))) / 2


@torch.no_grad()
def _keep_best(state: dict[str, Tensor], validation_loss: Callable[[], Tensor] | None) -> None:
    losses = validation_loss() if validation_loss else torch.zeros_like(state["best_loss"])
    better = losses <= state["best_loss"]
    state["best"] = state["weights"].where(better[:, None], state["best"])
    state["best_loss"] = losses.where(better, state["best_loss"])


def _flatten(tensors: tuple[Tensor, ...] | list[nn.Parameter], runs: int) -> Tensor:
    return torch.cat([tensor.detach().reshape(runs, -1) for tensor in tensors], dim=1)


@torch.no_grad()
def _assign(parameters: list[nn.Parameter], flat: Tensor) -> None:
    sizes = [parameter.numel() // len(flat) for parameter in parameters]
    for parameter, values in zip(parameters, flat.split(sizes, dim=1), strict=True):
        parameter.copy_(values.reshape(parameter.shape))
