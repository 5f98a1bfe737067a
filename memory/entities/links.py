"""Recording which entities a fact names, and how it relates them."""

from collections.abc import Sequence
from dataclasses import dataclass

from memory import ids
from memory.clock import Write
from memory.entities.names import name_key
from memory.entities.registry import Name, entities_named
from memory.models import Fact, Mention, Triple

Edge = tuple[Name, str, Name]  # subject, predicate, object

MENTIONED_WITH = "mentioned_with"


@dataclass(frozen=True)
class Links:
    """Each end of an edge is one of `names`, or the speaker."""

    fact: Fact
    names: Sequence[Name]
    speaker: Name | None
    edges: Sequence[Edge]

    @property
    def everyone(self) -> list[Name]:
        return [*self.names, self.speaker] if self.speaker else list(self.names)


def record(write: Write, batch: Sequence[Links]) -> None:
    """Adds what is not yet recorded, in a fixed number of queries."""
    names = list(dict.fromkeys(name for links in batch for name in links.everyone))
    if not names:
        return
    pks = entities_named(write, names)
    facts = [links.fact.pk for links in batch]
    earlier = Mention.objects.filter(fact_id__in=facts)
    # A name keeps the entity that it was first given, even if a namesake has come since.
    held = {
        (fact, name_key(name)): pk
        for fact, name, pk in earlier.values_list("fact", "name", "entity")
    }
    known = set(Triple.objects.filter(fact_id__in=facts).values_list("public_id", flat=True))
    mentions, triples = [], []
    for links in batch:
        fact = links.fact
        where = {"fact_id": fact.pk, "source_id": fact.episode.source_id}
        for name in links.everyone:
            if (fact.pk, name.key) not in held:
                held[fact.pk, name.key] = pks[name]
                said = {"name": name.text, "type": name.type, "is_speaker": name not in links.names}
                mentions.append(Mention(entity_id=pks[name], **where, **said))
        for subject, predicate, object in links.edges:
            parts = (fact.public_id, subject.key, predicate, object.key)
            public_id = ids.public_id(write.actor.id_key, "triple", *parts)
            if public_id not in known:
                known.add(public_id)
                ends = {
                    "subject_id": held[fact.pk, subject.key],
                    "object_id": held[fact.pk, object.key],
                }
                triples.append(Triple(public_id=public_id, predicate=predicate, **where, **ends))
    write.add(mentions)
    write.add(triples)
