"""`redact`: takes secrets out of what was stored before they were known as such."""

from django.db.models.functions import Length
from typing_extensions import TypedDict

from accounts import audit, end_users, timeouts
from accounts.principal import Principal
from accounts.scope import tenant_scope
from extraction.segmentation import split
from memory import erasure
from memory.batches import batches
from memory.clock import Write, writing
from memory.erasure import rewording
from memory.erasure.table_policy import transient
from memory.models import Episode
from memoryproject.operations.erasure import erase_rows
from memoryproject.operations.erasure.erase import backup_warnings
from memoryproject.operations.framework import quotas
from memoryproject.operations.framework.confirmation import Consent
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.permissions import require_owner
from memoryproject.operations.framework.replies import Reply, reply
from retrieval.index.unindexing import unindex
from retrieval.models import Passage

EPISODES_LISTED = 100
SMALL, SMALL_PER_READ = 20_000, 500  # A larger episode is read by itself.


class Redacted(TypedDict):
    dry_run: bool
    episodes: int
    notes: int
    episode_ids: list[str]


@operation(writes=True, destructive=True)
@timeouts.unhurried()
def redact(actor: Principal, arguments: Consent) -> Reply[Redacted]:
    """Take secrets and private text out of all that is already stored. It cannot be undone.

    New text is redacted as it arrives. Run this after an upgrade, which may know more secrets.
    """
    require_owner(actor, "Redacting")
    found: list[str] = []
    notes = 0
    for memory in end_users.each_memory(actor):
        with tenant_scope(memory.tenant_id):
            episodes = _episodes_with_secrets()
            own_notes = len(list(rewording.notes_with_secrets()))
        found += episodes.values()
        notes += own_notes
        if not arguments.dry_run and (episodes or own_notes):
            _redact(memory, list(episodes))
    result = Redacted(
        dry_run=arguments.dry_run,
        episodes=len(found),
        notes=notes,
        episode_ids=found[:EPISODES_LISTED],
    )
    return reply(result, warnings=backup_warnings() if found or notes else [])


def _episodes_with_secrets() -> dict[int, str]:
    sized = Episode.objects.alias(size=Length("content")).values_list("pk", flat=True)
    reads = [*batches(list(sized.filter(size__lte=SMALL)), SMALL_PER_READ)]
    reads += [[pk] for pk in sized.filter(size__gt=SMALL)]
    return {
        episode.pk: episode.public_id
        for pks in reads
        for episode in Episode.objects.filter(pk__in=pks).only("content", "public_id")
        if rewording.secrets_of(episode)
    }


def _redact(actor: Principal, episode_ids: list[int]) -> None:
    """An episode at a time, so that other writers get their turns."""
    for pk in sorted(episode_ids):
        with writing(actor) as write:
            episode = Episode.objects.filter(pk=pk).first()
            if episode and rewording.secrets_of(episode):
                erasure.begin(write)
                _redact_episode(write, rewording.plan(episode, split))
    with writing(actor) as write:
        erasure.begin(write)
        rewording.rewrite_notes(write)
        erasure.empty(write, transient())
        quotas.recount(write)
        counts = {"episodes": len(episode_ids)}
        audit.record("erase.redact", actor=actor.member, tenant_id=actor.root_id, **counts)
        erase_rows.renew_worn_index(actor)


def _redact_episode(write: Write, change: rewording.Rewording) -> None:
    changed = [*change.reworded, *change.emptied]
    loose = unindex(write, Passage.objects.filter(fact_ids__overlap=changed))
    erasure.reword(write, change)
    erase_rows.index_again(write, loose - change.emptied, unread=change.reworded)
