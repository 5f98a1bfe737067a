"""Limits on what goes on at once, kept in the database so that they hold across processes.

A seat is a row with a short lease. A session's lock would not pass through PgBouncer, and a
counter would never get back what a killed process took.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any

from django import db
from django.db import connection
from django.db.models.functions import Now

from accounts.models import Plan, Seat
from accounts.plans import Limit, overage

LEASE = timedelta(seconds=20)
RENEWAL_SECONDS = 5

_held: set[int] = set()
_renewing = threading.Lock()  # Taken for good by whoever starts the thread.


def take(tenant_id: int, limit: Limit, most: int, lasting: timedelta) -> int:
    """Takes a seat, or refuses with the time until one lapses."""
    # A seat need not outlive a crash, but a transaction around it must.
    hasty = "" if connection.in_atomic_block else "SET LOCAL synchronous_commit = off;"
    given: dict[str, Any] = {"tenant": tenant_id, "limit": limit.value, "most": most}
    with connection.cursor() as cursor:
        # Sent together, these are one transaction, and no round trip is made under the lock.
        cursor.execute(
            f"""
            SELECT pg_advisory_xact_lock(hashtext(%(limit)s || %(tenant)s)); {hasty}
            DELETE FROM accounts_seat WHERE tenant_id = %(tenant)s AND limit_name = %(limit)s
                AND expires_at <= clock_timestamp();
            WITH taken AS (
                SELECT count(*), min(expires_at) - clock_timestamp() AS wait FROM accounts_seat
                WHERE tenant_id = %(tenant)s AND limit_name = %(limit)s
            ), mine AS (
                INSERT INTO accounts_seat (tenant_id, limit_name, expires_at)
                SELECT %(tenant)s, %(limit)s, clock_timestamp() + %(lasting)s FROM taken
                WHERE count < %(most)s RETURNING id
            )
            SELECT (SELECT id FROM mine), ceil(extract(epoch FROM wait))::integer FROM taken
            """,
            given | {"lasting": lasting},
        )
        while cursor.nextset():
            pass
        seat, wait = cursor.fetchone()
    if seat is None:
        raise overage(limit, most, None if lasting == LEASE else wait)
    return int(seat)


@contextmanager
def held(tenant_id: int, limit: Limit, plan: Plan | None) -> Iterator[None]:
    """A seat for as long as the block runs, if the plan sets this limit."""
    if (most := limit.of(plan)) is None:
        yield
        return
    seat = take(tenant_id, limit, most, LEASE)
    _held.add(seat)
    if _renewing.acquire(blocking=False):
        threading.Thread(target=_keep_renewing, name="seats", daemon=True).start()
    try:
        yield
    finally:
        _held.discard(seat)
        with suppress(db.Error):  # Then it lapses.
            Seat.objects.filter(pk=seat).delete()


def in_use(tenant_id: int, limit: Limit) -> int:
    return Seat.objects.filter(tenant_id=tenant_id, limit=limit, expires_at__gt=Now()).count()


def renew() -> None:
    if seats := list(_held):
        # Skipping a row that `take` is deleting keeps the two from deadlocking.
        with db.transaction.atomic():
            ours = Seat.objects.filter(pk__in=seats).select_for_update(skip_locked=True)
            Seat.objects.filter(pk__in=ours.values("pk")).update(expires_at=Now() + LEASE)


def _keep_renewing() -> None:
    while True:
        time.sleep(RENEWAL_SECONDS)
        with suppress(db.Error):
            renew()
        connection.close()
