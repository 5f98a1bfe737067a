"""python -m benchmarks.tuning.briefing: fits a briefing's worths, and scores briefings.

It fits on the histories that the tagger was trained on, writes retrieval/briefing/worth.json, and
scores on the others. The tagger and the choice are the product's. The judge is played by the
labels, and is let notice every second change, so that the rest is left to the briefing.
"""

import json
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from functools import cached_property
from statistics import mean

import numpy as np

from accounts.principal import Trust
from benchmarks.training import examples
from benchmarks.training.examples import PART, REPLACES, SAME, History, Said
from benchmarks.tuning.fitting import fit_logistic
from extraction.changes.classifying import MIN_LASTING, MIN_NEWS, MIN_PLAN, tags_of
from extraction.learned.tagger import Tag
from memory import plans
from memory.kinds import Kind
from retrieval.briefing import worth
from retrieval.briefing.candidates import LATEST, Candidate
from retrieval.briefing.choice import choose, standing
from retrieval.briefing.entries import Entry
from retrieval.briefing.points import belong_together

BUDGETS = (20, 12)  # The second is as tight as the first would be for a longer history.
MISLEADS = 4  # An outdated sentence does this many times the harm of one that is merely not needed.
NOT_MEANT = (Kind.UNREAL, Kind.PASTED, Kind.TEMPORARY, Kind.REQUEST, Kind.CHATTER, Kind.ADVICE)


@dataclass(frozen=True)
class Tagged:
    history: History
    tags: list[Tag]

    @property
    def now(self) -> datetime:
        return datetime.combine(self.history.messages[-1].day, time(12), UTC) + timedelta(days=3)

    @cached_property
    def relations(self) -> dict[tuple[Said, Said], int | None]:
        return examples.relations_in(self.history)

    @cached_property
    def candidates(self) -> list[Candidate]:
        return candidates_of(self, self.now)

    @property
    def outdated(self) -> set[Said]:
        return {old for (old, _), how in self.relations.items() if how in (REPLACES, PART)}

    def holds(self, shown: set[Said], wanted: Said) -> bool:
        pairs = (pair for other in shown for pair in ((wanted, other), (other, wanted)))
        return wanted in shown or any(self.relations.get(pair) == SAME for pair in pairs)


def tagged(history: History) -> Tagged:
    return Tagged(history, [tag for message in history.messages for tag in tags_of(message.turn)])


def candidates_of(case: Tagged, now: datetime) -> list[Candidate]:
    relations, said = case.relations, case.history.said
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
            *(pk, text, tag.kind, tag.confidence, tag.topic, said_at),
            speaker="" if is_note else turn.role,
            author="",
            trust=Trust.AGENT,
            thread="" if is_note else str(turn.conversation),
            thread_key=-at if is_note else turn.conversation,
            position=at,
            holds=sentence not in ended and not (dates and dates.end and dates.end <= now),
            is_change=any(new is sentence for _, new in noticed),
            planned_for=dates and dates.start,
            successor=next((said.index(new) for old, new in changes[::2] if old is sentence), None),
            may_last=tag.lasting >= MIN_LASTING,
        )
        found += [candidate] if tag.kind in LATEST and tag.news >= MIN_NEWS else []
    return found


def fit(cases: list[Tagged]) -> dict[str, object]:
    tables, truth, costs = [], [], []
    for case in cases:
        said, wanted, first = case.history.said, set(case.history.briefing), case.candidates[0]
        entries = [*filter(worth.is_fitted, standing(case.candidates, case.now).entries)]
        if entries and wanted:
            tables.append(worth.table_of(entries, first, case.now))
            truth += [case.holds(wanted, said[entry.said.pk]) for entry in entries]
            outdated = case.outdated
            costs += [MISLEADS if said[entry.said.pk] in outdated else 1 for entry in entries]
            names = list(worth.signals_of(entries[0], first, case.now))
    share = np.array(costs) / sum(costs)
    weights = fit_logistic(np.concatenate(tables), np.array(truth), share).round(2).tolist()
    return {"signals": dict(zip(names, weights, strict=False)), "topic": weights[len(names) :]}


def shown_of(entries: list[Entry], budget: int) -> list[Entry]:
    """Those that fill the first items."""
    leading: list[Entry] = []
    for entry in entries:
        if len(leading) < budget and not any(belong_together(e, entry) for e in leading):
            leading.append(entry)
    return [e for e in entries if e in leading or any(belong_together(o, e) for o in leading)]


def score(cases: list[Tagged], budget: int) -> dict[str, float]:
    seen = defaultdict(list)
    for case in cases:
        said, holds = case.history.said, case.holds
        entries = choose(case.candidates, case.now).entries
        shown = {said[entry.said.pk] for entry in shown_of(entries, budget)}
        seen["wanted sentences shown"] += [holds(shown, each) for each in case.history.briefing]
        seen["outdated sentences shown"] += [old in shown for old in case.outdated]
        seen["sentences that were never meant to last"] += [s.kind in NOT_MEANT for s in shown]
        seen["sentences that repeat another"] += [holds(shown - {each}, each) for each in shown]
    return {name: round(100 * mean(hits), 1) for name, hits in seen.items()}


def main(trained: list[Tagged], held_out: list[Tagged]) -> None:
    fitted = fit(trained)
    worth.FITTED.write_text(json.dumps(fitted) + "\n")
    worth.weights.cache_clear()
    print(fitted["signals"])
    for budget in BUDGETS:
        print(f"{len(held_out)} histories, {budget} items")
        for name, share in score(held_out, budget).items():
            print(f"{share:5}%  {name}")


if __name__ == "__main__":
    main(*([*map(tagged, examples.read(held_out=each).histories)] for each in (False, True)))
