"""Splits items into batches of bounded size."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def batches(items: Sequence[Item], size: int) -> Iterator[list[Item]]:
    return (list(items[at : at + size]) for at in range(0, len(items), size))


def weighed_batches(
    items: Iterable[Item], size: int, *, weigh: Callable[[Item], int], full_at: int
) -> Iterator[list[Item]]:
    """A batch also ends with the item that brings its weight to `full_at`."""
    batch: list[Item] = []
    weight = 0
    for item in items:
        batch.append(item)
        weight += weigh(item)
        if len(batch) == size or weight >= full_at:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch
