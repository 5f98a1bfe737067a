"""Which pairs of stored sentences are worth the judge's time."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from django.db import connection
from django.db.models import F, FilteredRelation, Q
from django.db.models.functions import Left

from extraction.changes import wording
from extraction.changes.context import said_before
from extraction.changes.topics import Nearness, scopes_around
from extraction.changes.weighing import Tagged, are_comparable
from extraction.learned.inputs import Sentence
from extraction.voices import voice_of
from memory.judgements.rivals import Ids, sharing_a_slot, slot_values
from memory.kinds import Kind
from memory.models import Fact, Judgement
from memory.speakers import is_named, is_reply
from retrieval import explanations

MAX_PAIRS = 3  # that a sentence makes with earlier ones
_FIRST_PERSON = re.compile(r"\b(?:i|i['’]?m|my|me|mine)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Said(Tagged):
    fact: Fact
    may_last: bool
    replaced_at: datetime | None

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
        return self.earlier.id, self.later.id


def pairs_for(fact_ids: Collection[int], judge: str) -> list[Pair]:
    """Each fact meets those that were classified before it, whenever they were said.

    So no pair is judged twice, and an old statement that arrives late still meets its successor.
    """
    again = _ruled_by_another(fact_ids, judge) | _doubted_beside(fact_ids)
    near: dict[Ids, Nearness] = {}
    for scope in scopes_around({*fact_ids, *(pk for ids in again for pk in ids)}):
        near |= scope.near(fact_ids)
        near |= {ids: scope.between(*ids) for ids in again if all(pk in scope for pk in ids)}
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


def _ruled_by_another(fact_ids: Collection[int], judge: str) -> set[Ids]:
    """Also those closed by rule: a rule has no revision, so it may have been an earlier one."""
    ruled = Judgement.objects.filter(later__in=fact_ids, authority=Judgement.Authority.MODEL)
    return set(ruled.exclude(judge=judge).values_list("earlier_id", "later_id"))


def _doubted_beside(fact_ids: Collection[int]) -> set[Ids]:
    """The maybes of the turns next to these. Two turns that agree may settle one."""
    with connection.cursor() as cursor:
        cursor.execute(
            """
            SELECT doubt.earlier_id, doubt.later_id
            FROM memory_episode own
            JOIN memory_episode beside ON beside.tenant_id = own.tenant_id
             AND beside.thread_key = own.thread_key
             AND beside.position IN (own.position - 1, own.position + 1)
            JOIN memory_fact fact ON fact.episode_id = beside.id
            JOIN memory_judgement doubt ON doubt.later_id = fact.id
            WHERE own.id IN (SELECT episode_id FROM memory_fact WHERE id = ANY(%s::bigint[]))
              AND doubt.authority = %s AND doubt.outcome = %s
              AND NOT EXISTS (SELECT FROM memory_judgement since
                              WHERE since.earlier_id = doubt.earlier_id
                                AND since.later_id = doubt.later_id AND since.id > doubt.id)
            """,
            [list(fact_ids), Judgement.Authority.MODEL.value, Judgement.Outcome.MAYBE.value],
        )
        return set(cursor.fetchall())


def _further_values(pairs: Collection[Pair]) -> set[Ids]:
    """Where a slot gathers values, one more in the very same words is no change."""
    values = slot_values({pk for pair in pairs for pk in pair.ids}, exclusive=False)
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
        confidence=F("classifications__confidence"),
        may_last=F("classifications__may_last"),
        ends=F("version__valid_to"),
        successor_said_at=F("version__superseded_by__episode__t_ref"),
        opening=Left("episode__content", explanations.MAX_READ),
    )
    replies = {
        row.episode_id: row.opening
        for row in rows
        if is_reply(row.episode.speaker, row.episode.source.thread)
    }
    explaining = {pk for pk, opening in replies.items() if explanations.explains(opening)}
    before = said_before(fact_ids)
    return {
        row.pk: Said(
            id=row.pk,
            fact=row,
            sentence=Sentence(row.text, before.get(row.pk, "")),
            kind=row.kind,
            confidence=row.confidence,
            thread=row.episode.thread_key,
            position=row.episode.position,
            said_at=row.episode.t_ref,
            is_reply=row.episode_id in replies,
            is_in_explanation=row.episode_id in explaining
            and not explanations.greets(row.text, row.opening),
            is_in_chat=bool(row.episode.source.thread) and not is_named(row.episode.speaker),
            may_last=row.may_last,
            replaced_at=row.successor_said_at or row.ends,
        )
        for row in rows
    }


def _may_be_a_change(pair: Pair) -> bool:
    earlier, later = pair.earlier, pair.later
    first, second = earlier.fact.episode, later.fact.episode
    return (
        earlier.may_last
        and are_comparable(earlier, later)
        and _is_in_order(earlier, later)
        and not first.claims  # Its author has said what it claims, and so what replaces it.
        and (earlier.replaced_at is None or second.t_ref < earlier.replaced_at)
        and not (first.is_file and first.source_id == second.source_id)  # It has revisions.
        and (earlier.person == later.person or not (earlier.is_personal or later.is_personal))
        and earlier.fact.text != later.fact.text
    )


def _is_in_order(earlier: Said, later: Said) -> bool:
    """What one turn says is meant to hold together, unless its speaker takes something back."""
    first, second = earlier.fact.episode, later.fact.episode
    if first.pk == second.pk:
        return earlier.id < later.id and wording.takes_back(later.fact.text)
    if earlier.thread == later.thread:
        return (first.t_ref, earlier.position) < (second.t_ref, later.position)
    return first.t_ref < second.t_ref
