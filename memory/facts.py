"""Recording a revision's facts, and ending them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q

from accounts.errors import NotFound
from accounts.principal import Principal
from memory import ids
from memory.claims.fact_versions import recompute_versions
from memory.clock import Write
from memory.models import Episode, Fact, FactVersion, Invalidation, Occurrence, Proposal
from memory.redaction import redact
from memory.sources.drafts import Piece

Wording = tuple[str, str]  # heading, text


@dataclass(frozen=True)
class Revision:
    episode: Episode
    pieces: Sequence[Piece]
    previous: Episode | None
    is_dated: bool


def record(write: Write, revisions: Sequence[Revision]) -> list[list[Fact]]:
    """Stores where each fact occurs, and returns the facts that each revision is first to say."""
    new_facts: list[list[Fact]] = []
    occurrences: list[Occurrence] = []
    removals: list[Invalidation] = []
    for revision in revisions:
        episode, carried = revision.episode, _carried_over(revision)
        said: dict[Wording, Fact] = {}
        for piece in revision.pieces:
            wording = (piece.heading, piece.text)
            if wording not in said:
                said[wording] = carried.get(wording) or _new_fact(write, episode, piece)
            occurrences.append(
                Occurrence(fact=said[wording], episode=episode, start=piece.start, end=piece.end)
            )
        new_facts.append([fact for fact in said.values() if fact.pk is None])
        if episode.is_file:
            removals += [_removal(episode, carried[gone]) for gone in carried.keys() - said.keys()]
    every_new = [fact for facts in new_facts for fact in facts]
    write.add(every_new)
    write.add(occurrences)
    write.add([FactVersion(fact=fact, valid_from=fact.episode.t_ref) for fact in every_new])
    write.add(removals)
    recompute_versions(write, [removal.fact_id for removal in removals])
    return new_facts


def all_stand(episode: Episode, moment: datetime) -> bool:
    """Whether none of the episode's facts had ended by `moment`, or been archived.

    One that was already over when it was said, such as "until 2020", has not ended since.
    """
    versions = FactVersion.objects.filter(fact__occurrences__episode=episode, known_to=None)
    since = Q(valid_to__gte=episode.t_ref) | Q(retracted_at__isnull=False)
    return not versions.filter((Q(valid_to__lte=moment) & since) | Q(archived=True)).exists()


def find_fact(reader: Principal, public_id: str, argument: str) -> Fact:
    facts = Fact.objects.filter(reader.readable("episode__source"), public_id=public_id)
    fact = facts.select_related("episode__source").defer("episode__content").first()
    if fact is None:
        raise NotFound(f"{argument}: there is no {public_id}.")
    return fact


def invalidate(write: Write, fact: Fact, *, reason: str, t_invalid: datetime | None) -> bool:
    """Ends the fact. Once it has been invalidated, only an earlier time changes anything.

    Returns false if the fact is more trusted than the caller, who can then only propose it.
    """
    t_invalid, reason = t_invalid or write.stamp, redact(reason)
    retractions = fact.invalidations.filter(kind=Invalidation.Kind.RETRACTED)
    if retractions.filter(t_invalid__lte=t_invalid).exists():
        return True
    if write.actor.trust < fact.episode.source.trust:
        _propose_ending(write, fact, reason, t_invalid)
        return False
    retraction = Invalidation(
        fact=fact,
        kind=Invalidation.Kind.RETRACTED,
        t_invalid=t_invalid,
        reason=reason,
        trust=write.actor.trust,
        author=write.actor.author,
    )
    write.add([retraction])
    recompute_versions(write, [fact.pk])
    return True


def _propose_ending(write: Write, fact: Fact, reason: str, t_invalid: datetime) -> None:
    public_id = ids.public_id(write.actor.id_key, "proposal", fact.public_id, reason)
    if not fact.proposals.filter(public_id=public_id).exists():
        ending = {"t_invalid": t_invalid, "reason": reason}
        write.add([Proposal(public_id=public_id, cause=Proposal.Cause.TRUST, fact=fact, **ending)])


def _carried_over(revision: Revision) -> dict[Wording, Fact]:
    """The previous revision's facts that this one continues, if it has the same words.

    The same words from someone else, on another date or with claims attached are a new statement.
    """
    episode, previous = revision.episode, revision.previous
    if previous is None:
        return {}
    held = Q(occurrences__episode=previous)
    if not episode.is_file:
        same_voice = (episode.speaker, episode.author) == (previous.speaker, previous.author)
        if not same_voice or episode.claims or previous.claims:
            return {}
        if revision.is_dated and episode.t_ref != previous.t_ref:
            return {}
        unended = Q(versions__valid_to=None) | Q(versions__valid_to__gt=episode.t_ref)
        held &= Q(versions__known_to=None, versions__archived=False) & unended
    return {(fact.heading, fact.text): fact for fact in Fact.objects.filter(held)}


def _new_fact(write: Write, episode: Episode, piece: Piece) -> Fact:
    public_id = ids.public_id(
        write.actor.id_key, "fact", episode.public_id, piece.heading, piece.text
    )
    return Fact(
        public_id=public_id,
        episode=episode,
        text=piece.text,
        heading=piece.heading,
        form=piece.form,
    )


def _removal(episode: Episode, fact: Fact) -> Invalidation:
    return Invalidation(
        fact=fact,
        kind=Invalidation.Kind.REMOVED,
        t_invalid=episode.t_ref,
        reason=f"Not in revision {episode.revision} of its file.",
        trust=episode.source.trust,
        author=episode.author,
    )
