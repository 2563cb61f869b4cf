"""Progress bars, for work that turns out to be long and only where someone is watching."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

T = TypeVar("T")


def progress(items: Iterable[T], what: str) -> Iterable[T]:
    return tqdm(items, what, leave=False, disable=None, delay=1)
