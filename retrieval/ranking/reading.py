"""A closer look at the leading hits, by a small model that reads each beside the question."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Protocol

from retrieval.facts import FactView
from retrieval.language import is_foreign
from retrieval.question import Question
from retrieval.ranking.hits import Hit
from retrieval.ranking.selection import best_first

# Reading is most of a recall's time, and a hit that is far behind hardly ever overtakes the best.
DEPTH, WITHIN = 8, 4.0
AT_ONCE = 2
HOPE = 1.5  # A hit is worth reading if it would lead with this logit.
LONGEST_READ = 300  # characters, unless one sentence is longer
WEIGHT = 0.84  # of a logit; fitted by benchmarks/tuning
LOWEST = -6.0  # about where the logits begin
READ_MERIT = 10  # A sentence that was read is shown before any that was not.
OWN_MERIT = 1.5


class Reader(Protocol):
    def read(self, question: str, turns: Sequence[tuple[str, Sequence[str]]]) -> list[float]:
        """For each sentence of each speaker's, the logit that it answers."""


def reread(
    question: Question,
    hits: list[Hit],
    reader: Reader,
    moment: datetime,
    each: Callable[..., Iterator[Hit]] = map,
) -> list[Hit]:
    """Reads on while the next hit might yet lead. The model knows only English."""
    leading = [hit for hit in hits[:DEPTH] if hit.score >= hits[0].score - WITHIN]
    if question.is_foreign or any(is_foreign(hit.content) for hit in leading):
        return hits
    read: list[Hit] = []
    for at in range(0, len(leading), AT_ONCE):
        if any(hit.score >= leading[at].score + _gain(HOPE) for hit in read):
            break
        read += each(lambda hit: _read(question, hit, reader, moment), leading[at : at + AT_ONCE])
    # Those that were spared do no worse for it: one may yet lead for being the later.
    least = min((hit.signals["reader"] for hit in read), default=0)
    spared = [hit.plus("reader", least) for hit in leading[len(read) :]]
    return best_first(read + spared) + hits[len(leading) :]


def _gain(logit: float) -> float:
    return WEIGHT * max(logit - LOWEST, 0)


def _read(question: Question, hit: Hit, reader: Reader, moment: datetime) -> Hit:
    turns = _stretch(hit)
    spoken = [(turn[0].speaker or turn[0].heading, [fact.text for fact in turn]) for turn in turns]
    facts = [fact.pk for turn in turns for fact in turn]
    logits = dict(zip(facts, reader.read(question.text, spoken), strict=True))
    # Between people, the other half is a hit of its own, and here it is only the context.
    answering = logits if hit.is_with_assistant else {fact.pk for fact in hit.turns[0]} & {*logits}
    measures = {**hit.measures, "reader": max(logits[pk] for pk in answering)}
    # It tells one stretch from another better than it tells a stretch's own sentences apart.
    read = {
        pk: READ_MERIT + max(v, LOWEST) + OWN_MERIT * hit.merits[pk] for pk, v in logits.items()
    }
    merits = {**hit.merits, **read}
    hit = replace(hit, measures=measures, merits=merits).cut(moment)
    return hit.plus("reader", _gain(measures["reader"]))


def _stretch(hit: Hit) -> list[list[FactView]]:
    """The best sentences of its exchange, in the order that they were said."""
    turns = sorted(filter(None, hit.turns), key=lambda turn: turn[0].pk)
    kept, room = {hit.best.pk}, LONGEST_READ - len(hit.best.text)
    facts = (fact for turn in turns for fact in turn if fact is not hit.best)
    for fact in sorted(facts, key=lambda fact: hit.merits[fact.pk], reverse=True):
        if len(fact.text) <= room:
            kept.add(fact.pk)
            room -= len(fact.text)
    return [own for turn in turns if (own := [fact for fact in turn if fact.pk in kept])]
