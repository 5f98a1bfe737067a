"""Putting a stored fact right: its words, its end, or what replaced it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from pydantic import Field

from accounts.errors import Conflict, Forbidden, Invalid
from accounts.principal import Principal
from memory import facts, ids
from memory.clock import Write, writing
from memory.erasure.extent import CORRECTION
from memory.judgements import corrections
from memory.models import Fact, FactVersion, Invalidation, believed_at, standing_invalidations
from memory.sources.drafts import Draft
from memoryproject.operations.browse.lines import Line, lines_of
from memoryproject.operations.framework.arguments import Arguments, Moment, Text, id_of
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.replies import Envelope, Reply, reply
from memoryproject.operations.write.storing import store_drafts
from memoryproject.operations.write.targets import MAX_LISTED, facts_named, require_same_place
from retrieval.graph.entities import present

FactId = Annotated[str, id_of("fact")]
Reason = Annotated[Text, Field(max_length=2000)]
WHY = "Why; kept in the fact's history."


class AboutAFact(Arguments):
    fact_id: FactId = Field(description="The fact to put right.")
    known_at: Moment | None = Field(
        None, description="When you read the fact. If its end has changed since, this is refused."
    )


class CorrectArguments(AboutAFact):
    content: Text = Field(max_length=4000, description="What it should say.")
    since: Moment | None = Field(
        None, description="When things changed. Without this, the fact was never true."
    )


class ReinstateArguments(AboutAFact):
    fact_id: Annotated[str, id_of("fact", "episode")] = Field(
        description="The fact that still holds, or an episode for all of its facts."
    )
    reason: Reason = Field(description=WHY)


class ReplacedArguments(AboutAFact):
    by_fact_id: FactId = Field(description="The fact that replaces it, from when that was said.")
    reason: Reason | None = Field(None, description=WHY)


class EndArguments(AboutAFact):
    t_invalid: Moment | None = Field(None, description="When it runs out. Without this, never.")
    reason: Reason | None = Field(None, description=WHY)


class Mended(Envelope):
    result: str
    facts: list[Line]  # as they now stand


@operation(writes=True, destructive=True)
def correct(actor: Principal, arguments: CorrectArguments) -> Reply[str]:
    """Replace a fact with better words, and get their episode id. The old ones stay in history."""
    with writing(actor) as write:
        (fact,) = _unchanged(actor, arguments)
        if arguments.content.split() == fact.text.split():
            raise Invalid(
                "content: is what the fact already says.",
                guidance="To say that it is still true, reinstate it.",
            )
        ended = arguments.since or fact.versions.get(known_to=None).valid_from
        if not facts.invalidate(write, [fact], reason="Corrected.", t_invalid=ended):
            raise Forbidden("fact_id: the fact is more trusted than this caller.")
        (stored,) = store_drafts(actor, [_draft(fact, arguments)])
    return reply(stored.episode.public_id)


@operation(writes=True, destructive=True)
def reinstate(actor: Principal, arguments: ReinstateArguments) -> Mended:
    """Undo an invalidation, a wrong replacement or a doubt: the same fact is current again.

    Whatever had replaced it stands beside it, and does not end it again. History keeps both steps.
    """
    with writing(actor) as write:
        named = _unchanged(actor, arguments)
        if ids.kind_of(arguments.fact_id) == "episode" and (forgotten := _forgotten(named)):
            corrections.undo_invalidations(write, forgotten, arguments.reason)
        else:
            for fact in _ended(named) if len(named) > 1 else named:
                corrections.reinstate(write, fact, arguments.reason)
        return _mended(write, "reinstated", named)


@operation(writes=True, destructive=True)
def mark_replaced(actor: Principal, arguments: ReplacedArguments) -> Mended:
    """Say that one stored fact replaces another, which becomes past. `reinstate` undoes it."""
    with writing(actor) as write:
        (fact,) = _unchanged(actor, arguments)
        later = facts.find_fact(actor, arguments.by_fact_id, "by_fact_id")
        if later == fact:
            raise Invalid("by_fact_id: a fact cannot replace itself.")
        source = later.episode.source
        require_same_place([fact], source.project, source.tags, "by_fact_id")
        if later.versions.get(known_to=None).retracted_at:
            raise Conflict("by_fact_id: it has been invalidated.", guidance="Reinstate it first.")
        if corrections.replace(write, {fact: later}, arguments.reason or ""):
            raise Forbidden(
                "fact_id: a more trusted caller stored it, or said that it still holds.",
                guidance=corrections.ASK_A_PERSON,
            )
        return _mended(write, "replaced", [fact, later])


@operation(writes=True, destructive=True)
def change_end(actor: Principal, arguments: EndArguments) -> Mended:
    """Set, move or remove the date on which a fact runs out. That does not invalidate it."""
    with writing(actor) as write:
        (fact,) = _unchanged(actor, arguments)
        corrections.change_end(write, fact, arguments.t_invalid, arguments.reason or "")
        return _mended(write, "changed", [fact])


def _unchanged(actor: Principal, arguments: AboutAFact) -> list[Fact]:
    named = facts_named(actor, [arguments.fact_id], "fact_id")
    if (seen := arguments.known_at) and _ends(named, seen) != _ends(named, present(actor).known_at):
        raise Conflict(
            "known_at: the fact has changed since then.", guidance="Read it again, and then decide."
        )
    return named


def _ends(named: Sequence[Fact], known_at: datetime) -> set[tuple[object, ...]]:
    versions = FactVersion.objects.filter(believed_at(known_at), fact__in=named)
    return set(versions.values_list("fact", "valid_to", "retracted_at", "superseded_by"))


def _forgotten(named: Sequence[Fact]) -> list[Fact]:
    retractions = standing_invalidations().filter(fact__in=named, kind=Invalidation.Kind.RETRACTED)
    retracted = set(retractions.values_list("fact_id", flat=True))
    return [fact for fact in named if fact.pk in retracted]


def _ended(named: Sequence[Fact]) -> list[Fact]:
    """Spares the many sentences of a long document that have nothing to undo."""
    versions = FactVersion.objects.filter(fact__in=named, known_to=None)
    untouched = versions.filter(
        valid_to=None, maybe_superseded_by=None, conflicts_with=[], archived=False
    )
    holding = set(untouched.values_list("fact_id", flat=True))
    return [fact for fact in named if fact.pk not in holding]


def _mended(write: Write, result: str, named: Sequence[Fact]) -> Mended:
    lines = lines_of(present(write.actor), [fact.pk for fact in named[:MAX_LISTED]])
    return {"status": "success", "result": result, "facts": list(lines.values())}


def _draft(fact: Fact, arguments: CorrectArguments) -> Draft:
    """The same speaker, headings, project and tags, so that its claims land in the same slots."""
    titles = fact.heading.split(" > ") if fact.heading else []
    headings = [f"{'#' * min(level, 6)} {title}\n\n" for level, title in enumerate(titles, 1)]
    return Draft(
        content="".join(headings) + arguments.content,
        source_type=CORRECTION,
        source_id=fact.public_id,
        project=fact.episode.source.project,
        speaker=fact.episode.speaker,
        tags=fact.episode.source.tags,
        metadata=fact.episode.metadata,
        t_ref=arguments.since or fact.episode.t_ref,
    )
