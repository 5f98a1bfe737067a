"""Links facts to the entities that they name, and those to each other."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from typing_extensions import TypedDict

from accounts.principal import Principal
from extraction import names as extractors
from extraction.names.rules import speaks_of_self
from extraction.names.spans import Span
from extraction.names.stated import StatedNames
from extraction.rows import header_spans
from memory.claims.statements import ClaimKind, Stance, Statement
from memory.clock import Write
from memory.entities import links
from memory.entities.links import MENTIONED_WITH, Edge, Links
from memory.entities.names import name_key
from memory.entities.registry import Name, stated_names
from memory.models import Episode, Fact, FactVersion, Form, Mention, Status, Triple
from retrieval.graph.entities import Card, cards, families_seen, present

Found = Mapping[int, Sequence[Name]]  # by the fact's pk

MODELS = extractors.models()
# More names than this in one fact are a list, and a list relates none of its items.
MAX_CO_MENTIONS = 4
ROLES = {"", "user", "assistant", "system", "tool", "agent", "human", "ai"}
PRONOUNS = {"i", "me", "we", "us", "you", "he", "she", "it", "they"}


class Link(TypedDict):
    triple_id: str
    subject_id: str
    subject: str
    predicate: str
    object_id: str
    object: str
    fact_id: str
    status: Status


def find_names(facts: Sequence[Fact], labels: Sequence[str] = ()) -> Found:
    """Runs the extractor, which may be a model: call this outside any transaction."""
    prose = [fact for fact in facts if fact.form != Form.CODE]
    spans = extractors.find([fact.text for fact in prose], labels)
    return {
        fact.pk: [Name(fact.text[span.start : span.end], span.type) for span in _named(fact, own)]
        for fact, own in zip(prose, spans, strict=True)
    }


def record_links(
    write: Write, facts: Sequence[Fact], found: Found, statements: Mapping[int, Sequence[Statement]]
) -> None:
    """Can be repeated, and then adds only what is new."""
    stated = StatedNames(stated_names(write.actor.tenant_id))
    batch = []
    introduced: set[int] = set()
    for fact in sorted(facts, key=lambda fact: fact.pk):
        speaker = _speaker(fact)
        relations = list(_relations(statements.get(fact.pk, ())))
        extracted = found.get(fact.pk, ())
        missed = [name for name in stated.within(fact.text) if not _is_part(name, extracted)]
        names = _distinct([*extracted, *missed], relations, speaker)
        # Who spoke is worth a row once in an episode, and wherever they speak of something.
        if not names and fact.episode_id in introduced:
            speaker = None
        introduced.add(fact.episode_id)
        related = [speaker, *names] if speaker and speaks_of_self(fact.text) else names
        batch.append(Links(fact, names, speaker, [*relations, *_co_mentions(related, relations)]))
    links.record(write, batch)


def describe(reader: Principal, episode: Episode) -> tuple[list[Card], list[Link]]:
    """The episode's entities and the edges between them. Runs inside the tenant's scope."""
    filters = present(reader)
    own = {"fact_id__in": list(episode.occurrences.values_list("fact_id", flat=True))}
    mentions = Mention.objects.filter(known_from__lte=filters.known_at, **own).order_by(
        "fact_id", "pk"
    )
    pks = list(dict.fromkeys(mentions.values_list("entity_id", flat=True)))
    family_of = families_seen(filters, pks=pks)
    card_of = cards(filters, dict.fromkeys(family_of[pk] for pk in pks))
    triples = Triple.objects.filter(known_from__lte=filters.known_at, **own).order_by(
        "fact_id", "pk"
    )
    versions = FactVersion.objects.filter(known_to=None, **own)
    statuses = {version.fact_id: version.status_at(filters.moment) for version in versions}
    described: list[Link] = []
    for triple in triples.select_related("fact"):
        subject, object = (card_of[family_of[pk]] for pk in (triple.subject_id, triple.object_id))
        if subject is not object:
            described.append(
                {
                    "triple_id": triple.public_id,
                    "subject_id": subject["entity_id"],
                    "subject": subject["canonical_name"],
                    "predicate": triple.predicate,
                    "object_id": object["entity_id"],
                    "object": object["canonical_name"],
                    "fact_id": triple.fact.public_id,
                    "status": statuses[triple.fact_id],
                }
            )
    return list(card_of.values()), described


def _named(fact: Fact, spans: list[Span]) -> list[Span]:
    """A table's headers have capitals, but name nothing."""
    headers = header_spans(fact.text) if fact.form == Form.ROW else ()
    return [span for span in spans if not any(span.start in header for header in headers)]


def _speaker(fact: Fact) -> Name | None:
    speaker = fact.episode.speaker
    return Name(speaker, "person") if _is_name(speaker) else None


def _is_name(text: str) -> bool:
    return len(text) <= extractors.LONGEST_NAME and name_key(text) not in ROLES | PRONOUNS


def _is_part(name: Name, others: Sequence[Name]) -> bool:
    return any(f" {name.key} " in f" {other.key} " for other in others)


def _relations(statements: Sequence[Statement]) -> Iterator[Edge]:
    """A denial, a wish or hearsay is no edge."""
    for said in statements:
        holds = said.kind == ClaimKind.RELATION and said.stance in (Stance.HOLDS, Stance.UNSURE)
        subject, object = Name(said.subject), Name(said.value)
        if holds and _is_name(subject.text) and _is_name(object.text) and subject.key != object.key:
            yield subject, said.predicate, object


def _distinct(found: Sequence[Name], relations: list[Edge], speaker: Name | None) -> list[Name]:
    """One name for each key. A relation's ends are names, whether or not the extractor saw them."""
    ends = [end for subject, _, object in relations for end in (subject, object)]
    names: dict[str, Name] = {}
    for name in [*found, *(end for end in ends if not speaker or end.key != speaker.key)]:
        names.setdefault(name.key, name)
    return list(names.values())


def _co_mentions(names: list[Name], relations: list[Edge]) -> Iterator[Edge]:
    if len(names) > MAX_CO_MENTIONS:
        return
    related = {frozenset((subject.key, object.key)) for subject, _, object in relations}
    for one, other in combinations(names, 2):
        pair = frozenset((one.key, other.key))
        if len(pair) == 2 and pair not in related:
            related.add(pair)
            yield one, MENTIONED_WITH, other
