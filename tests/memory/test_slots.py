"""Stored timelines against a naive model that works everything out afresh for each question."""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import combinations

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    precondition,
    rule,
    run_state_machine_as_test,
)

from accounts.principal import Trust
from memory.claims import recording, slots
from memory.claims.fact_versions import recompute_versions
from memory.claims.statements import ClaimKind, Stance, Statement
from memory.clock import last_stamp, writing
from memory.judgements.recording import record
from memory.models import Fact, FactVersion, Judgement, believed_at
from memory.sources.drafts import Draft
from memoryproject.operations.write.entities import merge_entities, unmerge_entity
from memoryproject.operations.write.storing import store_drafts
from retrieval.facts import read_facts
from retrieval.filters import Filters
from tests.support.cast import Caller

DAYS = range(1, 7)


def day(number):
    return datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=number)


@dataclass(frozen=True)
class Said:
    number: int
    value: str
    start: int
    stance: str = "holds"
    exclusive: bool = True
    trust: int = Trust.AGENT
    thread: str = ""
    until: int = 999
    invalid: int = 999
    subject: str = "gate"
    vague: bool = False  # It is said later, and dated only to within two days.
    judged: tuple = ()  # Later notes, each with an authority and an outcome, oldest word first.

    @property
    def said_on(self):
        return self.start + 2 if self.vague else self.start

    @property
    def limit(self):
        return min(self.until, self.invalid)


def tell(caller, *batch):
    drafts = [
        Draft(
            content=f"Note {said.number}.",
            t_ref=day(said.said_on),
            thread=said.thread,
            trust_at_most=said.trust,
        )
        for said in batch
    ]
    facts = [stored.new_facts[0] for stored in store_drafts(caller.principal, drafts)]
    with writing(caller.principal) as write:
        statements = {
            fact.pk: [
                Statement(
                    kind=ClaimKind.ATTRIBUTE,
                    subject=said.subject,
                    subject_key=said.subject,
                    predicate="colour",
                    value=said.value,
                    value_key=said.value,
                    exclusive=said.exclusive,
                    stance=Stance(said.stance),
                    valid_from=day(said.start),
                    starts_by=day(said.said_on) if said.vague else None,
                    valid_to=day(said.until) if said.until < 999 else None,
                    span=(0, 4),
                )
            ]
            for fact, said in zip(facts, batch, strict=True)
        }
        recording.record(write, facts, statements)
        recompute_versions(write, statements)
    return facts


def contradicts(one, other):
    if one.subject != other.subject:
        return False
    if "ends" in (one.stance, other.stance):
        return one.value == other.value and (one.stance == "ends") != (other.stance == "ends")
    return one.exclusive and other.exclusive and one.value != other.value


def word_on(said, later):
    """The authority and the outcome of the judgement that stands."""
    words = [word[1:] for word in said.judged if word[0] == later.number]
    return max(reversed(words), key=lambda word: word[0], default=(0, ""))


def opposes(one, other):
    """A caller may have kept both, or have replaced the one with the other."""
    agent = Judgement.Authority.AGENT
    yields = word_on(one, other) in [(agent, "replaces"), (agent, "keeps")]
    return contradicts(one, other) and not yields and word_on(other, one) != (agent, "keeps")


def overrides(newer, older):
    return opposes(newer, older) and newer.stance != "unsure" and newer.trust >= older.trust


def naive_placed(said, story):
    outdone = any(
        said.start <= other.start <= other.said_on < said.said_on < said.until
        and other.limit > other.start
        and overrides(other, said)
        for other in story
    )
    return replace(said, start=said.said_on, vague=False) if outdone else said


def naive_statuses(story, moment):
    """By note: its status, if it was true at `moment`."""
    placed = [naive_placed(said, story) for said in story]
    real = [said for said in placed if said.limit > said.start]
    standing = [
        said
        for said in real
        if not any(
            said.thread
            and (later.thread, later.start) == (said.thread, said.start)
            and later.number > said.number
            and overrides(later, said)
            for later in real
        )
    ]
    end = {
        said: min(
            [
                said.limit,
                *(n.start for n in standing if n.start > said.start and overrides(n, said)),
            ]
        )
        for said in standing
    }

    def disputed(said):
        return any(
            opposes(said, rival)
            and opposes(rival, said)
            and (rival.start, end[rival]) == (said.start, end[said])
            and rival.invalid == said.invalid == 999
            for rival in standing
        )

    return {
        f"Note {said.number}.": "conflicting" if disputed(said) else "current"
        for said in standing
        if said.start <= moment < min(end[said], naive_judged_end(said, placed))
    }


def naive_judged_end(said, story):
    ends = [999]
    for later in story:
        authority, outcome = word_on(said, later)
        in_one_slot = said.subject == later.subject and said.exclusive and later.exclusive
        is_callers = authority >= Judgement.Authority.AGENT
        is_heeded = is_callers or (later.trust >= said.trust and not in_one_slot)
        if outcome == "replaces" and is_heeded and later.invalid > max(later.said_on, later.start):
            ends.append(later.said_on)
    return min(ends)


