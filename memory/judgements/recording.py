"""Storing classifications and judgements."""

from collections.abc import Sequence
from typing import NamedTuple

from accounts.principal import Trust
from memory.claims.fact_versions import recompute_versions
from memory.clock import Write
from memory.models import Classification, Fact, Judgement
from memory.redaction import redact


class Word(NamedTuple):
    earlier_id: int
    later_id: int
    outcome: Judgement.Outcome


def classify(write: Write, classifications: Sequence[Classification]) -> None:
    """One that is read again keeps its id, which is its place in the order of judging."""
    for row in classifications:
        row.tenant_id = write.actor.tenant_id
    Classification.objects.bulk_create(
        classifications,
        update_conflicts=True,
        unique_fields=["fact"],
        update_fields=["kind", "confidence", "may_last", "topic", "planned_for", "passes_at"],
    )


def record(write: Write, judgements: Sequence[Judgement]) -> None:
    """Stores those that say something new."""
    if not judgements:
        return
    named = {fact for each in judgements for fact in (each.earlier_id, each.later_id)}
    left = set(Fact.objects.filter(pk__in=named).values_list("pk", flat=True))
    before = Judgement.objects.filter(earlier__in=left).order_by("pk")
    said = {_subject(each): each.outcome for each in before}
    new = [
        each
        for each in judgements
        if {each.earlier_id, each.later_id} <= left  # Else it was erased while the model ran.
        and each.outcome != said.get(_subject(each), _unsaid(each))
    ]
    write.add(new)
    recompute_versions(write, {each.earlier_id for each in new})


def record_callers_words(write: Write, words: Sequence[Word], reason: str = "") -> None:
    """An agent's or a person's."""
    actor, levels = write.actor, Judgement.Authority
    signed = {
        "authority": levels.PERSON if actor.trust == Trust.OPERATOR else levels.AGENT,
        "judge": actor.author,
        "trust": actor.trust,
        "reason": redact(reason),
    }
    record(write, [Judgement(**word._asdict(), **signed) for word in words])


def _subject(judgement: Judgement) -> tuple[int, int, int]:
    return judgement.earlier_id, judgement.later_id, judgement.authority


def _unsaid(judgement: Judgement) -> str:
    """The model keeps nearly every pair that it sees, and that is not worth a row."""
    return Judgement.Outcome.KEEPS if judgement.authority == Judgement.Authority.MODEL else ""
