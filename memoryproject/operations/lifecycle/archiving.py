"""Putting cold material out of ordinary recall, and bringing it back."""

from collections.abc import Sequence
from typing import Annotated

from django.db.models import QuerySet
from pydantic import Field
from typing_extensions import TypedDict

from accounts.errors import Forbidden, NotFound
from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory import lifecycle
from memory.batches import batches
from memory.clock import writing
from memory.models import Episode, Fact, FactVersion
from memoryproject.operations.framework.arguments import Many, id_of
from memoryproject.operations.framework.confirmation import Consent
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, reply
from retrieval.upkeep import ageing, usage

EPISODES_PER_WRITE = 200
IDS_LISTED = 100

TargetIds = Many[Annotated[str, id_of("episode", "fact")]]
Moved = list[tuple[int, str, str]]  # each fact's pk and id, and the id of its episode


class ArchiveArguments(Consent):
    target_ids: TargetIds = Field(
        [], max_length=1000, description="Episode or fact ids. By default, every cold episode."
    )


class RestoreArguments(Consent):
    target_ids: TargetIds = Field(min_length=1, max_length=1000, description="Episode or fact ids.")


class Archival(TypedDict):
    dry_run: bool
    episodes: int
    facts: int
    episode_ids: list[str]  # the first hundred


@operation(writes=True)
def archive_candidates(actor: Principal, arguments: ArchiveArguments) -> Reply[Archival]:
    """Take cold episodes, or the ones that you name, out of ordinary recall.

    They stay true, reachable by time queries and `explain`, and can be restored.
    """
    if arguments.target_ids:
        return reply(archive_versions(actor, _named(actor, arguments.target_ids), arguments))
    with tenant_scope(actor.tenant_id):
        cold = list(ageing.cold_episodes(actor).values_list("pk", flat=True))
    parts = [
        ageing.believed(actor).filter(fact__episode__in=batch)
        for batch in batches(cold, EPISODES_PER_WRITE)
    ]
    moved = [
        fact
        for part in parts
        for fact in _move(actor, part, archived=True, dry_run=arguments.dry_run)
    ]
    return reply(_summary(moved, arguments))


@operation(writes=True)
def restore_archived(actor: Principal, arguments: RestoreArguments) -> Reply[Archival]:
    """Bring archived episodes or facts back into ordinary recall. That counts as using them."""
    return reply(restore_versions(actor, _named(actor, arguments.target_ids), arguments))


def archive_versions(actor: Principal, versions: QuerySet[FactVersion], asked: Consent) -> Archival:
    with tenant_scope(actor.tenant_id):
        if versions.filter(fact__episode__source__trust__gt=actor.trust).exists():
            raise Forbidden(
                "target_ids: one is more trusted than this caller.",
                guidance="A signed-in person has to archive it.",
            )
    return _summary(_move(actor, versions, archived=True, dry_run=asked.dry_run), asked)


def restore_versions(actor: Principal, versions: QuerySet[FactVersion], asked: Consent) -> Archival:
    moved = _move(actor, versions, archived=False, dry_run=asked.dry_run)
    if not asked.dry_run:
        usage.record_use(actor, [fact_id for _, fact_id, _ in moved], usage.RECALLED)
        usage.flush()
    return _summary(moved, asked)


def _named(reader: Principal, target_ids: Sequence[str]) -> QuerySet[FactVersion]:
    episodes = Episode.objects.filter(reader.readable("source"), public_id__in=target_ids)
    facts = Fact.objects.filter(reader.readable("episode__source"), public_id__in=target_ids)
    with tenant_scope(reader.tenant_id):
        episode_pks = dict(episodes.values_list("public_id", "pk"))
        fact_pks = dict(facts.values_list("public_id", "pk"))
        said = Fact.objects.filter(occurrences__episode__in=episode_pks.values())
        wanted = {*fact_pks.values(), *said.values_list("pk", flat=True)}
    known = episode_pks.keys() | fact_pks.keys()
    if unknown := [name for name in target_ids if name not in known]:
        raise NotFound(f"target_ids: there is no {unknown[0]}.")
    return ageing.believed(reader).filter(fact__in=wanted)


def _move(
    actor: Principal, versions: QuerySet[FactVersion], *, archived: bool, dry_run: bool
) -> Moved:
    changing = versions.filter(archived=not archived).order_by("fact_id")
    with tenant_scope(actor.tenant_id):
        moved = list(changing.values_list("fact_id", "fact__public_id", "fact__episode__public_id"))
    if moved and not dry_run:
        with writing(actor) as write:
            (lifecycle.archive if archived else lifecycle.restore)(
                write, [pk for pk, _, _ in moved]
            )
    return moved


def _summary(moved: Moved, arguments: Consent) -> Archival:
    episode_ids = list(dict.fromkeys(episode_id for _, _, episode_id in moved))
    return {
        "dry_run": arguments.dry_run,
        "episodes": len(episode_ids),
        "facts": len(moved),
        "episode_ids": episode_ids[:IDS_LISTED],
    }
