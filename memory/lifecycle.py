"""Writes archiving, decay, rulings on lessons and briefing marks. No earlier snapshot changes."""

from collections.abc import Collection
from copy import copy

from accounts.errors import Forbidden
from accounts.scope import tenant_scope
from memory.clock import Write
from memory.models import Decay, Episode, Fact, FactVersion, Mark, Ruling


def archive(write: Write, fact_ids: Collection[int]) -> None:
    _set(write, fact_ids, archived=True)


def restore(write: Write, fact_ids: Collection[int]) -> None:
    _set(write, fact_ids, archived=False)


def _set(write: Write, fact_ids: Collection[int], *, archived: bool) -> None:
    held = list(FactVersion.objects.filter(fact__in=fact_ids, known_to=None, archived=not archived))
    successors = [copy(version) for version in held]
    for successor in successors:
        successor.archived = archived
    write.close(held)
    write.add(successors)


def store_decay(tenant_id: int, shares: dict[int, float]) -> None:
    with tenant_scope(tenant_id):
        # Skips what has been erased meanwhile, or is being.
        facts = Fact.objects.filter(pk__in=shares).select_for_update(no_key=True, skip_locked=True)
        Decay.objects.bulk_create(
            [
                Decay(tenant_id=tenant_id, fact_id=pk, share=shares[pk])
                for pk in facts.values_list("pk", flat=True)
            ],
            update_conflicts=True,
            unique_fields=["tenant", "fact"],
            update_fields=["share"],
        )


def rule(write: Write, fact_ids: Collection[int], promoted: Episode | None) -> None:
    """A person has promoted these lessons to a procedure, or dismissed them."""
    write.add([Ruling(fact_id=pk, promoted=promoted, author=write.actor.author) for pk in fact_ids])


def mark(write: Write, fact: Fact, choice: Mark.Choice, *, undo: bool = False) -> str:
    """Returns the mark that stands. Lower trust neither hides a fact nor overrules a mark."""
    actor, last = write.actor, fact.marks.order_by("pk").last()
    standing = last.choice if last else Mark.Choice.CLEARED
    if (standing == choice) != undo:
        return standing
    if last and standing != Mark.Choice.CLEARED and actor.trust < last.trust:
        raise Forbidden(f"fact_id: someone more trusted than this caller has {standing} it.")
    choice = Mark.Choice.CLEARED if undo else choice
    if choice == Mark.Choice.DISMISSED and actor.trust < fact.episode.source.trust:
        raise Forbidden("fact_id: the fact is more trusted than this caller.")
    write.add([Mark(fact=fact, choice=choice, trust=actor.trust, author=actor.author)])
    return choice
