"""Teaches the reader which stretches of a history answer its questions."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from benchmarks.training.examples import Examples, History, Said, outdated_answers, relations_in
from benchmarks.training.fitting import fit, half_precision, in_order
from benchmarks.training.networks import DEVICE, Base, ReaderNetwork, freeze
from benchmarks.training.pairs import Embed
from extraction.learned.inputs import Spoken

QUESTIONS_PER_BATCH, STRETCHES, NEAREST = 16, 4, 30
STRETCHES_PER_PASS, FROZEN_LAYERS = 16, 2
NAMES = ("Anna", "Bilal", "Chen", "Dora", "Emeka", "Greta", "Hugo", "Ines", "Kenji", "Priya", "Tom")

Exchange = list[tuple[str, Said]]  # each sentence, with its speaker's role


@dataclass
class Lesson:
    question: str
    answers: set[Said]  # The outdated too: it is for the judge to tell them apart.
    nearest: list[Said]  # each of another exchange
    exchanges: dict[Said, Exchange]
    names: tuple[str, str] = ("user", "assistant")


def lessons(examples: Examples, embed: Embed) -> Iterator[Lesson]:
    for history in examples.histories:
        questions, said = history.questions + history.requests, history.said
        if not questions:
            continue
        exchanges, relations = _exchanges(history), relations_in(history)
        cosines = embed([q.text for q in questions]) @ embed([s.sentence.text for s in said]).T
        for question, rows in zip(questions, cosines.topk(NEAREST)[1].tolist(), strict=True):
            answers = {*question.answers, *outdated_answers(question, relations)}
            nearest: dict[int, Said] = {}
            for at in rows:
                nearest.setdefault(id(exchanges[said[at]]), said[at])
            yield Lesson(question.text, answers, [*nearest.values()], exchanges)


def train(base: Base, taught: list[Lesson], epochs: int) -> ReaderNetwork:
    network = ReaderNetwork(base).to(DEVICE)
    freeze(network, FROZEN_LAYERS)

    def loss_of(batch: list[Lesson]) -> Tensor:
        shown = [(each, _stretch(each, anchor)) for each in batch for anchor in _anchors(each)]
        logits, right = _logits(base, network, shown)
        each = functional.binary_cross_entropy_with_logits(logits, right.float(), reduction="none")
        logits, right = logits.view(len(batch), -1), right.view(len(batch), -1)
        ranking = logits.logsumexp(1) - logits.masked_fill(~right, -1e4).logsumexp(1)
        return (ranking * right.any(1)).mean() + each.sum(1).mean()

    order = [_varied(each) for _ in range(epochs) for each in random.sample(taught, len(taught))]
    starts = range(0, len(order), QUESTIONS_PER_BATCH)
    fit(network, [order[at : at + QUESTIONS_PER_BATCH] for at in starts], loss_of, rate=1e-4)
    return network


@torch.no_grad()
def figures(base: Base, network: ReaderNetwork, held_out: list[Lesson]) -> dict[str, float]:
    """How often the best of the nearest few stretches answers, and how its score tells."""
    by_cosine, by_reader, scores = [], [], []
    for lesson in held_out:
        shown = [(lesson, _stretch(lesson, said, 60)) for said in lesson.nearest[:6]]
        with half_precision():
            logits, answers = _logits(base, network, shown)
        best = logits.amax(1)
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


def _varied(lesson: Lesson) -> Lesson:
    """People also talk to each other, and are asked about by name."""
    is_personal = re.search(r"\b(?:i|my)\b", lesson.question, re.IGNORECASE)
    if not is_personal or "you" in lesson.question or random.random() > 0.25:
        return lesson
    name, friend = random.sample(NAMES, 2)
    question = lesson.question
    for first, third in (("my", "{}'s"), ("do i", "does {}"), ("am i", "is {}"), ("i|me", "{}")):
        question = re.sub(rf"\b(?:{first})\b", third.format(name), question, flags=re.IGNORECASE)
    return replace(lesson, question=question, names=(name, friend))


def _anchors(lesson: Lesson) -> list[Said]:
    """An answer, if there is one, and look-alikes: mostly the nearest."""
    answers = [said for said in lesson.exchanges if said in lesson.answers]
    chosen = random.sample(answers, min(len(answers), 1))
    taken = [lesson.exchanges[said] for said in answers]
    others = [said for said in lesson.nearest if lesson.exchanges[said] not in taken]
    others.sort(key=lambda said: (lesson.nearest.index(said) + 2) * random.random())
    return (chosen + others + lesson.nearest * STRETCHES)[:STRETCHES]


def _stretch(lesson: Lesson, anchor: Said, words: int | None = None) -> Exchange:
    """Some of the exchange around a sentence."""
    exchange = lesson.exchanges[anchor]
    middle = next(at for at, (_, said) in enumerate(exchange) if said is anchor)
    room, kept = words or random.choice([15, 30, 45, 60]), []
    for at in sorted(range(len(exchange)), key=lambda at: abs(at - middle - 0.1)):
        length = len(exchange[at][1].sentence.text) / 5
        if length <= room or at == middle:
            room, kept = room - length, [*kept, at]
    return [exchange[at] for at in sorted(kept)]


def _logits(
    base: Base, network: ReaderNetwork, shown: list[tuple[Lesson, Exchange]]
) -> tuple[Tensor, Tensor]:
    """For each stretch, its sentences' logits, and whether each answers."""
    rows = [base.inputs.asked(each.question, _spoken(each, stretch)) for each, stretch in shown]
    places = torch.arange(max(len(window.ids) for window, _ in rows), device=DEVICE)
    second = places >= torch.tensor([[begins] for _, begins in rows], device=DEVICE)
    tokens = torch.zeros(second.shape, device=DEVICE)
    for chosen in in_order([window.ids for window, _ in rows], STRETCHES_PER_PASS):
        vectors, mask = base.batch([rows[at][0].ids for at in chosen])
        length = mask.shape[1]
        tokens[chosen, :length] = network(vectors, second[chosen, :length].float(), mask).float()
    shape = len(rows), max(len(stretch) for _, stretch in shown)
    ends, right = np.zeros((*shape, 2), np.int64), np.zeros(shape, bool)
    for at, ((lesson, stretch), (window, _)) in enumerate(zip(shown, rows, strict=True)):
        ends[at, : len(stretch)] = window.spans
        right[at, : len(stretch)] = [said in lesson.answers for _, said in stretch]
    limits = torch.tensor(ends, device=DEVICE)
    spans = (limits[..., :1] <= places) & (places < limits[..., 1:])
    return _means(tokens, spans), torch.tensor(right, device=DEVICE)


def _spoken(lesson: Lesson, stretch: Exchange) -> list[Spoken]:
    names = dict(zip(("user", "assistant"), lesson.names, strict=True))
    return [
        (names.get(role, ""), [said.sentence.text for _, said in turn])
        for role, turn in groupby(stretch, lambda each: each[0])
    ]


def _means(tokens: Tensor, spans: Tensor) -> Tensor:
    means = (tokens[:, None] * spans).sum(2) / spans.sum(2).clamp(min=1)
    return means.masked_fill(~spans.any(2), -30)
