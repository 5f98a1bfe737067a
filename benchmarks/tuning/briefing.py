"""python -m benchmarks.tuning.briefing: briefings of the histories that the tagger never saw.

The tagger and the choice are the product's. The judge is played by the labels, and is let notice
every second change, so that the rest is left to the briefing.
"""

from base64 import b64encode
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from functools import partial
from statistics import mean

from accounts.principal import Trust
from benchmarks.training import examples
from benchmarks.training.examples import PART, REPLACES, SAME, History, Said
from extraction.changes.classifying import MIN_NEWS, MIN_PLAN, tags_of
from extraction.learned.inputs import Turn
from extraction.learned.tagger import Tag
from memory import plans
from memory.kinds import Kind
from retrieval.briefing import rules
from retrieval.briefing.candidates import LATEST, Candidate
from retrieval.briefing.choice import RULES, choose

BUDGET, RULES_AT_PROMPT = 20, 2
NOT_MEANT = (Kind.UNREAL, Kind.PASTED, Kind.TEMPORARY, Kind.REQUEST, Kind.CHATTER, Kind.ADVICE)


@dataclass(frozen=True)
class Tagged:
    history: History
    tags: list[Tag]
    topics: dict[str, bytes]  # of its requests and questions


def tagged(history: History) -> Tagged:
    turns = (
        Turn([s.sentence.text for s in m.said], m.role == "assistant", m.said[0].sentence.before)
        for m in history.messages
    )
    asked = [each.text for each in history.requests + history.questions]
    topics = {text: tags_of(Turn([text]))[0].topic for text in asked}
    return Tagged(history, [tag for turn in turns for tag in tags_of(turn)], topics)


def candidates_of(case: Tagged, now: datetime) -> list[Candidate]:
    relations, said = examples.relations_in(case.history), case.history.said
    changes = [(old, new) for new in said for old, how in new.relations.items() if how == REPLACES]
    noticed = set(changes[::2])
    ended = {old for old, _ in noticed}
    ended |= {twin for (old, twin), how in relations.items() if how == SAME and old in ended}
    turns = [(at, turn) for at, turn in enumerate(case.history.messages) for _ in turn.said]
    found = []
    for pk, (sentence, tag, (at, turn)) in enumerate(zip(said, case.tags, turns, strict=True)):
        text, is_note = sentence.sentence.text, turn.role == "note"
        said_at = datetime.combine(turn.day, time(9), UTC) + timedelta(minutes=at)
        is_plan = tag.kind == Kind.PLAN and tag.confidence >= MIN_PLAN
        dates = plans.dates_of(text, said_at) if is_plan else None
        candidate = Candidate(
            *(pk, text, tag.kind, tag.confidence, b64encode(tag.topic).decode(), said_at),
            speaker="" if is_note else turn.role,
            author="",
            trust=Trust.AGENT,
            thread="" if is_note else str(turn.conversation),
            thread_key=-at if is_note else turn.conversation,
            position=at,
            holds=sentence not in ended and not (dates and dates.end and dates.end <= now),
            is_change=any(new is sentence for _, new in noticed),
            planned_for=dates and dates.start,
        )
        found += [candidate] if tag.kind in LATEST and tag.news >= MIN_NEWS else []
    return found


def _holds(relations: dict[tuple[Said, Said], int | None], shown: set[Said], wanted: Said) -> bool:
    pairs = (pair for other in shown for pair in ((wanted, other), (other, wanted)))
    return wanted in shown or any(relations.get(pair) == SAME for pair in pairs)


def score(cases: list[Tagged]) -> dict[str, float]:
    seen = defaultdict(list)
    for case in cases:
        history, said = case.history, case.history.said
        now = datetime.combine(history.messages[-1].day, time(12), UTC) + timedelta(days=3)
        relations = examples.relations_in(history)
        outdated = {old for (old, _), how in relations.items() if how in (REPLACES, PART)}
        holds = partial(_holds, relations)
        entries = choose(candidates_of(case, now), now).entries
        shown = {said[entry.said.pk] for entry in entries[:BUDGET]}
        seen["wanted sentences shown"] += [holds(shown, wanted) for wanted in history.briefing]
        seen["outdated sentences shown"] += [old in shown for old in outdated]
        seen["items that were never meant to last"] += [each.kind in NOT_MEANT for each in shown]
        seen["items that repeat another"] += [holds(shown - {each}, each) for each in shown]
        standing = [entry for entry in entries if entry.said.kind in RULES]
        for asked in history.requests + history.questions:
            nearest = rules.touched(standing, asked.text, [case.topics[asked.text]])[
                :RULES_AT_PROMPT
            ]
            given = {said[entry.said.pk] for entry, _ in nearest}
            right = [any(holds({rule}, wanted) for wanted in asked.answers) for rule in given]
            if asked in history.requests:
                seen["tasks that bring their rule"].append(any(right))
                seen["rules brought that bear on the task"] += right
            else:
                seen["other questions that bring a wrong rule"].append(not all(right))
    return {name: round(100 * mean(hits or [0]), 1) for name, hits in seen.items()}


if __name__ == "__main__":
    held_out = examples.read(held_out=True).histories
    print(f"{len(held_out)} histories")
    for name, share in score([tagged(history) for history in held_out]).items():
        print(f"{share:5}%  {name}")
