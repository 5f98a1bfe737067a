"""The known clock: one stamp for each write, and reads that never look past the last one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from django.db import connection

from accounts.models import Tenant
from accounts.plans import require_active
from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory import bulk
from memory.models.base import Record, Version


@dataclass(frozen=True)
class Write:
    """Proof that the tenant's clock is held. Every function that changes memory takes one."""

    actor: Principal
    stamp: datetime

    def add(self, rows: Sequence[Record | Version]) -> None:
        """Inserts rows of one model, and gives them their ids."""
        for row in rows:
            row.tenant_id, row.known_from = self.actor.tenant_id, self.stamp
        bulk.insert(rows)

    def close(self, versions: Sequence[Version]) -> None:
        if versions:
            ids = [version.pk for version in versions]
            type(versions[0])._default_manager.filter(pk__in=ids).update(known_to=self.stamp)


@contextmanager
def writing(actor: Principal, *, even_if_deleted: bool = False) -> Iterator[Write]:
    """One transaction under one stamp. The tenant's other writers wait, so run models first."""
    actor.require_write()
    actor.require_memory()
    with tenant_scope(actor.tenant_id):
        # The row stays locked until commit, so stamps become visible in their own order.
        with connection.cursor() as cursor:
            # A statement of its own reads the state, and so sees a deletion that it waited behind.
            cursor.execute(
                "INSERT INTO memory_clock AS clock (tenant_id) VALUES (%(tenant)s)"
                " ON CONFLICT (tenant_id) DO UPDATE SET stamp = clock.stamp RETURNING stamp;"
                " SELECT state FROM accounts_tenant WHERE id IN (%(tenant)s, %(root)s)",
                {"tenant": actor.tenant_id, "root": actor.root_id},
            )
            (stamp,) = cursor.fetchone()
            cursor.nextset()
            states = [state for (state,) in cursor.fetchall()]
        if Tenant.State.DELETED in states and not even_if_deleted:
            require_active(Tenant.State.DELETED)
        yield Write(actor, stamp)


def last_stamp(reader: Principal) -> datetime:
    """The newest moment whose knowledge is final. A write in flight has a later stamp."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT stamp FROM memory_clock WHERE tenant_id = %s", [reader.tenant_id])
        row = cursor.fetchone()
    stamp: datetime = row[0] if row else reader.tenant_since
    return stamp
