"""Holds a tenant to its plan, and says how much of it is used."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from datetime import timedelta

from django.db.models import BigIntegerField, Count, Func, Max, Model, Q, QuerySet, Sum
from typing_extensions import TypedDict

from accounts import concurrency_limits
from accounts.keys import active_keys
from accounts.models import Meter, Plan, Tenant
from accounts.plans import Limit, overage, plan_of
from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory.clock import Write
from memory.models import Agent, Alias, Episode, Ledger, Observation, Thread
from memoryproject.models import AppSession
from memoryproject.operations.framework import client_sessions, concurrency


def _bytes(*texts: str, json: Sequence[str] = ()) -> Func:
    """An empty list or object counts for nothing."""
    sizes = [f"octet_length({name})" for name in texts]
    sizes += [f"octet_length({name}::text) - 2" for name in json]
    return Func(template=" + ".join(sizes), output_field=BigIntegerField())


# Wherever a caller can leave text of its own.
SIZES: dict[type[Model], Func] = {
    Episode: _bytes("content", json=["claims", "metadata"]),
    Observation: _bytes(json=["payload"]),
    Agent: _bytes("name", "external_ref", json=["metadata"]),
    Thread: _bytes("external_ref", json=["metadata"]),
    Alias: _bytes("name", "type"),
}


class Usage(TypedDict):
    limit: str
    label: str
    used: int | None
    most: int | None


def count_ingest(write: Write) -> None:
    """A call counts once, whatever it stores. An import on the command line is not a call."""
    visit = concurrency.visit.get()
    if visit and not visit.has_ingested:
        if (most := Limit.INGESTS_PER_MINUTE.of(visit.plan)) is not None:
            concurrency_limits.take(
                write.actor.root_id, Limit.INGESTS_PER_MINUTE, most, timedelta(minutes=1)
            )
        visit.has_ingested = True


def charge(write: Write) -> None:
    """Counts what this write has added. A refusal undoes the write."""
    recount(write)
    if plan := _plan(write.actor):
        for limit, used in _stored(Meter.objects.all(), write.actor.root_id).items():
            if (most := limit.of(plan)) is not None and used > most:
                raise overage(limit, most)


def recount(write: Write) -> None:
    """An end user's meter is kept even without a plan, since nothing else can add them all up."""
    if write.actor.user_id or _plan(write.actor):
        _counted(write.actor.tenant_id).save()


def start_counting(tenant_id: int) -> None:
    """For a tenant that is given a plan: its end users' writes rely on its meter."""
    with tenant_scope(tenant_id):
        _counted(tenant_id).save()


def extracting(actor: Principal) -> AbstractContextManager[None]:
    return concurrency_limits.held(actor.root_id, Limit.CONCURRENT_EXTRACTIONS, _plan(actor))


def usage(tenant_id: int) -> list[Usage]:
    """`most` is null where there is no limit, and `used` where that leaves nothing counted."""
    plan = plan_of(tenant_id)
    with tenant_scope(tenant_id):
        meter = _counted(tenant_id)
        sessions = client_sessions.live(tenant_id, AppSession).count()
    keys = active_keys().filter(membership__tenant=tenant_id)
    of_users = _stored(Meter.objects.exclude(pk=tenant_id), tenant_id)
    counts = {
        Limit.STORED_BYTES: meter.stored_bytes + of_users[Limit.STORED_BYTES],
        Limit.EPISODES: meter.episodes + of_users[Limit.EPISODES],
        Limit.APP_SESSIONS: sessions,
        Limit.KEYS: keys.count(),
    }
    for limit in Limit:
        if limit not in counts and limit.of(plan) is not None:
            counts[limit] = concurrency_limits.in_use(tenant_id, limit)
    return [
        {
            "limit": limit.value,
            "label": limit.label,
            "used": counts.get(limit),
            "most": limit.of(plan),
        }
        for limit in Limit
    ]


def _plan(actor: Principal) -> Plan | None:
    if visit := concurrency.visit.get():
        return visit.plan
    return plan_of(actor.root_id) if actor.plan_id else None


def _stored(meters: QuerySet[Meter], root_id: int) -> dict[Limit, int]:
    """What a tenant and its end users hold together."""
    family = Tenant.objects.filter(Q(pk=root_id) | Q(parent=root_id))
    limits = Limit.STORED_BYTES, Limit.EPISODES
    sums = meters.filter(tenant__in=family).aggregate(*(Sum(limit.value) for limit in limits))
    return {limit: sums[f"{limit}__sum"] or 0 for limit in limits}


def _counted(tenant_id: int) -> Meter:
    """The meter, brought up to date. A tenant's rows are numbered in the order of commit."""
    meter = Meter.objects.filter(pk=tenant_id).first() or Meter(pk=tenant_id)
    # Only an erasure or a restore, which the ledger records, changes what is already counted.
    entry = Ledger.objects.filter(tenant_id=tenant_id).aggregate(last=Max("pk"))["last"] or 0
    if entry != meter.last_ledger_entry:
        meter = Meter(pk=tenant_id, last_ledger_entry=entry)
    for table, size in SIZES.items():
        name = table._meta.label_lower
        last = meter.last_rows.get(name, 0)
        news = table._default_manager.filter(tenant_id=tenant_id, pk__gt=last).aggregate(
            count=Count("pk"), size=Sum(size, default=0), last=Max("pk", default=last)
        )
        meter.episodes += news["count"] if table is Episode else 0
        meter.stored_bytes += news["size"]
        meter.last_rows[name] = news["last"]
    return meter
