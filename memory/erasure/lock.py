"""Keeps an erasure apart from the work that does not hold the tenant's clock."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

from accounts.scope import tenant_scope

_KEY = "hashtextextended('erasure ' || %s, 0)"


@contextmanager
def between_erasures(tenant_id: int) -> Iterator[None]:
    """A tenant scope in which no row that has been seen is erased. Do not take the clock in it."""
    with tenant_scope(tenant_id):
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT pg_advisory_xact_lock_shared({_KEY})", [tenant_id])
        yield


def take_to_erase(tenant_id: int) -> None:
    """Until the transaction ends.

    An empty memory needs no lock, and a restore that clears thousands would run out of them.
    """
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT pg_advisory_xact_lock({_KEY})"
            " WHERE EXISTS (SELECT FROM memory_source WHERE tenant_id = %s)",
            [tenant_id, tenant_id],
        )
