"""Teaches the reader which stretches of a history answer its questions."""

import copy
import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from benchmarks.training.examples import Examples, History, Said, outdated_answers, relations_in
from benchmarks.training.fitting import fit
from benchmarks.training.networks import DEVICE, Base, ReaderNetwork
from benchmarks.training.pairs import Embed
from extraction.learned.inputs import Spoken

QUESTIONS_PER_BATCH, STRETCHES, NEAREST = 24, 8, 20

Exchange = list[tuple[str, Said]]  # each sentence, with its speaker's role


@dataclass
class Lesson:
    question: str
    answers: set[Said]  # The outdated too: it is for the judge to tell them apart.
    nearest: list[Said]
    exchanges: dict[Said, Exchange]


def lessons(examples: Examples, embed: Embed) -> Iterator[Lesson]:
    for history in examples.histories:
        questions, said = history.questions + history.requests, history.said
        if not questions:
            continue
        exchanges, relations = _exchanges(history), relations_in(history)
        cosines = embed([q.text for q in questions]) @ embed([s.sentence.text for s in said]).T
        for question, rows in zip(questions, cosines.topk(NEAREST)[1].tolist(), strict=True):
            answers = {*question.answers, *outdated_answers(question, relations)}
            yield Lesson(question.text, answers, [said[at] for at in rows], exchanges)


def train(base: Base, taught: list[Lesson], epochs: int) -> ReaderNetwork:
    network = ReaderNetwork(base).to(DEVICE)
    published = copy.deepcopy(network).eval()

    def loss_of(batch: list[Lesson]) -> Tensor:
        shown = [(each, _stretch(each, anchor)) for each in batch for anchor in _anchors(each)]
        inputs, spans, right = _inputs(base, shown)
        tokens = network(*inputs).float()
        with torch.no_grad():
            before = published(*inputs)[:, 0].float().view(len(batch), -1)
        logits, has_answer = _means(tokens, spans), right.any(1).view(len(batch), -1)
        each = functional.binary_cross_entropy_with_logits(logits, right.float(), reduction="none")
        logits, right = logits.view(len(batch), -1), right.view(len(batch), -1)
        ranking = logits.logsumexp(1) - logits.masked_fill(~right, -1e4).logsumexp(1)
        # Staying near the published order keeps what it knows of other kinds of text.
        wanted = (before / 2 + 2 * has_answer).softmax(1)
        drift = functional.cross_entropy(tokens[:, 0].view(len(batch), -1), wanted)
        return (ranking * right.any(1)).mean() + each.sum(1).mean() + 0.2 * drift

    order = [each for _ in range(epochs) for each in random.sample(taught, len(taught))]
    starts = range(0, len(order), QUESTIONS_PER_BATCH)
    fit(network, [order[at : at + QUESTIONS_PER_BATCH] for at in starts], loss_of, rate=6e-5)
    return network


@torch.no_grad()
def figures(base: Base, network: ReaderNetwork, held_out: list[Lesson]) -> dict[str, float]:
    """How often the best of the nearest few stretches answers, and how its score tells."""
    by_cosine, by_reader, scores = [], [], []
    for lesson in held_out:
        shown = [(lesson, _stretch(lesson, said, 70)) for said in lesson.nearest[:STRETCHES]]
        inputs, spans, answers = _inputs(base, shown)
        best = _means(network(*inputs), spans).amax(1)
        scores.append(best.max().item())
        by_cosine.append(answers[0].any().item())
        by_reader.append(answers[best.argmax()].any().item())
    told, right = torch.tensor(scores), torch.tensor(by_reader)
    answerable = sum(bool(lesson.answers) for lesson in held_out)
    return {
        "questions": len(held_out),
        "first by cosine": round(100 * sum(by_cosine) / answerable, 1),
        "first by reader": round(100 * sum(by_reader) / answerable, 1),
        "auc": round((told[right, None] > told[~right]).float().mean().item(), 3),
    }


def _exchanges(history: History) -> dict[Said, Exchange]:
    exchanges: dict[Said, Exchange] = {}
    exchange: Exchange = []
    for message in history.messages:
        if message.role != "assistant":
            exchange = []
        exchange += [(message.role, said) for said in message.said]
        exchanges |= dict.fromkeys(message.said, exchange)
    return exchanges


def _anchors(lesson: Lesson) -> list[Said]:
    answers = [said for said in lesson.exchanges if said in lesson.answers]
    chosen = random.sample(answers, min(len(answers), 1))
    chosen += random.sample(lesson.nearest[:6], 3) + random.sample(lesson.nearest[6:], STRETCHES)
    return chosen[:STRETCHES]


def _stretch(lesson: Lesson, anchor: Said, words: int | None = None) -> Exchange:
    """Some of the exchange around a sentence."""
    exchange = lesson.exchanges[anchor]
    middle = next(at for at, (_, said) in enumerate(exchange) if said is anchor)
    room, kept = words or random.choice([15, 30, 45, 60, 80]), []
    for at in sorted(range(len(exchange)), key=lambda at: abs(at - middle - 0.1)):
        length = len(exchange[at][1].sentence.text) / 5
        if length <= room or at == middle:
            room, kept = room - length, [*kept, at]
    return [exchange[at] for at in sorted(kept)]


def _inputs(
    base: Base, shown: list[tuple[Lesson, Exchange]]
) -> tuple[tuple[Tensor, Tensor, Tensor], Tensor, Tensor]:
    """The network's inputs; and for each sentence, its tokens and whether it answers."""
    rows = [base.inputs.asked(lesson.question, _spoken(stretch)) for lesson, stretch in shown]
    tokens, mask = base.batch([window.ids for window, _ in rows])
    shape = len(rows), max(len(stretch) for _, stretch in shown)
    ends, right = np.zeros((*shape, 2), np.int64), np.zeros(shape, bool)
    for at, ((lesson, stretch), (window, _)) in enumerate(zip(shown, rows, strict=True)):
        ends[at, : len(stretch)] = window.spans
        right[at, : len(stretch)] = [said in lesson.answers for _, said in stretch]
    places, limits = torch.arange(mask.shape[1], device=DEVICE), torch.tensor(ends, device=DEVICE)
    spans = (limits[..., :1] <= places) & (places < limits[..., 1:])
    second = places >= torch.tensor([[begins] for _, begins in rows], device=DEVICE)
    return (tokens, second.float(), mask), spans, torch.tensor(right, device=DEVICE)


def _spoken(stretch: Exchange) -> list[Spoken]:
    return [
        ("" if role == "note" else role, [said.sentence.text for _, said in turn])
        for role, turn in groupby(stretch, lambda each: each[0])
    ]


def _means(tokens: Tensor, spans: Tensor) -> Tensor:
    means = (tokens[:, None] * spans).sum(2) / spans.sum(2).clamp(min=1)
    return means.masked_fill(~spans.any(2), -30)