def judge(caller, earlier, later, authority, outcome):
    """`earlier` and `later` are facts. A caller's word has their trust, a model's the later's."""
    is_callers = authority >= Judgement.Authority.AGENT
    trust = Trust.AGENT if is_callers else later.episode.source.trust
    word = {"authority": authority, "outcome": outcome, "trust": trust}
    with writing(caller.principal) as write:
        record(write, [Judgement(earlier_id=earlier.pk, later_id=later.pk, **word)])


def statuses(caller, moment, known_at):
    filters = Filters(
        reader=caller.principal, known_at=known_at, asked_at=known_at, valid_at=day(moment)
    )
    with caller.scope():
        found = read_facts(filters, list(Fact.objects.values_list("pk", flat=True)))
    return {fact.text: fact.status_at(day(moment)) for fact in found.values()}


def stamp(caller):
    with caller.scope():
        return last_stamp(caller.principal)


SAID = st.builds(
    Said,
    number=st.just(0),
    value=st.sampled_from("abc"),
    start=st.sampled_from(DAYS),
    stance=st.sampled_from(["holds", "holds", "holds", "ends", "unsure"]),
    exclusive=st.sampled_from([True, True, True, False]),
    trust=st.sampled_from([Trust.AGENT, Trust.AGENT, Trust.EXTERNAL]),
    thread=st.sampled_from(["", "chat"]),
    until=st.sampled_from([999, 999, 999, 7]),
    invalid=st.just(999),
    subject=st.sampled_from(["gate", "gate", "door"]),
    vague=st.sampled_from([False, False, True]),
)


