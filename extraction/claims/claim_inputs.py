"""Loads facts for the claim reader, each with its speaker, its date and the sentences before it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from django.db.models import F

from accounts.principal import Principal
from extraction.claims.reader import read_claims
from extraction.claims.stated import stated_claim
from extraction.claims.utterance import Utterance
from extraction.voices import voice_of
from memory.claims.statements import Statement
from memory.entities.names import name_key
from memory.models import Episode, Fact, Form, Occurrence

LEAD_UP = 3
# Facts further apart than this, in characters, have something between them that a pronoun may mean.
WIDEST_GAP = 8


@dataclass
class ClaimInputs:
    """By fact. Claims that the agent stated for a fact take the place of reading it."""

    utterances: dict[int, Utterance] = field(default_factory=dict)
    stated: dict[int, list[dict[str, Any]]] = field(default_factory=dict)

    def disown(self, fact: Fact) -> None:
        """The fact is pasted text, and so its "I" is not its speaker."""
        speaker, author = voice_of(fact, is_pasted=True)
        self.utterances[fact.pk] = replace(self.utterances[fact.pk], speaker=speaker, author=author)

    def statements(self) -> dict[int, list[Statement]]:
        """May run the parser, so call it outside any transaction."""
        unread = {pk: said for pk, said in self.utterances.items() if pk not in self.stated}
        statements = dict(zip(unread, read_claims(list(unread.values())), strict=True))
        for pk in self.stated.keys() & self.utterances.keys():
            statements[pk] = [stated_claim(given, self.utterances[pk]) for given in self.stated[pk]]
        return statements


def gather(tenant: Principal, runs: Sequence[Sequence[Fact]]) -> ClaimInputs:
    """Each run is in reading order, and of one episode."""
    facts = [fact for run in runs for fact in run]
    first = Occurrence.objects.filter(fact__in=facts, episode=F("fact__episode")).order_by("-start")
    spans = {pk: (start, end) for pk, start, end in first.values_list("fact_id", "start", "end")}
    inputs = ClaimInputs()
    for run in runs:
        before: tuple[str, ...] = ()
        reached = 0
        for fact in run:
            start, end = spans[fact.pk]
            before = before if start - reached <= WIDEST_GAP else ()
            inputs.utterances[fact.pk] = _utterance(tenant, fact, before)
            before, reached = (*before, fact.text)[-LEAD_UP:], end
    for episode in {fact.episode for fact in facts if fact.episode.claims}:
        inputs.stated |= claims_by_fact(episode)
    return inputs


def _utterance(tenant: Principal, fact: Fact, before: tuple[str, ...]) -> Utterance:
    voice = voice_of(fact)
    return Utterance(
        text=fact.text,
        heading=fact.heading,
        form=Form(fact.form),
        speaker=voice.speaker,
        author=voice.author,
        said_at=fact.episode.t_ref.astimezone(tenant.zone),
        before=before,
        is_listed=fact.is_listed,
    )


def claims_by_fact(episode: Episode) -> dict[int, list[dict[str, Any]]]:
    """Assigns each stated claim to the fact with most of its words, the value's counting twice."""
    facts = episode.new_facts.order_by("pk").values_list("pk", "text")
    texts = {pk: name_key(text) for pk, text in facts}
    resting = defaultdict(list)
    for given in episode.claims:
        if "slot" in given:  # A keyed value is the whole episode, which ends as one.
            for pk in texts:
                resting[pk].append(given)
            continue
        words = name_key(" ".join([given["value"]] * 2 + [given["subject"], given["predicate"]]))
        shared = {pk: sum(word in text for word in words.split()) for pk, text in texts.items()}
        resting[max(shared, key=shared.__getitem__)].append(given)
    return resting
