"""Fills a memory by bulk inserts: the training histories' sentences, and what reading them leaves.

Kinds are the histories' own labels. Everything else that a model would decide is dealt at random,
in fixed shares, so that every table grows in step with the facts.
"""

from collections.abc import Iterator
from copy import copy
from datetime import timedelta
from itertools import count, cycle, islice
from random import Random

from django.db import connection
from django.utils import timezone

from accounts.principal import Principal
from accounts.scope import tenant_scope
from benchmarks.training import examples
from memory import bulk, ids, models
from memory.clock import Write, writing
from memory.kinds import LASTING, NEWS, Kind
from memory.sources import episodes
from memory.sources.drafts import Draft, Piece
from retrieval.index.indexing import index
from retrieval.models import Heat

PROJECTS = ("", "shop", "api", "site")
FACTS_PER_WRITE, SENTENCES, TURNS = 5000, 4, 25  # the last two: of a message, of a conversation
REPLACED, DOUBTED, ENDED, ARCHIVED, RECALLED, NAMING, CLAIMING = 6, 2, 1, 5, 10, 20, 5  # percent
FACTS_PER_NAME = 50


class Filler:
    def __init__(self, actor: Principal) -> None:
        self.actor, self.chance = actor, Random(0)
        said = examples.read(held_out=False).histories
        self.kinds = {s.sentence.text: s.kind or Kind.CHATTER for one in said for s in one.said}
        self.messages = self._messages()
        self.names: list[models.Entity] = []

    def fill(self, facts: int) -> None:
        with tenant_scope(self.actor.tenant_id):
            stored = models.Fact.objects.count()
        if 0 < stored < facts:
            raise SystemExit("A kept store was left half filled. Delete it.")
        while stored < facts:
            batch = list(islice(self.messages, min(FACTS_PER_WRITE, facts) // SENTENCES))
            with writing(self.actor) as write:
                new = [fact for one in episodes.store(write, batch) for fact in one.new_facts]
                index(write, new)
                self._classify(write, new)
                self._name(write, new)
                self._claim(write, self._share(new, CLAIMING))
            with writing(self.actor) as write:
                self._age(write, new)
            stored += len(new)
        with connection.cursor() as cursor:
            cursor.execute("VACUUM (ANALYZE)")  # As PostgreSQL would by itself, given time.

    def _messages(self) -> Iterator[tuple[Draft, list[Piece]]]:
        """Conversations, of which one project's came in one file; and every tenth is of notes."""
        sentences, began = cycle(self.kinds), timezone.now() - timedelta(days=400)
        for number in count():
            talk, pieces, content = number // TURNS, [], ""
            for text in islice(sentences, SENTENCES):
                pieces.append(Piece(text, len(content), len(content) + len(text)))
                content += f"{text} "
            project, is_note = PROJECTS[talk % len(PROJECTS)], talk % 10 == 9
            draft = Draft(
                content="-",
                project=project,
                thread="" if is_note else f"talk {talk}",
                speaker="" if is_note else ("user", "assistant")[number % 2],
                t_ref=began + timedelta(minutes=number),
                file="" if project else "conversations.json",
            )
            draft.content = content  # Redaction would take most of the time.
            yield draft, pieces

    def _classify(self, write: Write, facts: list[models.Fact]) -> None:
        bulk.insert(
            [
                models.Classification(
                    tenant_id=self.actor.tenant_id,
                    fact=fact,
                    kind=kind,
                    confidence=0.9,
                    may_last=kind in LASTING,
                    topic=self.chance.randbytes(128) if kind in NEWS else b"",
                    scope=0,
                    project=fact.episode.source.project,
                    said_at=fact.episode.t_ref,
                )
                for fact in facts
                if (kind := self.kinds[fact.text])
            ]
        )

    def _name(self, write: Write, facts: list[models.Fact]) -> None:
        numbers = range(len(self.names), len(self.names) + len(facts) // FACTS_PER_NAME + 2)
        new = [
            models.Entity(public_id=self._id("entity"), name=f"N{n}", key=f"n{n}", shape=n)
            for n in numbers
        ]
        write.add(new)
        self.names += new
        mentions, triples = [], []
        for fact in self._share(facts, NAMING):
            # The oldest names are the busiest, and one is in a tenth of all that is named.
            one = self.names[int((len(self.names) - 1) * max(self.chance.random() - 0.1, 0) ** 3)]
            other = self.chance.choice(self.names[self.names.index(one) + 1 :])
            origin = {"fact": fact, "source": fact.episode.source}
            mentions += [models.Mention(entity=e, name=e.name, **origin) for e in (one, other)]
            ends = {"subject": one, "predicate": "uses", "object": other}
            triples.append(models.Triple(public_id=self._id("triple"), **ends, **origin))
        write.add(mentions)
        write.add(triples)

    def _claim(self, write: Write, facts: list[models.Fact]) -> None:
        """All are about the busiest name. Each tenth is a rival of the one before, in review."""
        claims = [
            models.Claim(
                public_id=self._id("claim"),
                fact=fact,
                kind="attribute",
                subject="N0",
                subject_key="n0",
                predicate="uses",
                value=str(fact.pk),
                value_key=str(fact.pk),
                exclusive=at % 10 < 2,
                stance="holds",
                topic=facts[at - (at % 10 == 1)].pk,
                starts=fact.episode.t_ref,
                span_start=0,
                span_end=1,
            )
            for at, fact in enumerate(facts)
        ]
        write.add(claims)
        write.add(
            [
                models.ClaimVersion(
                    claim=c,
                    slot=c.topic,
                    slot_value=c.pk,
                    exclusive=c.exclusive,
                    valid_from=c.starts,
                )
                for c in claims
            ]
        )
        write.add(
            [
                models.Proposal(
                    public_id=self._id("proposal"),
                    cause=models.Proposal.Cause.UNSURE,
                    fact=target.fact,
                    target=target,
                    candidate=candidate,
                )
                for target, candidate in zip(claims[::10], claims[1::10], strict=False)
            ]
        )

    def _age(self, write: Write, facts: list[models.Fact]) -> None:
        later = dict(zip((fact.pk for fact in facts), facts[SENTENCES * 2 :], strict=False))
        changing = self.chance.sample(list(later), len(later) * (REPLACED + DOUBTED + ENDED) // 100)
        shelved = [fact.pk for fact in facts[: len(facts) * ARCHIVED // 100]]
        held = list(models.FactVersion.objects.filter(fact__in=changing + shelved, known_to=None))
        versions = [copy(version) for version in held]
        for version in versions:
            version.archived = version.fact_id in shelved
            if version.fact_id not in changing:
                continue
            successor = later[version.fact_id]
            (fate,) = self.chance.choices(
                ("replaced", "doubted", "ended"), (REPLACED, DOUBTED, ENDED)
            )
            version.valid_to = None if fate == "doubted" else successor.episode.t_ref
            version.superseded_by_id = successor.pk if fate == "replaced" else None
            version.maybe_superseded_by_id = successor.pk if fate == "doubted" else None
        write.close(held)
        write.add(versions)
        used = {"tenant_id": self.actor.tenant_id, "points": 1, "last_used": write.stamp}
        bulk.insert([Heat(fact=fact, **used) for fact in self._share(facts, RECALLED)])

    def _share(self, facts: list[models.Fact], percent: int) -> list[models.Fact]:
        chosen = self.chance.sample(facts, len(facts) * percent // 100)
        return sorted(chosen, key=lambda fact: fact.pk)

    def _id(self, kind: str) -> str:
        return ids.public_id(self.actor.id_key, kind, self.chance.random())
