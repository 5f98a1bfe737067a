"""Recording a revision's facts, and ending them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, OuterRef, Q, QuerySet

from accounts.errors import NotFound
from accounts.principal import Principal
from memory import ids
from memory.claims.fact_versions import recompute_versions
from memory.clock import Write
from memory.models import (
    Episode,
    Fact,
    FactVersion,
    Invalidation,
    Occurrence,
    Proposal,
    standing_invalidations,
)
from memory.redaction import redact
from memory.sources import headings
from memory.sources.drafts import Piece
from memory.sources.headings import Wording


@dataclass(frozen=True)
class Revision:
    episode: Episode
    pieces: Sequence[Piece]
    previous: Episode | None
    is_dated: bool


@dataclass
class Recorded:
    new: list[Fact]  # in reading order
    ended: int


def record(write: Write, revisions: Sequence[Revision]) -> list[Recorded]:
    """Stores where each fact occurs, and ends those that a file no longer says."""
    recorded: list[Recorded] = []
    occurrences: list[Occurrence] = []
    removals: list[Invalidation] = []
    heirs: dict[int, Fact] = {}
    for revision in revisions:
        episode, carried = revision.episode, _carried_over(revision)
        if episode.is_file:
            heirs |= _follow_headings(write, revision, carried)
        said: dict[Wording, Fact] = {}
        for piece in revision.pieces:
            wording = (piece.heading, piece.text)
            if wording not in said:
                said[wording] = carried.get(wording) or _new_fact(write, episode, piece)
            occurrences.append(
                Occurrence(fact=said[wording], episode=episode, start=piece.start, end=piece.end)
            )
        gone = carried.keys() - said.keys() if episode.is_file else set()
        removals += [_removal(episode, carried[wording]) for wording in gone]
        recorded.append(Recorded([fact for fact in said.values() if fact.pk is None], len(gone)))
    for old in Occurrence.objects.filter(fact__in=heirs):
        span = {"episode_id": old.episode_id, "start": old.start, "end": old.end}
        occurrences.append(Occurrence(fact=heirs[old.fact_id], **span))
    every_new = [fact for outcome in recorded for fact in outcome.new]
    write.add(every_new)
    write.add(occurrences)
    write.add([FactVersion(fact=fact, valid_from=fact.episode.t_ref) for fact in every_new])
    write.add(removals)
    recompute_versions(write, [removal.fact_id for removal in removals])
    withdraw(write, heirs, reason="Its heading was edited, and it goes on under the new one.")
    return recorded


def withdraw(write: Write, fact_ids: Collection[int], *, reason: str) -> None:
    """As if they had never been said: they leave recall, and what they had replaced holds again."""
    versions = FactVersion.objects.filter(fact__in=fact_ids, known_to=None)
    ending = {"reason": reason, "trust": write.actor.trust, "author": write.actor.author}
    write.add(
        [
            Invalidation(fact_id=pk, kind=Invalidation.Kind.RETRACTED, t_invalid=start, **ending)
            for pk, start in versions.values_list("fact_id", "valid_from")
        ]
    )
    recompute_versions(write, fact_ids)


def all_stand(episode: Episode, moment: datetime) -> bool:
    """Whether none of the episode's facts had ended by `moment`, or been archived.

    One that was already over when it was said, such as "until 2020", has not ended since.
    """
    versions = FactVersion.objects.filter(fact__occurrences__episode=episode, known_to=None)
    since = Q(valid_to__gte=episode.t_ref) | Q(retracted_at__isnull=False)
    return not versions.filter((Q(valid_to__lte=moment) & since) | Q(archived=True)).exists()


def removed() -> QuerySet[Fact]:
    """A file's latest revision has such facts only when the one that dropped them was erased."""
    removals = standing_invalidations().filter(fact=OuterRef("pk"), kind=Invalidation.Kind.REMOVED)
    return Fact.objects.filter(Exists(removals))


def find_fact(reader: Principal, public_id: str, argument: str) -> Fact:
    facts = Fact.objects.filter(reader.readable("episode__source"), public_id=public_id)
    fact = facts.select_related("episode__source").defer("episode__content").first()
    if fact is None:
        raise NotFound(f"{argument}: there is no {public_id}.")
    return fact


def invalidate(
    write: Write, facts: Sequence[Fact], *, reason: str, t_invalid: datetime | None
) -> bool:
    """Ends the facts. Once one has been invalidated, only an earlier time changes anything.

    Returns false if any is more trusted than the caller, who can then only propose its end.
    """
    t_invalid, reason = t_invalid or write.stamp, redact(reason)
    actor, kind = write.actor, Invalidation.Kind.RETRACTED
    before = standing_invalidations().filter(fact__in=facts, kind=kind, t_invalid__lte=t_invalid)
    ended = set(before.values_list("fact_id", flat=True))
    left = [fact for fact in facts if fact.pk not in ended]
    ending = {
        "t_invalid": t_invalid,
        "reason": reason,
        "trust": actor.trust,
        "author": actor.author,
    }
    retractions = []
    for fact in left:
        if actor.trust < fact.episode.source.trust:
            _propose_ending(write, fact, reason, t_invalid)
        else:
            retractions.append(Invalidation(fact=fact, kind=kind, **ending))
    write.add(retractions)
    recompute_versions(write, [retraction.fact_id for retraction in retractions])
    return len(retractions) == len(left)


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
    if episode.is_file:
        held &= ~Q(pk__in=removed().filter(occurrences__episode=previous))
    else:
        same_voice = (episode.speaker, episode.author) == (previous.speaker, previous.author)
        if not same_voice or episode.claims or previous.claims:
            return {}
        if revision.is_dated and episode.t_ref != previous.t_ref:
            return {}
        unended = Q(versions__valid_to=None) | Q(versions__valid_to__gt=episode.t_ref)
        held &= Q(versions__known_to=None, versions__archived=False) & unended
    return {(fact.heading, fact.text): fact for fact in Fact.objects.filter(held).order_by("pk")}


def _follow_headings(
    write: Write, revision: Revision, carried: dict[Wording, Fact]
) -> dict[int, Fact]:
    """Files the facts whose heading was edited under their new wording in `carried`.

    A fact is never edited, so one with the new heading takes its place, in its episode and with
    its date. Returns those by the fact that each replaces.
    """
    moved = headings.retitled(carried, revision.pieces)
    facts = Fact.objects.filter(pk__in=[carried[wording].pk for wording in moved])
    set_aside = Q(invalidations__isnull=False) | Q(versions__known_to=None, versions__archived=True)
    untouched = facts.exclude(pk__in=facts.filter(set_aside)).select_related("episode__source")
    origins = {fact.pk: fact.episode for fact in untouched.defer("episode__content")}
    heirs = {}
    for wording, piece in moved.items():
        fact = carried.pop(wording)
        if fact.pk in origins and not headings.read_alike(fact.heading, piece.heading):
            heir = heirs[fact.pk] = _new_fact(write, revision.episode, piece)
            heir.episode, fact = origins[fact.pk], heir
        carried[piece.heading, piece.text] = fact
    return heirs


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
        is_listed=piece.is_listed,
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
