"""Finds the stored sentences that are on a new one's topic."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memory.models import Classification
from memory.topics import from_stored

MIN_COSINE = 0.22
MAX_BEHIND = 0.15
MAX_NEAR = 12  # sentences that are looked up for each new one, on each side

Ids = tuple[int, int]  # the earlier fact, and the later


class Nearness(NamedTuple):
    cosine: float
    # By how much another earlier statement is nearer. News is nearly always about the nearest.
    behind: float


def by_scope(fact_ids: Collection[int]) -> dict[int, set[int]]:
    scopes = defaultdict(set)
    own = Classification.objects.filter(fact__in=fact_ids).exclude(topic="")
    for scope, pk in own.values_list("scope", "fact_id"):
        scopes[scope].add(pk)
    return scopes


class Scope:
    """The topics of one project and tag set, in the order in which they were classified."""

    def __init__(self, scope: int) -> None:
        classified = Classification.objects.filter(scope=scope).exclude(topic="").order_by("pk")
        rows = list(classified.values_list("fact_id", "topic", "may_last", "said_at"))
        self._facts = [row[0] for row in rows]
        self._topics = from_stored(row[1] for row in rows)
        self._may_last = np.array([row[2] for row in rows], bool)
        self._said_at = np.array([row[3].timestamp() for row in rows])

    def near(self, fact_ids: Collection[int]) -> dict[Ids, Nearness]:
        own = (at for at, pk in enumerate(self._facts) if pk in fact_ids)
        return {
            (self._facts[earlier], self._facts[later]): nearness
            for at in own
            for earlier, later, nearness in self._pairs(at)
            if nearness.behind <= MAX_BEHIND
        }

    def _pairs(self, own: int) -> Iterator[tuple[int, int, Nearness]]:
        """Turns of one thread may have one time, so those count as earlier here."""
        cosines, best = self._topics[:own] @ self._topics[own], self._nearest_before(own)
        is_later = self._said_at[:own] > self._said_at[own]
        for other in _best(cosines * (self._may_last[:own] & ~is_later)):
            yield other, own, Nearness(float(cosines[other]), float(best - cosines[other]))
        for other in _best(cosines * (self._may_last[own] & is_later)):
            behind = self._nearest_before(other) - cosines[other]
            yield own, other, Nearness(float(cosines[other]), float(behind))

    def _nearest_before(self, at: int) -> float:
        """Its best cosine to a lasting statement that was said before it."""
        is_earlier = self._may_last & (self._said_at < self._said_at[at])
        return float((self._topics @ self._topics[at] * is_earlier).max())


def _best(cosines: NDArray[np.float32]) -> list[int]:
    close = np.flatnonzero(cosines >= MIN_COSINE)
    return [int(at) for at in close[np.argsort(-cosines[close])][:MAX_NEAR]]
