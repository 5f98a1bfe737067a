"""A sentence that makes no sense alone, such as "move it to 4100", comes with the one before."""

import re
from collections.abc import Collection

from accounts import prepared
from memory.kinds import Kind
from memory.speakers import is_assistant
from retrieval.facts import FactView, read_facts
from retrieval.filters import Filters

MIN_WORDS = 4
# A pronoun further on has mostly found its noun in its own sentence.
_POINTS_BACK = re.compile(
    r"^\W*(?:\S+\s+){0,4}?(?:it|it['’]?s|them|they|those|he|she|him|there(?!['’]s| (?:is|are))"
    r"|that(?=['’]s| (?:is|was|one|way)\b|\W*$)|this(?= (?:is|one)\b|\W*$))\b"
    r"|\b(?:the (?:former|latter|(?:first|second|third|other|last) (?:one|option))|option \w"
    r"|instead\W*$|(?:do|like|with) (?:that|this|so)(?: again)?\W*$)|^\W*(?:yes|yeah|yep)\b",
    re.IGNORECASE,
)


def needs_context(text: str) -> bool:
    """Words are counted by their spaces, so a long run with none is taken for a whole sentence."""
    is_short = len(text.split()) < MIN_WORDS and len(text) < 6 * MIN_WORDS
    return is_short or bool(_POINTS_BACK.search(text))


def said_before(filters: Filters, fact_ids: Collection[int]) -> dict[int, FactView]:
    """For each fact, the one before it in its turn or else in its thread, if that may be shown."""
    if not fact_ids:
        return {}
    rows = prepared.rows(
        """
        SELECT fact.id, before.id FROM memory_fact fact, LATERAL (SELECT coalesce(
            (SELECT max(id + 0) FROM memory_fact
             WHERE episode_id = fact.episode_id AND id < fact.id),
            (SELECT (SELECT max(id + 0) FROM memory_fact WHERE episode_id = previous.id)
             FROM memory_episode own, memory_episode previous
             WHERE own.id = fact.episode_id AND previous.tenant_id = own.tenant_id
               AND previous.thread_key = own.thread_key AND previous.position = own.position - 1
               AND previous.source_id <> own.source_id)
        ) AS id) before
        WHERE fact.id = ANY(%(facts)s::bigint[])
        """,
        {"facts": prepared.array(fact_ids)},
    )
    facts = read_facts(filters, [pk for _, pk in rows if pk])
    return {own: facts[pk] for own, pk in rows if pk in facts and _helps(facts[pk], filters)}


def _helps(fact: FactView, filters: Filters) -> bool:
    if fact.text.endswith("?"):
        return True  # Its answer may have been taken to replace it.
    is_outdated = fact.status_at(filters.moment) == "past" or fact.maybe_superseded_by
    # The assistant's suggestion may be what was agreed to. Anyone else's musing is not.
    is_musing = fact.kind in (Kind.UNREAL, Kind.TEMPORARY) and not is_assistant(fact.speaker)
    return not (is_outdated or is_musing) and fact.kind not in (Kind.CHATTER, Kind.PASTED)
