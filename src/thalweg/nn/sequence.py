"""What the networks over long daily series share."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import torch
from torch import Tensor, nn

Cells = tuple[Tensor, Tensor]  # an LSTM's hidden and cell state


class Standardise(nn.Module):
    """Scales the last dimension by the data that it was fitted to. A gap becomes the mean."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(size))
        self.register_buffer("deviation", torch.ones(size))

    def fit(self, values: Tensor) -> None:
        values = values.flatten(end_dim=-2)
        self.mean = values.nanmean(0).nan_to_num()
        deviation = (values - self.mean).square().nanmean(0).sqrt()
        self.deviation = torch.where(deviation > 1e-6 * self.mean.abs(), deviation, 1)

    def forward(self, values: Tensor) -> Tensor:
        return ((values - self.mean) / self.deviation).nan_to_num()

    def undo(self, scaled: Tensor) -> Tensor:
        return self.mean + self.deviation * scaled


class LSTM(nn.LSTM):
    """Its cells start with memories from a step up to `longest_memory` steps (Tallec and Ollivier
    2018). With the usual start, learning to remember a season takes many epochs."""

    def __init__(
        self, inputs: int, units: int, longest_memory: float, bidirectional: bool = False
    ) -> None:
        super().__init__(inputs, units, bidirectional=bidirectional)
        log_memory = torch.linspace(0, 1, units) * torch.tensor(longest_memory).log()
        for name, bias in self.named_parameters():
            if name.startswith("bias_hh"):
                bias.data[:units], bias.data[units : 2 * units] = -log_memory, log_memory

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:  # type: ignore[override]
        """Every step's output, and each direction's last."""
        outputs, (last, _) = self.advance(x, None)
        return outputs, last

    def advance(self, x: Tensor, state: Cells | None) -> tuple[Tensor, Cells]:
        """Every step's output, and the state after them."""
        with _half_precision(x):
            outputs, (hidden, cell) = super().forward(x, state)
        return outputs.float(), (hidden.float(), cell.float())

    def every_state(self, x: Tensor) -> Cells:
        """After each step of one series (step, input). torch keeps only the last cell state, but
        the others follow from the outputs."""
        hidden = self(x[:, None])[0][:, 0]
        before = torch.cat([0 * hidden[:1], hidden[:-1]])
        on_input, on_hidden, *biases = self.parameters()
        gates = x @ on_input.T + before @ on_hidden.T + sum(biases)
        opening, forgetting, new, _ = gates.chunk(4, dim=-1)
        kept, cell = forgetting.sigmoid(), opening.sigmoid() * new.tanh()
        for doubling in range(len(x).bit_length()):  # a scan: each pass looks twice as far back
            back = 2**doubling
            cell[back:], kept[back:] = (
                cell[back:] + kept[back:] * cell[:-back],
                kept[back:] * kept[:-back],
            )
        return hidden, cell


def _half_precision(x: Tensor) -> AbstractContextManager:
    """The LSTM is nearly all of the work. A CPU that has bfloat16 trains over twice as fast in
    it, but predicts in full precision, so that a saved model gives the same flow everywhere."""
    if x.is_cuda:
        return torch.autocast("cuda", torch.float16)
    is_faster = torch.is_grad_enabled() and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast("cpu", torch.bfloat16) if is_faster else nullcontext()


@contextmanager
def seeded(*key: int) -> Iterator[None]:
    """Random numbers from `key`, leaving the caller's as they were."""
    device = torch.get_default_device()
    gpus = [device.index] if device.type == "cuda" else []
    with torch.random.fork_rng(gpus):
        for generator in [
            torch.default_generator,
            *(torch.cuda.default_generators[i] for i in gpus),
        ]:
            generator.manual_seed(hash(key) % 2**63)
        yield


@contextmanager
def flushed_denormals() -> Iterator[None]:
    """Gradients that fade over hundreds of steps become denormal numbers, which are very slow."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def windows(series: Tensor, basins: Tensor, starts: Tensor, length: int) -> Tensor:
    """(step, window, ...) from (basin, time, ...). Only a batch is ever copied."""
    return series[basins, starts + torch.arange(length)[:, None]]