class Story(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.told, self.facts, self.snapshots = [], [], []
        self.caller = Caller.of_new_tenant()
        self.merged = False
        self.gate, self.door = (
            self.caller.call("resolve", entity_type="thing", canonical_name=name)["result"]
            for name in ("gate", "door")
        )

    def story(self):
        return [replace(said, subject="gate") if self.merged else said for said in self.told]

    @rule(batch=st.lists(SAID, min_size=1, max_size=3))
    def ingest_or_backfill(self, batch):
        batch = [replace(said, number=len(self.told) + n) for n, said in enumerate(batch)]
        facts = tell(self.caller, *batch)
        self.facts += facts
        # Until their claims have been read, facts simply hold.
        unread = [
            Said(said.number, f"unread {said.number}", said.said_on, exclusive=False)
            for said in batch
        ]
        self.snapshots.append((facts[0].known_from, self.story() + unread))
        self.told += batch
        self.snapshots.append((stamp(self.caller), self.story()))

    @precondition(lambda self: self.told)
    @rule(pick=st.integers(0, 99), value=st.sampled_from("abc"))
    def correct(self, pick, value):
        earlier = self.told[pick % len(self.told)]
        self.ingest_or_backfill([replace(earlier, value=value, invalid=999, judged=())])

    @precondition(lambda self: self.told)
    @rule(pick=st.integers(0, 99), at=st.sampled_from(DAYS))
    def invalidate(self, pick, at):
        pick %= len(self.told)
        self.caller.call(
            "invalidate", fact_id=self.facts[pick].public_id, reason="no", t_invalid=day(at)
        )
        self.told[pick] = replace(self.told[pick], invalid=min(at, self.told[pick].invalid))
        self.snapshots.append((stamp(self.caller), self.story()))

    @precondition(lambda self: len(self.told) > 1)
    @rule(
        pick=st.integers(0, 99),
        authority=st.sampled_from([1, 1, 2, 3, 3]),
        outcome=st.sampled_from(["replaces", "replaces", "replaces", "maybe", "keeps"]),
    )
    def judge_a_pair(self, pick, authority, outcome):
        pairs = list(combinations(sorted(self.told, key=lambda said: said.said_on), 2))
        earlier, later = pairs[pick % len(pairs)]
        judge(self.caller, self.facts[earlier.number], self.facts[later.number], authority, outcome)
        judged = (*earlier.judged, (later.number, authority, outcome))
        self.told[earlier.number] = replace(earlier, judged=judged)
        self.snapshots.append((stamp(self.caller), self.story()))

    @precondition(lambda self: self.told)
    @rule(pick=st.integers(0, 99))
    def reinstate(self, pick):
        """The model is told which rivals were kept. That they were enough is checked here."""
        said, fact = self.told[pick % len(self.told)], self.facts[pick % len(self.told)]
        (line,) = self.caller.call("reinstate", fact_id=fact.public_id, reason="yes")["facts"]
        with self.caller.scope():
            kept = fact.judgements.filter(known_from=stamp(self.caller)).select_related("later")
            words = [(self.facts.index(w.later), w.authority, w.outcome) for w in kept]
            has_new_end = fact.end_dates.exists()
        self.told[said.number] = said = replace(
            said,
            invalid=999,
            until=999 if has_new_end else said.until,
            judged=(*said.judged, *words),
        )
        assert line["status"] == ("past" if said.until <= said.said_on else "current")
        self.snapshots.append((stamp(self.caller), self.story()))

    @precondition(lambda self: self.told)
    @rule()
    def merge_or_undo(self):
        if self.merged:
            unmerge_entity(self.caller.principal, {"entity_id": self.door})
        else:
            merge_entities(self.caller.principal, {"entity_id": self.door, "into_id": self.gate})
        self.merged = not self.merged
        self.snapshots.append((stamp(self.caller), self.story()))

    def teardown(self):
        """Every boundary of both clocks, asked only now that all the later writes are in."""
        with self.caller.scope():
            before = []
            for known_at, story in self.snapshots:
                for moment, state in ((known_at - timedelta.resolution, before), (known_at, story)):
                    versions = FactVersion.objects.filter(believed_at(moment))
                    versions = list(versions.select_related("fact"))
                    for valid_at in [n + step for n in [*DAYS, 7, 8] for step in (-1e-9, 0)]:
                        seen = {v.fact.text: v.status_at(day(valid_at)) for v in versions}
                        true = {k: v for k, v in seen.items() if v not in ("past", "upcoming")}
                        assert true == naive_statuses(state, valid_at)
                before = story
        for known_at, story in self.snapshots[::4]:
            assert statuses(self.caller, 4, known_at) == naive_statuses(story, 4)


def test_the_store_agrees_with_the_model_at_every_boundary(database, monkeypatch):
    monkeypatch.setattr(slots, "FIRST_LOOK_AHEAD", 1)
    run_state_machine_as_test(Story, settings=settings(max_examples=10, stateful_step_count=10))


def shuffled_story(seed, length):
    chance = random.Random(seed)
    stances = ["holds", "holds", "holds", "ends", "unsure"]
    return [
        Said(n, chance.choice("abc"), chance.choice(DAYS), chance.choice(stances), vague=n % 3 == 0)
        for n in range(length)
    ]


@pytest.mark.parametrize("seed", range(2))
def test_any_order_of_arrival_gives_the_same_timeline(database, seed):
    story, timelines = shuffled_story(seed, 8), []
    for order in (story, story[::-1], random.Random(seed).sample(story, len(story))):
        caller = Caller.of_new_tenant()
        for said in order:
            tell(caller, said)
        timelines.append([statuses(caller, moment, stamp(caller)) for moment in DAYS])
    assert timelines == [[naive_statuses(story, moment) for moment in DAYS]] * 3


def test_any_order_of_judgements_gives_the_same_statuses(database):
    story = [Said(n, "a", n + 1, subject=f"thing {n}") for n in range(4)]
    words = [(0, 1, 1, "replaces"), (0, 1, 3, "keeps"), (0, 3, 1, "replaces"), (1, 2, 1, "maybe")]
    for order in (1, -1):
        caller = Caller.of_new_tenant()
        facts = tell(caller, *story[::order])[::order]
        for earlier, later, *word in words[::order]:
            judge(caller, facts[earlier], facts[later], *word)
        true = [sorted(statuses(caller, moment, stamp(caller))) for moment in (3, 4)]
        assert true == [["Note 0.", "Note 1.", "Note 2."], ["Note 1.", "Note 2.", "Note 3."]]


@pytest.mark.parametrize("is_read_first", [True, False])
def test_a_word_that_keeps_both_holds_whenever_the_claims_are_read(owner, is_read_first):
    turns = [(f"Dana lives in {city}.", f"202{n}-01-01") for n, city in enumerate(("Oslo", "Graz"))]
    for content, t_ref in turns:
        (owner.remember if is_read_first else owner.ingest)(content, t_ref=t_ref)
    with owner.scope():
        earlier, later = Fact.objects.select_related("episode__source").order_by("pk")
    judge(owner, earlier, later, Judgement.Authority.AGENT, "keeps")
    owner.catch_up()
    assert [item["status"] for item in owner.recall("Dana lives")] == ["current", "current"]


def test_a_snapshot_never_changes_under_concurrent_writers(owner):
    def write_and_look(said):
        try:
            tell(owner, said)
            known_at = stamp(owner)
            return known_at, statuses(owner, 4, known_at)
        finally:
            connection.close()

    story = shuffled_story(7, 24)
    with ThreadPoolExecutor(6) as pool:
        seen = list(pool.map(write_and_look, story))
    assert all(statuses(owner, 4, known_at) == then for known_at, then in seen)
    assert statuses(owner, 4, stamp(owner)) == naive_statuses(story, 4)


@pytest.mark.parametrize("start", [0.5, 100.5, 400], ids=["first", "between", "last"])
def test_a_new_value_reads_only_its_neighbours(owner, monkeypatch, start):
    tell(owner, *(Said(n, f"v{n}", n) for n in range(1, 200)))
    real, read = slots.lay_out, []
    monkeypatch.setattr(slots, "lay_out", lambda entries: read.extend(entries) or real(entries))
    with CaptureQueriesContext(connection) as queries:
        tell(owner, Said(0, "new", start))
    assert 0 < len(read) <= 2 + slots.FIRST_LOOK_AHEAD
    assert len(queries) < 50
