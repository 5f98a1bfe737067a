"""Records what was used: facts' heat, and the optional query log. No request waits for it."""

import atexit
import logging
import os
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.conf import settings
from django.db import Error, connection
from django.utils import timezone

from accounts.models import Tenant
from accounts.principal import Principal
from accounts.scope import in_each_scope, tenant_scope
from memory.models import Ledger
from memory.redaction import redact
from retrieval.models import LoggedQuery

logger = logging.getLogger(__name__)
RECALLED, EXPLAINED = 1, 3
FLUSH_SECONDS = 2
PRUNE_SECONDS = 3600


@dataclass
class _Used:
    heat: Counter[str] = field(default_factory=Counter)  # by fact id
    queries: list[LoggedQuery] = field(default_factory=list)


class _Buffer:
    """Holds a moment's use. A timer writes it, and so does the end of the process."""

    def __init__(self) -> None:
        self.reset()
        os.register_at_fork(after_in_child=self.reset)
        atexit.register(self.flush)

    def reset(self) -> None:
        self._adding, self._writing = threading.Lock(), threading.Lock()
        self._used: defaultdict[int, _Used] = defaultdict(_Used)

    def add(self, tenant_id: int, heat: dict[str, int], queries: list[LoggedQuery]) -> None:
        with self._adding:
            if not self._used:
                timer = threading.Timer(FLUSH_SECONDS, self._flush_in_thread)
                timer.daemon = True
                timer.start()
            self._used[tenant_id].heat.update(heat)
            self._used[tenant_id].queries += queries

    def flush(self) -> None:
        with self._writing:  # So that the process does not end under the timer's write.
            with self._adding:
                taken, self._used = self._used, defaultdict(_Used)
            for tenant_id, used in taken.items():
                try:
                    _write(tenant_id, used)
                except Error as error:  # Not worth holding on to through an outage.
                    logger.debug("Usage was not recorded: %s", type(error).__name__)

    def _flush_in_thread(self) -> None:
        try:
            self.flush()
        finally:
            connection.close()


_buffer = _Buffer()
flush = _buffer.flush
_next_pruning = 0.0


def record_use(reader: Principal, fact_ids: Iterable[str], points: int) -> None:
    if heat := dict.fromkeys(fact_ids, points):
        _buffer.add(reader.tenant_id, heat, [])


def log_query(
    reader: Principal,
    query: str,
    *,
    project: str,
    view_mode: str,
    evidence: str,
    items: int,
    seconds: float,
) -> None:
    if settings.QUERY_LOGGING_ENABLED:
        row = LoggedQuery(
            tenant_id=reader.tenant_id,
            logged_at=timezone.now(),
            query=redact(query),
            project=redact(project),
            view_mode=view_mode,
            evidence=evidence,
            items=items,
            milliseconds=round(1000 * seconds, 1),
        )
        _buffer.add(reader.tenant_id, {}, [row])


def prune_now_and_then() -> None:
    """For sweeps, so that a log expires even if nobody asks any more, or logging is turned off."""
    global _next_pruning
    if time.monotonic() >= _next_pruning:
        _next_pruning = time.monotonic() + PRUNE_SECONDS
        in_each_scope(
            "DELETE FROM retrieval_loggedquery WHERE tenant_id = each_tenant AND logged_at < %s",
            [_oldest_kept()],
        )


def _oldest_kept() -> datetime:
    return timezone.now() - timedelta(days=min(settings.QUERY_LOG_RETENTION_DAYS, 36_500))


def _write(tenant_id: int, used: _Used) -> None:
    """Skips what was erased in the meantime. The order keeps two writers from deadlocking."""
    with tenant_scope(tenant_id), connection.cursor() as cursor:
        cursor.execute(
            """
            INSERT INTO retrieval_heat AS heat (tenant_id, fact_id, points, last_used)
            SELECT %(tenant)s, fact.id, used.points, now()
            FROM unnest(%(facts)s::text[], %(points)s::int[]) AS used (public_id, points),
                 LATERAL (SELECT id FROM memory_fact
                          WHERE tenant_id = %(tenant)s AND public_id = used.public_id
                          OFFSET 0) AS fact
            ORDER BY fact.id
            ON CONFLICT (tenant_id, fact_id) DO UPDATE
                SET points = heat.points + excluded.points, last_used = excluded.last_used
            """,
            {"tenant": tenant_id, "facts": list(used.heat), "points": list(used.heat.values())},
        )
        if used.queries and Tenant.objects.filter(pk=tenant_id).exists():
            # An erasure empties the log, since a query may quote what it removes.
            erasures = Ledger.objects.filter(tenant_id=tenant_id).order_by("-known_from")
            last = erasures.values_list("known_from", flat=True).first()
            kept = [query for query in used.queries if last is None or query.logged_at > last]
            LoggedQuery.objects.bulk_create(kept)
            LoggedQuery.objects.filter(tenant_id=tenant_id, logged_at__lt=_oldest_kept()).delete()
