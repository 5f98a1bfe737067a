"""Storing the claims that were read from facts."""

from collections.abc import Mapping, Sequence

from memory import ids
from memory.claims.statements import Stance, Statement
from memory.clock import Write
from memory.models import Claim, Fact

LONGEST_KEY = 200  # in characters, to fit an index entry


def record(
    write: Write, facts: Sequence[Fact], statements: Mapping[int, Sequence[Statement]]
) -> None:
    """A fact gets its claims once. `recompute_versions` then puts them on their timelines."""
    facts = [fact for fact in facts if statements.get(fact.pk)]
    read_before = set(Claim.objects.filter(fact__in=facts).values_list("fact_id", flat=True))
    claims = [
        _claim(write.actor.id_key, fact, statement)
        for fact in facts
        if fact.pk not in read_before
        for statement in statements[fact.pk]
    ]
    write.add(list({claim.public_id: claim for claim in claims}.values()))


def _claim(key: bytes, fact: Fact, said: Statement) -> Claim:
    source = fact.episode.source
    topic = ids.number(key, source.project, source.tags, said.predicate, said.qualifiers)
    starts = said.valid_from or fact.episode.t_ref
    # If it is over and nobody said when it began, it holds for no time and so replaces nothing.
    starts = min(starts, said.valid_to or starts)
    identity = topic, said.subject_key, said.value_key, said.stance, starts
    return Claim(
        public_id=ids.public_id(key, "claim", fact.public_id, *identity),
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
