"""Finds the stored sentences that are on a new one's topic."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
from django.db import connection
from numpy.typing import NDArray

from memory.judgements.rivals import Ids
from memory.kinds import LASTING, Kind
from memory.models import Classification
from memory.topics import unit_rows

MIN_COSINE = 0.22
MAX_BEHIND = 0.25
MAX_NEAR = 12  # sentences that are looked up for each new one, on each side
# How many of each kind are read, on each side of a batch. So rules and profiles, which are rare,
# are still compared after years, however much else has been said.
MAX_LASTING, MAX_PASSING = 4000, 500


class Nearness(NamedTuple):
    cosine: float
    # By how much another earlier statement is nearer. News is nearly always about the nearest.
    behind: float


class Topic(NamedTuple):
    fact: int
    stored: bytes
    may_last: bool
    said_at: datetime


class Scope:
    """Topics of one project and tag set, in the order in which they were classified."""

    def __init__(self, topics: Sequence[Topic]) -> None:
        self._facts = [topic.fact for topic in topics]
        self._rows = {pk: at for at, pk in enumerate(self._facts)}
        self._topics = unit_rows(topic.stored for topic in topics)
        self._may_last = np.array([topic.may_last for topic in topics], bool)
        self._said_at = np.array([topic.said_at.timestamp() for topic in topics])

    def __contains__(self, fact_id: int) -> bool:
        return fact_id in self._rows

    def near(self, fact_ids: Collection[int]) -> dict[Ids, Nearness]:
        own = sorted(self._rows[pk] for pk in fact_ids if pk in self)
        return {
            (self._facts[earlier], self._facts[later]): nearness
            for at in own
            for earlier, later, nearness in self._pairs(at)
            if nearness.behind <= MAX_BEHIND
        }

    def between(self, earlier_id: int, later_id: int) -> Nearness:
        earlier, later = self._rows[earlier_id], self._rows[later_id]
        return _nearness(self._topics[earlier] @ self._topics[later], self._nearest_before(later))

    def _pairs(self, own: int) -> Iterator[tuple[int, int, Nearness]]:
        """Turns of one thread may have one time, so those count as earlier here."""
        cosines, best = self._topics[:own] @ self._topics[own], self._nearest_before(own)
        is_later = self._said_at[:own] > self._said_at[own]
        for other in _best(cosines * (self._may_last[:own] & ~is_later)):
            yield other, own, _nearness(cosines[other], best)
        for other in _best(cosines * (self._may_last[own] & is_later)):
            yield own, other, _nearness(cosines[other], self._nearest_before(other))

    def _nearest_before(self, at: int) -> float:
        """Its best cosine to a lasting statement that was said before it."""
        is_earlier = self._may_last & (self._said_at < self._said_at[at])
        return float((self._topics @ self._topics[at] * is_earlier).max())


def scopes_around(fact_ids: Collection[int]) -> Iterator[Scope]:
    """Each has these facts of one scope, and a bounded number of those said before and after."""
    own = defaultdict(list)
    for row in Classification.objects.filter(fact__in=fact_ids):
        own[row.tenant_id, row.scope].append(row)
    for (tenant_id, scope), rows in own.items():
        times = [row.said_at for row in rows]
        found = _around(tenant_id, scope, min(times), max(times))
        found |= {r.pk: Topic(r.fact_id, bytes(r.topic), r.may_last, r.said_at) for r in rows}
        yield Scope([found[pk] for pk in sorted(found)])


def _around(tenant_id: int, scope: int, first: datetime, last: datetime) -> dict[int, Topic]:
    of_kind = """
        SELECT id, fact_id, topic, may_last, said_at FROM memory_classification
        WHERE tenant_id = %(tenant)s AND scope = %(scope)s AND kind = wanted.kind AND NOT topic = ''
    """
    with connection.cursor() as cursor:
        cursor.execute(
            f"""
            SELECT found.*
            FROM unnest(%(kinds)s::text[], %(limits)s::int[]) AS wanted (kind, most), LATERAL (
                ({of_kind} AND said_at <= %(first)s ORDER BY said_at DESC LIMIT most)
                UNION ALL
                ({of_kind} AND said_at > %(first)s AND said_at <= %(last)s
                 ORDER BY said_at DESC LIMIT most)
                UNION ALL
                ({of_kind} AND said_at > %(last)s ORDER BY said_at LIMIT most)
            ) found
            """,
            {
                "tenant": tenant_id,
                "scope": scope,
                "first": first,
                "last": last,
                "kinds": [kind.value for kind in Kind],
                "limits": [MAX_LASTING if kind in LASTING else MAX_PASSING for kind in Kind],
            },
        )
        return {pk: Topic(*row) for pk, *row in cursor.fetchall()}


def _nearness(cosine: float, best: float) -> Nearness:
    return Nearness(float(cosine), max(float(best - cosine), 0))


def _best(cosines: NDArray[np.float32]) -> list[int]:
    close = np.flatnonzero(cosines >= MIN_COSINE)
    return [int(at) for at in close[np.argsort(-cosines[close])][:MAX_NEAR]]
