"""A sentence's topic as it is stored: the tagger's unit vector, in int8."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

WIDTH = 128
SCALE = 300  # No part of a unit vector this wide comes near 127 / 300.

Topics = NDArray[np.float32]  # a row for each, so that a product of two is their cosine


def packed(vector: NDArray[np.float32]) -> bytes:
    levels = np.rint(vector / np.linalg.norm(vector) * SCALE).clip(-127, 127)
    return bytes(levels.astype(np.int8))


def unit_rows(topics: Iterable[bytes]) -> Topics:
    """A blank topic gives a row of zeros."""
    levels = np.frombuffer(b"".join(topic or bytes(WIDTH) for topic in topics), np.int8)
    return from_levels(levels.reshape(-1, WIDTH))


def from_levels(levels: NDArray[np.int8]) -> Topics:
    rows = levels.astype(np.float32)
    unit: Topics = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1)
    return unit
