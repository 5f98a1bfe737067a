"""Finds facts by the entities that they name. Every step has a bounded fan-out."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, islice, zip_longest
from typing import TypeVar

import regex

from accounts import prepared
from memory.entities.merged_entities import Family, by_name
from memory.entities.names import name_key
from memory.models import Source
from retrieval.filters import Filters
from retrieval.graph.entities import Card, admitted, cards, families_seen, readable, rows
from retrieval.index.terms import STOP_WORDS, terms_of
from retrieval.question import Question

# How much of a question is read for names.
WORDS_READ, LONGEST_READ = 48, 400
WORDS_IN_A_NAME = 6
MAX_NAMED = 3
MAX_ALIASES = 8  # for each entity named
FAN_OUT = 200
FACTS_PER_EDGE = 10
FACTS_PER_LEG = 2  # of a path with two

_BOTH_WAYS = [("subject_id", "object_id"), ("object_id", "subject_id")]
_WORD = regex.compile(r"(?:[\p{Han}\p{Hiragana}\p{Katakana}]|[\p{L}\p{N}\p{M}_]+[+#]*)")
_ASKS_FOR_A_CONNECTION = regex.compile(
    r"\b(?:connect(?:ed|ions?|s)|relat(?:ed?|ion(?:ship)?s?)|link(?:ed|s)?|associated|ties?|tied"
    r"|path)\b.*\b(?:to|with|between|from|and)\b"
    r"|\band\b.*\b(?:connected|related|linked|in common|know each other|know one another)\b"
    r"|\bwhat (?:connects|links)\b|\bhow (?:does|do|did) .* know\b|\bto do with\b"
    r"|'s (?:connections|relationships|network)\b",
    regex.IGNORECASE,
)
_ASKS_ABOUT = regex.compile(
    r"\W*(?:(?:who|what)(?: is| was| are|['’]s)|(?:tell me|what do (?:you|we|I) (?:know|remember)"
    r"|what is known|everything|all)(?: \w+)? about|describe|summari[sz]e) (?:the )?"
    r"(?P<name>(?:[^\s?]+ ){0,5}[^\s?]+?) ?[?.!]*",
    regex.IGNORECASE,
)

Item = TypeVar("Item")
Connection = tuple[int, list[str]]  # a fact's pk, and the names along the path that led to it


class Counted(Card):
    facts: int


@dataclass(frozen=True)
class _Route:
    stops: list[Family]
    facts: list[int]


def connected_facts(filters: Filters, question: Question, limit: int) -> list[Connection]:
    """The facts that join the entities named, or else those around them, best first.

    Other questions get nothing and cost nothing: following edges unasked loses recall.
    """
    text = " ".join(question.text.split()[:WORDS_READ])[:LONGEST_READ]
    if _ASKS_FOR_A_CONNECTION.search(text):
        named = _named(filters, text)[:MAX_NAMED]
    elif about := _about(text):
        named = _named(filters, about, whole=True)[:MAX_NAMED]
    else:
        return []
    routes = [route for pair in combinations(named, 2) for route in _between(filters, *pair, limit)]
    routes = sorted(routes, key=lambda route: len(route.stops))[:limit] or _around(
        filters, named, limit
    )
    card_of = cards(filters, {stop for route in routes for stop in route.stops})
    paths: dict[int, list[str]] = {}
    for route in routes:
        for fact in route.facts:
            paths.setdefault(fact, [card_of[stop]["canonical_name"] for stop in route.stops])
    return list(paths.items())[:limit]


def alias_terms(filters: Filters, question: Question) -> tuple[str, ...]:
    """The search terms of the other names of what the question names."""
    if not _names_anything_merged(filters, question.text):
        return ()
    named = [family for family in _named(filters, question.text) if len(family.members) > 1]
    if filters.reader.is_limited:
        named = list(cards(filters, named))
    names = [member.name for family in named for member in family.members[: MAX_ALIASES + 1]]
    terms = dict.fromkeys(term for name in names for term in terms_of(name))
    return tuple(term for term in terms if term not in question.terms)


def entities_of(filters: Filters, fact_pks: Collection[int], limit: int) -> list[Counted]:
    """The entities that these facts name, commonest first."""
    facts = _named_in(filters, fact_pks)
    commonest = sorted(facts, key=lambda family: (-len(facts[family]), family.head.pk))[:limit]
    card_of = cards(filters, commonest)
    return [{**card_of[family], "facts": len(facts[family])} for family in commonest]


def linked_facts(
    filters: Filters, fact_pks: Collection[int], each: int, *, beside: Source
) -> list[Connection]:
    """The latest facts about what these facts name, from the other sources of `beside`'s project.

    Rarer entities come first.
    """
    named = list(_named_in(filters, fact_pks))[:FAN_OUT]
    latest = _latest(filters, named, each, beside)
    rarest = sorted(latest, key=lambda family: len(latest[family]))
    name_of = {family: card["canonical_name"] for family, card in cards(filters, rarest).items()}
    return _in_turns([(fact, [name_of[family]]) for fact in latest[family]] for family in rarest)


def _names_anything_merged(filters: Filters, text: str) -> bool:
    """Few questions do, and this is far quicker than reading families to find that out."""
    found = prepared.rows(
        """
        SELECT FROM unnest(%(keys)s::text[]) AS wanted, LATERAL (
            SELECT id FROM memory_entity WHERE tenant_id = %(tenant)s AND key = wanted OFFSET 0
        ) AS entity
        WHERE EXISTS (SELECT FROM memory_merge WHERE entity_id = entity.id OFFSET 0)
           OR EXISTS (SELECT FROM memory_merge WHERE into_id = entity.id OFFSET 0)
        LIMIT 1
        """,
        {"tenant": filters.reader.tenant_id, "keys": [key for *_, key in _phrases(text)]},
    )
    return bool(found)


def _about(text: str) -> str:
    """What "Who is X?" and its like ask about. "What is X's job?" asks about something else."""
    found = _ASKS_ABOUT.fullmatch(text)
    if not found:
        return ""
    words = found["name"].split()
    is_name = len(words) <= 2 or (words[0][0].isupper() and not words[-1].islower())
    return found["name"] if is_name and not regex.search(r"['’]s ", found["name"]) else ""


def _named(filters: Filters, text: str, *, whole: bool = False) -> list[Family]:
    """The families that the text names, in its order. Of overlapping names, the longest counts."""
    phrases = [(0, len(text), name_key(text))] if whole else list(_phrases(text))
    named = by_name(families_seen(filters, keys={key for _, _, key in phrases}).values())
    known = [phrase for phrase in phrases if phrase[2] in named]
    seen = None
    if filters.reader.is_limited:  # A hidden name must not even cover a shorter one.
        seen = cards(filters, {family for _, _, key in known for _, family in named[key]})
    chosen: dict[Family, None] = {}
    covered = 0
    for start, end, key in sorted(known, key=lambda phrase: (phrase[0], -phrase[1])):
        own = [family for _, family in named[key] if seen is None or family in seen]
        if own and start >= covered:
            chosen |= dict.fromkeys(own)
            covered = end
    return list(chosen)


def _phrases(text: str) -> Iterator[tuple[int, int, str]]:
    """Every stretch of a few words that could be a name, with its key."""
    words = list(islice(_WORD.finditer(text), WORDS_READ))
    for at, first in enumerate(words):
        for last in words[at : at + WORDS_IN_A_NAME]:
            start, end = first.start(), last.end()
            # "will" is a word, and "Will" may be a name.
            if (last[0] in STOP_WORDS and len(last[0]) > 1) or end - start > 200:
                continue
            yield start, end, name_key(text[start:end])
            if text[end : end + 1] == ".":
                yield start, end + 1, name_key(text[start : end + 1])


def _between(filters: Filters, one: Family, other: Family, limit: int) -> list[_Route]:
    """The direct edges, and the paths through one entity between."""
    # A busy entity's neighbours are cut short, so each end is tried against the other's too.
    nearby = {*_neighbours(filters, one), *_neighbours(filters, other)}
    family_of = families_seen(filters, pks=nearby) | {pk: f for f in (one, other) for pk in f.pks}
    from_one, from_other = (_edges(filters, end, family_of) for end in (one, other))
    routes = [_Route([one, other], from_one[other][:limit])] if other in from_one else []
    middles = (from_one.keys() & from_other.keys()) - {one, other}
    for middle in sorted(middles, key=lambda m: (-max(from_one[m] + from_other[m]), m.head.pk)):
        legs = (side[middle][:FACTS_PER_LEG] for side in (from_one, from_other))
        routes.append(_Route([one, middle, other], _in_turns(legs)))
    return routes


def _neighbours(filters: Filters, family: Family) -> list[int]:
    query = " UNION ".join(
        f"""
        SELECT edge.* FROM unnest(%(pks)s::bigint[]) near, LATERAL (
            SELECT {far} FROM memory_triple triple
            WHERE {near} = near AND {admitted(filters, "triple")}
            ORDER BY {far} DESC LIMIT {FAN_OUT}
        ) edge
        """
        for near, far in _BOTH_WAYS
    )
    return [
        pk for (pk,) in rows(filters, f"{query} ORDER BY 1 DESC LIMIT {FAN_OUT}", pks=family.pks)
    ]


def _edges(filters: Filters, family: Family, others: dict[int, Family]) -> dict[Family, list[int]]:
    """The latest facts that join the family to each of the others."""
    query = " UNION ".join(
        f"""
        SELECT edge.*
        FROM unnest(%(pks)s::bigint[]) near, unnest(%(others)s::bigint[]) far, LATERAL (
            SELECT {far}, fact_id FROM memory_triple triple
            WHERE {near} = near AND {far} = far AND {admitted(filters, "triple")}
            ORDER BY fact_id DESC LIMIT {FACTS_PER_EDGE}
        ) edge
        """
        for near, far in _BOTH_WAYS
    )
    facts = defaultdict(list)
    for pk, fact in rows(filters, f"{query} ORDER BY 2 DESC", pks=family.pks, others=list(others)):
        facts[others[pk]].append(fact)
    return dict(facts)


def _around(filters: Filters, named: list[Family], limit: int) -> list[_Route]:
    """The latest facts that name each, in turns."""
    latest = _latest(filters, named, limit)
    return _in_turns([_Route([family], [fact]) for fact in own] for family, own in latest.items())


def _in_turns(queues: Iterable[list[Item]]) -> list[Item]:
    return [item for turn in zip_longest(*queues) for item in turn if item is not None]


def _latest(
    filters: Filters, named: list[Family], each: int, beside: Source | None = None
) -> dict[Family, list[int]]:
    family_of = {pk: family for family in named for pk in family.pks}
    if not family_of:
        return {}
    is_beside = """EXISTS (SELECT FROM memory_source WHERE id = mention.source_id
                           AND id <> %(own_source)s AND project = %(own_project)s OFFSET 0)"""
    found = rows(
        filters,
        f"""
        SELECT wanted, mention.fact_id FROM unnest(%(pks)s::bigint[]) wanted, LATERAL (
            SELECT fact_id FROM memory_mention mention
            WHERE entity_id = wanted AND NOT is_speaker AND {is_beside if beside else "true"}
              AND {admitted(filters, "mention")}
            ORDER BY fact_id DESC LIMIT %(each)s
        ) mention ORDER BY mention.fact_id DESC, wanted
        """,
        pks=list(family_of),
        own_source=beside and beside.pk,
        own_project=beside and beside.project,
        each=each,
    )
    latest: dict[Family, dict[int, None]] = defaultdict(dict)
    for pk, fact in found:
        latest[family_of[pk]][fact] = None
    return {family: list(facts)[:each] for family, facts in latest.items()}


def _named_in(filters: Filters, fact_pks: Collection[int]) -> dict[Family, set[int]]:
    """Which of these facts name each family. That they spoke does not count."""
    found = rows(
        filters,
        f"""
        SELECT entity_id, fact_id FROM memory_mention mention
        WHERE fact_id = ANY(%(facts)s::bigint[]) AND NOT is_speaker
          AND {readable(filters, "mention")}
        ORDER BY id
        """,
        facts=list(fact_pks),
    )
    family_of = families_seen(filters, pks={pk for pk, _ in found})
    facts = defaultdict(set)
    for pk, fact in found:
        facts[family_of[pk]].add(fact)
    return facts
