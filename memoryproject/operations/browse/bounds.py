"""What keeps a page as quick on a large memory as on a small one."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from accounts.principal import Principal
from accounts.scope import tenant_scope

COUNTED = 1000  # A count that reaches this means "at least".


def count_up_to(rows: QuerySet[Any, Any], most: int = COUNTED) -> int:
    return rows.values("pk")[:most].count()


@contextmanager
def reading_in_order(reader: Principal) -> Iterator[None]:
    """The tenant's scope, in which a list stops at its limit instead of sorting every row.

    The planner has no statistics on tenants, so it takes each for too small to need an index.
    """
    with tenant_scope(reader.tenant_id):
        with connection.cursor() as cursor:
            cursor.execute(
                "SET LOCAL enable_bitmapscan = off; SET LOCAL enable_sort = off;"
                "SET LOCAL enable_hashjoin = off; SET LOCAL enable_mergejoin = off"
            )
        yield
