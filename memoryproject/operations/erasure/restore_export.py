"""Brings an export back into an empty tenant, with its ids, its history and both clocks."""

from collections import Counter
from dataclasses import replace
from datetime import timedelta
from importlib import import_module
from typing import IO
from zoneinfo import available_timezones

from django.db import connection, transaction
from typing_extensions import TypedDict

from accounts import audit, end_users, timeouts
from accounts.errors import Conflict, Invalid
from accounts.models import Membership, Tenant, User
from accounts.principal import Principal
from accounts.scope import tenant_scope
from accounts.tenants import principal_of
from memory import erasure
from memory.batches import batches
from memory.clock import Write, writing
from memory.erasure.table_policy import erasable
from memory.export.file_format import Header, Rows, damaged, memories
from memory.export.loading import load
from memory.models import Classification, Entity, Episode, Fact, Source
from memory.tables import Table
from memoryproject.operations.erasure.erase_rows import index_again
from memoryproject.operations.framework import quotas
from memoryproject.operations.framework.replies import Reply, iso, reply
from memoryproject.operations.jobs import jobs
from memoryproject.operations.jobs.import_runner import alongside
from memoryproject.operations.jobs.reprocess import readable_facts

EPISODES_PER_INDEXING = 500
# The tenant's clock never goes back, so it is not to be set by one that was badly wrong.
MAX_CLOCK_SKEW = timedelta(days=1)
ANOTHER_AUTHOR = (
    'The owner here has written under another identity, so a new statement about "me" will not '
    "replace a restored one."
)


class Restored(TypedDict):
    tenant: str
    known_at: str
    episodes: int
    facts: int
    rows: int


@timeouts.unhurried()
def restore_export(owner: Membership, file: IO[bytes], header: Header) -> Reply[Restored]:
    """All or nothing. `header` is what `verified_header` gave. Embedding is left to the jobs.

    One end user's export comes back as that user, and leaves the rest of the tenant as it is.
    """
    if header.time_zone not in available_timezones():
        raise damaged("its time zone is unknown")
    is_same_author = bool(header.user_id) or _can_take_author(owner, header.author)
    caller, counts = principal_of(owner), Counter[Table]()
    with transaction.atomic():
        for own, rows in memories(file, header):
            actor = end_users.acting_for(caller, own.user_id, create=True)
            counts += _restore(replace(actor, id_key=bytes.fromhex(own.id_key)), rows, own)
        if is_same_author and header.author and not header.user_id:
            User.objects.filter(pk=owner.user_id).update(handle=header.author)
        total = counts.total()
        audit.record("restore.export", actor=caller.member, tenant_id=caller.root_id, rows=total)
    restored: Restored = {
        "tenant": owner.tenant.slug,
        "known_at": iso(header.known_at),
        "episodes": counts[Episode],
        "facts": counts[Fact],
        "rows": total,
    }
    return reply(restored, warnings=[] if is_same_author else [ANOTHER_AUTHOR])


@timeouts.unhurried()
def restore_and_embed(owner: Membership, file: IO[bytes], header: Header) -> Reply[Restored]:
    """Returns once the passages are embedded too, unless the model is away."""
    restored, errors = restore_export(owner, file, header), list[str]()
    for memory in end_users.each_memory(end_users.acting_for(principal_of(owner), header.user_id)):
        waiting = jobs.waiting(memory.tenant_id).order_by("episode_id")
        episodes = list(waiting.values_list("episode_id", flat=True).distinct())
        with alongside(memory.tenant_id) as work:
            for batch in batches(episodes, jobs.JOBS_PER_BATCH):
                work.add(batch)
        errors = list(dict.fromkeys(errors + work.errors))
    warnings = [*restored.get("warnings", ()), *errors]
    return reply(restored["result"], partial=bool(errors), warnings=warnings)


def _restore(actor: Principal, rows: Rows, header: Header) -> Counter[Table]:
    with tenant_scope(actor.tenant_id):
        _make_way(actor, header)
        with writing(actor):
            loader = load(actor, rows, header)
        if "is_listed" not in loader.columns[Fact] and loader.counts[Fact]:
            _set_lists_aside()
        with writing(actor) as write:
            unread = {loader.pks[Fact].get(pk, 0) for pk in header.unread}
            if not loader.counts[Classification]:  # It is from before sentences had kinds.
                unread.update(readable_facts().values_list("pk", flat=True))
            _index(write, unread)
            quotas.recount(write)
        if actor.user_id:
            end_users.save_id_key(actor)
        else:
            Tenant.objects.filter(pk=actor.tenant_id).update(
                id_key=actor.id_key, time_zone=header.time_zone
            )
    return loader.counts


def _set_lists_aside() -> None:
    """An export from before tables were told from lists gets what the migration gave the store."""
    with connection.cursor() as cursor:
        cursor.execute(import_module("memory.migrations.0004_files_and_lists").SET_LISTS_ASIDE)


def _can_take_author(owner: Membership, author: str) -> bool:
    """Claims about "me" are filed under the author's handle, so the owner takes that over."""
    own = owner.user.handle.hex
    if author in ("", own):
        return True
    for tenant_id in owner.user.memberships.values_list("tenant_id", flat=True):
        with tenant_scope(tenant_id):
            if Episode.objects.filter(tenant_id=tenant_id, author=own).exists():
                return False
    return not User.objects.filter(handle=author).exists()


def _make_way(actor: Principal, header: Header) -> None:
    """A tenant without memories may still have tombstones and logs, made under its old key."""
    with writing(actor) as write:
        if Source.objects.exists() or Entity.objects.exists():
            which = f"its end user {actor.user_id!r}" if actor.user_id else "it"
            raise Conflict(
                f"tenant: {which} is not empty.",
                guidance="Name a new tenant with --tenant, or erase this one first.",
            )
        if header.known_at > write.stamp + MAX_CLOCK_SKEW:
            raise Invalid(
                f"The export was made at {iso(header.known_at)}, which is in the future.",
                guidance="Check the clock of this machine.",
            )
        erasure.begin(write)
        erasure.empty(write, erasable())


def _index(write: Write, unread: set[int]) -> None:
    episodes = list(Episode.objects.order_by("pk").values_list("pk", flat=True))
    for batch in batches(episodes, EPISODES_PER_INDEXING):
        facts = Fact.objects.filter(episode__in=batch)
        index_again(write, list(facts.values_list("pk", flat=True)), unread)
