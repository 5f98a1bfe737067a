"""Which pairs of stored sentences are worth the judge's time."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from django.db.models import F, FilteredRelation, Q

from extraction.changes import topics
from extraction.changes.context import said_before
from extraction.changes.topics import Ids, Nearness
from extraction.learned.inputs import Sentence
from extraction.voices import voice_of
from memory.judgements.rivals import sharing_a_slot
from memory.kinds import Kind
from memory.models import ClaimVersion, Fact, Judgement
from memory.speakers import is_named

MAX_PAIRS = 3  # that a sentence makes with earlier ones
_FIRST_PERSON = re.compile(r"\b(?:i|i['’]?m|my|me|mine)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Said:
    fact: Fact
    sentence: Sentence
    kind: str
    may_last: bool
    replaced_at: datetime | None

    @property
    def place(self) -> tuple[datetime, int]:
        return self.fact.episode.t_ref, self.fact.episode.position

    @property
    def person(self) -> str:
        """A user and their assistant speak of the same things, and of the same person."""
        speaker, author = voice_of(self.fact)
        return speaker.casefold() if is_named(speaker) else author

    @property
    def is_personal(self) -> bool:
        return self.kind == Kind.PROFILE or bool(_FIRST_PERSON.search(self.fact.text))


@dataclass(frozen=True)
class Pair:
    earlier: Said
    later: Said
    nearness: Nearness

    @property
    def is_talk(self) -> bool:
        """A file says itself what it no longer holds, and its date says little of a sentence's."""
        return not (self.earlier.fact.episode.is_file or self.later.fact.episode.is_file)

    @property
    def ids(self) -> Ids:
        return self.earlier.fact.pk, self.later.fact.pk


def pairs_for(fact_ids: Collection[int], judge: str) -> list[Pair]:
    """Each fact meets those that were classified before it, whenever they were said.

    So no pair is judged twice, and an old statement that arrives late still meets its successor.
    A pair that another model than `judge` has ruled on is looked at again.
    """
    ruled = Judgement.objects.filter(later__in=fact_ids, authority=Judgement.Authority.MODEL)
    again = set(ruled.exclude(judge=judge).values_list("earlier_id", "later_id"))
    near: dict[Ids, Nearness] = {}
    for scope, own in topics.by_scope(fact_ids).items():
        near |= topics.Scope(scope).near(own)
    near = dict.fromkeys(again, Nearness(0, 1)) | near
    said = _load({pk for ids in near for pk in ids})
    chosen: dict[Ids, Pair] = {}
    made: Counter[int] = Counter()
    for (earlier, later), nearness in sorted(near.items(), key=lambda each: -each[1].cosine):
        if earlier in said and later in said:
            pair = Pair(said[earlier], said[later], nearness)
            if pair.ids in again or (made[later] < MAX_PAIRS and _may_be_a_change(pair)):
                chosen[pair.ids] = pair
                made[later] += 1
    settled = sharing_a_slot(chosen.keys()) | _further_values(chosen.values())
    return [chosen[ids] for ids in sorted(chosen.keys() - settled)]


def _further_values(pairs: Collection[Pair]) -> set[Ids]:
    """Where a slot gathers values, one more in the very same words is no change."""
    if not pairs:
        return set()
    versions = ClaimVersion.objects.filter(
        claim__fact__in={pk for pair in pairs for pk in pair.ids}, known_to=None, exclusive=False
    )
    values: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for fact, slot, value in versions.values_list("claim__fact", "slot", "claim__value"):
        values[fact][slot] = value
    return {
        pair.ids
        for pair in pairs
        for slot, value in values[pair.later.fact.pk].items()
        if slot in values[pair.earlier.fact.pk]
        and _words(pair.later.fact.text) <= _words(f"{pair.earlier.fact.text} {value}")
    }


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _load(fact_ids: Collection[int]) -> dict[int, Said]:
    if not fact_ids:
        return {}
    facts = Fact.objects.filter(pk__in=fact_ids).select_related("episode__source")
    rows = facts.defer("episode__content", "episode__locators").annotate(
        version=FilteredRelation("versions", condition=Q(versions__known_to=None)),
        kind=F("classifications__kind"),
        may_last=F("classifications__may_last"),
        ends=F("version__valid_to"),
        successor_said_at=F("version__superseded_by__episode__t_ref"),
    )
    before = said_before(fact_ids)
    return {
        row.pk: Said(
            fact=row,
            sentence=Sentence(row.text, before.get(row.pk, "")),
            kind=row.kind,
            may_last=row.may_last,
            replaced_at=row.successor_said_at or row.ends,
        )
        for row in rows
    }


def _may_be_a_change(pair: Pair) -> bool:
    earlier, later = pair.earlier, pair.later
    first, second = earlier.fact.episode, later.fact.episode
    in_order = first.t_ref < second.t_ref or (
        first.thread_key == second.thread_key and earlier.place < later.place
    )
    return (
        earlier.may_last
        and in_order
        and not first.claims  # Its author has said what it claims, and so what replaces it.
        and (earlier.replaced_at is None or second.t_ref < earlier.replaced_at)
        and not (first.is_file and first.source_id == second.source_id)  # It has revisions.
        and (earlier.person == later.person or not (earlier.is_personal or later.is_personal))
        and earlier.fact.text != later.fact.text
    )
