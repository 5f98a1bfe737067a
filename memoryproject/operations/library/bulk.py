"""Archiving, restoring or erasing a whole conversation, file or project."""

from typing_extensions import TypedDict

from accounts import timeouts
from accounts.principal import Principal
from accounts.scope import tenant_scope
from memory import erasure
from memory.clock import writing
from memory.erasure import extent
from memory.sources import repositories
from memoryproject.operations.erasure import erase, erase_rows
from memoryproject.operations.framework.confirmation import Consent
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Reply, reply
from memoryproject.operations.library.selection import Selection, SelectionArguments, Whole, select
from memoryproject.operations.lifecycle import archiving
from retrieval.upkeep import ageing


class BulkArguments(SelectionArguments, Consent):
    pass


class Outcome(TypedDict):
    """What was done, or in a dry run would be."""

    whole: Whole
    name: str
    project: str
    episodes: int
    facts: int
    entities: int  # that nothing else names, and that an erasure therefore takes


@operation(writes=True)
def archive_selection(actor: Principal, arguments: BulkArguments) -> Reply[Outcome]:
    """Take it all out of ordinary recall. It stays true, and can be restored."""
    with tenant_scope(actor.tenant_id):
        chosen = select(actor, arguments)
    versions = ageing.believed(actor).filter(fact__episode__in=chosen.episodes)
    moved = archiving.archive_versions(actor, versions, arguments)
    return reply(_outcome(chosen, moved["episodes"], moved["facts"]))


@operation(writes=True)
def restore_selection(actor: Principal, arguments: BulkArguments) -> Reply[Outcome]:
    """Bring what is archived of it back into ordinary recall."""
    with tenant_scope(actor.tenant_id):
        chosen = select(actor, arguments)
    versions = ageing.believed(actor).filter(fact__episode__in=chosen.episodes)
    moved = archiving.restore_versions(actor, versions, arguments)
    return reply(_outcome(chosen, moved["episodes"], moved["facts"]))


@operation(writes=True, destructive=True)
@timeouts.unhurried()
def erase_selection(actor: Principal, arguments: BulkArguments) -> Reply[Outcome]:
    """Remove it all for good, from history too. It cannot be undone."""
    if arguments.dry_run:
        with tenant_scope(actor.tenant_id):
            chosen = select(actor, arguments)
            counts = erase.counts_of(actor, extent.of_episodes(chosen.episodes), dry_run=True)
    else:
        erase_rows.await_spool(actor)
        with writing(actor) as write:
            chosen = select(actor, arguments)
            reached = extent.of_episodes(chosen.episodes)
            counts = erase.counts_of(actor, reached, dry_run=False)
            erasure.begin(write)
            erasure.leave_tombstones(write, reached, whole_sources=True)
            erase_rows.remove(write, reached)
            if chosen.whole == "project" and not actor.is_limited:
                repositories.forget(write, chosen.project)
        thread = chosen.name if chosen.whole == "conversation" else None
        erase_rows.clear_spool(
            actor, thread=thread, project=chosen.project, whole=chosen.whole == "project"
        )
    outcome = _outcome(chosen, counts["episodes"], counts["facts"], counts["entities"])
    return reply(outcome, warnings=erase.backup_warnings())


def _outcome(chosen: Selection, episodes: int, facts: int, entities: int = 0) -> Outcome:
    return {
        "whole": chosen.whole,
        "name": chosen.name,
        "project": chosen.project,
        "episodes": episodes,
        "facts": facts,
        "entities": entities,
    }
