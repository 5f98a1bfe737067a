"""Redacts text that is already stored. Facts keep their ids, their dates and their history."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Any

from memory.clock import Write
from memory.erasure import wording
from memory.models import (
    Agent,
    EndDate,
    Episode,
    Fact,
    Invalidation,
    Judgement,
    Observation,
    Occurrence,
    Proposal,
    Reinstatement,
    Thread,
)
from memory.redaction import MARK, redact, redact_json, secret_spans
from memory.redaction.credentials import Span
from memory.sources.drafts import Piece
from memory.tables import Table

# The free text that no fact is made from.
NOTES: list[tuple[Table, str]] = [
    *((Episode, "claims"), (Episode, "metadata"), (Observation, "payload")),
    *((Invalidation, "reason"), (Proposal, "reason"), (Judgement, "reason")),
    *((Reinstatement, "reason"), (EndDate, "reason")),
    *((Agent, "metadata"), (Thread, "metadata")),
]


@dataclass
class Rewording:
    """One episode that holds secrets, and what becomes of its facts without them."""

    episode: Episode
    secrets: list[Span]
    reworded: dict[int, tuple[str, str]] = field(default_factory=dict)  # heading and text
    emptied: set[int] = field(default_factory=set)  # Nothing of their own is left of these.

    @cached_property
    def content(self) -> str:
        return redact(self.episode.content)

    @cached_property
    def _growth(self) -> list[int]:
        return [0, *accumulate(len(MARK) - (end - start) for start, end in self.secrets)]

    def moved(self, offset: int) -> int:
        """Where an offset lies afterwards. One that was inside a secret moves to its end."""
        begun = bisect_left(self.secrets, (offset, 0))
        return max(offset, self.secrets[begun - 1][1] if begun else 0) + self._growth[begun]

    def touches(self, start: int, end: int) -> bool:
        begun = bisect_left(self.secrets, (end, 0))
        return bool(begun) and self.secrets[begun - 1][1] > start


def secrets_of(episode: Episode) -> list[Span]:
    return secret_spans(episode.content) if redact(episode.content) != episode.content else []


def plan(episode: Episode, split: Callable[[str], Sequence[Piece]]) -> Rewording:
    """Each fact that held a secret takes the words that now stand in its place."""
    change = Rewording(episode, secrets_of(episode))
    pieces = sorted(split(change.content), key=lambda piece: piece.start)
    facts_at: dict[Span, list[Fact]] = defaultdict(list)  # A long row is several facts.
    for place in episode.occurrences.select_related("fact").order_by("start", "pk"):
        facts_at[place.start, place.end].append(place.fact)
    at = 0
    for (start, end), facts in facts_at.items():
        own = []
        while at < len(pieces) and pieces[at].start < change.moved(end):
            own += [pieces[at]] if pieces[at].end > change.moved(start) else []
            at += 1
        if change.touches(start, end):
            _reword(change, facts, own)
        elif own and MARK in own[0].heading:
            change.reworded |= {fact.pk: (own[0].heading, fact.text) for fact in facts}
    change.emptied -= change.reworded.keys()
    return change


def _reword(change: Rewording, facts: list[Fact], pieces: list[Piece]) -> None:
    texts = [piece.text for piece in pieces]
    if pieces and len(pieces) != len(facts):
        texts = [" ".join(texts)]
    for fact, text in zip(facts, texts, strict=False):
        change.reworded[fact.pk] = pieces[0].heading, text
    change.emptied |= {fact.pk for fact in facts[len(texts) :]}


def rewrite(write: Write, change: Rewording) -> set[int]:
    """Call after `erasure.begin`. Returns the facts that may stand differently afterwards."""
    episode = change.episode
    before, after = episode.content.casefold(), f"{episode.speaker}\n{change.content}".casefold()
    Episode.objects.filter(pk=episode.pk).update(
        content=change.content,
        claims=wording.claims_left(episode, before, after),
        locators=[[change.moved(offset), redact(label)] for offset, label in episode.locators],
    )
    places = list(episode.occurrences.filter(end__gt=change.secrets[0][0]))
    for place in places:
        place.start, place.end = change.moved(place.start), change.moved(place.end)
    Occurrence.objects.bulk_update(places, ["start", "end"], batch_size=500)
    for pk, length in episode.observations.values_list("pk", "length"):
        Observation.objects.filter(pk=pk).update(length=change.moved(length))
    for pk, (heading, text) in change.reworded.items():
        Fact.objects.filter(pk=pk).update(heading=heading, text=text)
    return wording.drop_borrowed(write, episode, change.emptied, before, after)


def notes_with_secrets() -> Iterator[tuple[Table, int, dict[str, Any]]]:
    """Each row, and what its field should hold instead."""
    for table, name in NOTES:
        for pk, value in table._default_manager.values_list("pk", name).iterator(1000):
            if (clean := redact_json(value)) != value:
                yield table, pk, {name: clean}


def rewrite_notes(write: Write) -> None:
    """Call after `erasure.begin`."""
    for table, pk, fields in list(notes_with_secrets()):
        table._default_manager.filter(pk=pk, tenant_id=write.actor.tenant_id).update(**fields)
