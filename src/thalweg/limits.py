"""Requests that are refused before they exhaust the memory."""

from thalweg.errors import InputError

MAX_SAMPLED_VALUES = 250_000_000


def check_sample_count(samples: int, values_each: int) -> None:
    most = MAX_SAMPLED_VALUES // values_each
    if not 0 < samples <= most:
        raise InputError(f"ask for 1 to {most} samples of a result this large, not {samples}")
