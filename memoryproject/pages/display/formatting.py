"""Figures in words: a count, and a result's score."""

from collections.abc import Mapping
from dataclasses import dataclass

from memoryproject.operations.browse.bounds import COUNTED

SIGNALS = {
    "words": "shares your words",
    "meaning": "close in meaning",
    "exchange": "your words are in this exchange",
    "context": "your words are nearby",
    "neighbours": "follows a related turn",
    "reply": "answers a related question",
    "thread_words": "its conversation shares your words",
    "thread_meaning": "its conversation is on the subject",
    "speaker": "by or about whom you named",
    "date": "from the time you named",
    "answer_kind": "holds the kind of answer you asked for",
    "event": "tells of an event",
    "opening": "opens its conversation",
    "asking": "ends with a question",
    "assistant": "said by the assistant",
    "identifier": "has the exact name you typed",
    "topic": "is on the same topic",
    "exchange_topic": "its exchange is on the same topic",
    "whole_topic": "its whole exchange keeps to that topic",
    "agreement": "is like the other best results",
    "commonness": "is a little like everything",
    "state": "tells how something is",
    "own_event": "tells what you did",
    "retold": "was said earlier in its conversation",
    "statement": "states something on that topic",
    "no_news": "says nothing that lasts",
    "fix": "follows an error like yours",
    "sentence_kind": "is the sort of thing you asked for",
    "length": "says more",
    "answered": "replies to something like your question",
    "echo": "repeats what it replies to",
    "advice": "is general advice",
    "advised": "drew advice in reply",
    "hearsay": "is the assistant's word about you",
    "reader": "reads like an answer",
    "recency": "the latest on its subject",
    "crowding": "repeats a result above",
    "rerank": "judged by the reranker",
    "graph": "connects what you named",
    "succession": "a newer or older version of a match",
}


@dataclass(frozen=True)
class Reason:
    wording: str
    points: float
    share: int  # as a percentage of the weightiest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def at_least(count: int, most: int = COUNTED) -> str:
    """A count that stops at `most`."""
    return f"{most - 1:,}+" if count >= most else f"{count:,}"


def reasons_of(score: Mapping[str, float]) -> list[Reason]:
    """What helped most comes first."""
    most = max(map(abs, score.values()), default=0) or 1
    return [
        Reason(SIGNALS.get(name, name.replace("_", " ")), points, round(100 * abs(points) / most))
        for name, points in sorted(score.items(), key=lambda part: -part[1])
    ]
