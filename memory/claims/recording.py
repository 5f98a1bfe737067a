"""Storing the claims that were read from facts."""

from collections import Counter
from collections.abc import Mapping, Sequence

from memory import ids
from memory.claims.statements import Stance, Statement
from memory.clock import Write
from memory.models import Claim, Fact, Misreading

LONGEST_KEY = 200  # in characters, to fit an index entry
# Not `stated_end`, which an erasure may have set to keep the claim ended.
_READING = ("fact_id", "topic", "subject_key", "value_key", "stance", "exclusive", "starts")


def record(
    write: Write, facts: Sequence[Fact], statements: Mapping[int, Sequence[Statement]]
) -> None:
    """Stores the claims. `recompute_versions` then puts them on their timelines.

    A fact that is read again keeps the claims that are still found in it. The others were misread.
    """
    facts = [fact for fact in facts if fact.pk in statements]
    stored = Claim.objects.filter(fact__in=facts)
    counts = Counter(stored.values_list("fact_id", flat=True))
    held = {_reading(claim): claim for claim in stored.filter(misreadings=None)} if counts else {}
    claims = (
        _claim(write.actor.id_key, fact, statement, counts[fact.pk])
        for fact in facts
        for statement in statements[fact.pk]
    )
    read = {_reading(claim): claim for claim in {c.public_id: c for c in claims}.values()}
    write.add([claim for key, claim in read.items() if key not in held])
    write.add([Misreading(claim=claim) for key, claim in held.items() if key not in read])


def _reading(claim: Claim) -> tuple[object, ...]:
    return tuple(getattr(claim, name) for name in _READING)


def _claim(key: bytes, fact: Fact, said: Statement, earlier_claims: int) -> Claim:
    source = fact.episode.source
    topic = ids.number(key, source.project, source.tags, said.predicate, said.qualifiers)
    starts = said.valid_from or fact.episode.t_ref
    # If it is over and nobody said when it began, it holds for no time and so replaces nothing.
    starts = min(starts, said.valid_to or starts)
    identity = topic, said.subject_key, said.value_key, said.stance, starts
    reading = [earlier_claims] if earlier_claims else []
    return Claim(
        public_id=ids.public_id(key, "claim", fact.public_id, *identity, *reading),
        fact=fact,
        kind=said.kind,
        subject=said.subject,
        predicate=said.predicate,
        qualifiers=said.qualifiers,
        value=said.value,
        exclusive=said.exclusive and said.stance != Stance.ASIDE,
        stance=said.stance,
        topic=topic,
        subject_key=_bounded(key, said.subject_key),
        value_key=_bounded(key, said.value_key),
        starts=starts,
        starts_by=said.starts_by,
        stated_end=said.valid_to,
        span_start=said.span[0],
        span_end=said.span[1],
    )


def _bounded(key: bytes, text: str) -> str:
    return text if len(text) <= LONGEST_KEY else ids.digest(key, text)
