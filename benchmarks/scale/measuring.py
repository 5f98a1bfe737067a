"""What a larger tenant's recall loses, and how much of that is lost by the indexes."""

import sys
import time
from collections import defaultdict
from contextlib import AbstractContextManager
from statistics import fmean, median
from typing import Any
from unittest import mock

from accounts.principal import Principal
from accounts.tenants import owner_of, principal_of
from benchmarks.harness import floor
from benchmarks.harness.corpora import Question
from benchmarks.harness.report import Table, note
from benchmarks.harness.scores import Answer, judged
from benchmarks.harness.server import TEN_ITEMS
from benchmarks.scale import filling
from benchmarks.scale.sentences import questions_about, turn
from benchmarks.updates.tenants import caller
from retrieval import search
from retrieval.index import postings, vector_index
from retrieval.index.terms import terms_of

TIMED = 50  # of the questions
# Each does without one short cut.
THOROUGH: dict[str, AbstractContextManager[Any]] = {
    "scanned_recall_at_10": mock.patch.object(vector_index, "find", return_value=""),
    "whole_recall_at_10": mock.patch.object(postings, "MAX_READ", sys.maxsize),
}


def scale(sentences: list[str], sizes: list[int], queries: int) -> Table:
    """A tenant for each size. All hold the smallest's sentences, as their oldest."""
    turns = [turn(number, text) for number, text in enumerate(sentences[: sizes[-1]])]
    questions = questions_about(turns[: sizes[0]], queries)
    owners = {size: principal_of(owner_of(_slug(size), create=True)) for size in sizes}
    table = {}
    for size, owner in owners.items():
        filling.fill(owner, turns[:size])
        table[size] = _recall(owner, questions)
        table[size]["ambiguous"] = 100 * fmean(_are_ambiguous(questions, sentences[:size]))
    for size, figures in _times(owners, questions[:TIMED]).items():
        table[size] |= figures
    return {f"{size:,}": figures for size, figures in table.items()}


def _slug(size: int) -> str:
    return f"facts-{size}"


def _ask(owner: Principal, question: Question) -> Answer:
    started = time.perf_counter()
    items = caller(owner)("assemble_context", **TEN_ITEMS, **question.arguments)
    return Answer([item["source_id"] for item in items], time.perf_counter() - started)


def _answers(owner: Principal, questions: list[Question]) -> list[Answer]:
    """Asks once to see which sentences get ranked, has those read, and then asks in earnest."""
    with mock.patch.object(search, "rank", return_value=iter(())) as ranking:
        for question in questions:
            _ask(owner, question)
    gathered = (one for call in ranking.call_args_list for one in call.args[1].candidates)
    filling.read(owner, {pk for candidate in gathered for pk in candidate.fact_ids})
    return [_ask(owner, question) for question in questions]


def _recall(owner: Principal, questions: list[Question]) -> dict[str, float]:
    usual = judged(questions, _answers(owner, questions))
    figures = {name: usual[name] for name in ("questions", "recall_at_10")}
    for name, thoroughly in THOROUGH.items():
        with thoroughly:
            figures[name] = judged(questions, _answers(owner, questions))["recall_at_10"]
    return figures


def _are_ambiguous(questions: list[Question], sentences: list[str]) -> list[bool]:
    """Whether more than ten sentences hold all of its terms, so that a reply cannot show each."""
    holders = defaultdict(set)
    for number, sentence in enumerate(sentences):
        for term in terms_of(sentence):
            holders[term].add(number)
    asked = (terms_of(question.arguments["query"]) for question in questions)
    return [not own or len(set.intersection(*(holders[t] for t in own))) > 10 for own in asked]


def _times(owners: dict[int, Principal], questions: list[Question]) -> dict[int, dict[str, float]]:
    """Sizes and floors take turns, so that a change in the machine's speed touches all."""
    note("Timing")
    recalls, floors = defaultdict(list), defaultdict(list)
    for question in questions:
        for size, owner in owners.items():
            recalls[size].append(_ask(owner, question).seconds)
            floors[size] += floor.measure(_slug(size), [question.arguments["query"]])
    return {
        size: {"median_ms": 1000 * median(recalls[size]), "floor_ms": 1000 * median(floors[size])}
        for size in owners
    }
