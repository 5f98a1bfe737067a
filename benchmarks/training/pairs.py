"""The judge's examples: the labelled pairs, and look-alikes for a larger model to label."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple
from itertools import permutations
from os import cpu_count

import numpy as np
import torch
from torch import Tensor

from benchmarks.training.examples import (
    KEEPS,
    REPLACES,
    Examples,
    Group,
    History,
    Said,
    relations_in,
)
from extraction.learned.inputs import Sentence
from extraction.learned.tagger import Tagger
from memory.kinds import LASTING, NEWS, Kind
from memory.topics import unit_rows

Pair = tuple[Sentence, Sentence]
Embed = Callable[[Sequence[str]], Tensor]
IDLE = (Kind.CHATTER, Kind.ADVICE)
_SUBJECT = re.compile(r"(?:The )?([A-Z][a-z]{3,})\b")


def grouped(examples: Examples) -> list[tuple[Pair, int]]:
    return [
        ((group.earlier.sentence, later.sentence), later.relations[group.earlier])
        for group in examples.groups
        for later in group.later
    ]


def labelled(examples: Examples, tagger: Tagger) -> list[tuple[Pair, int]]:
    """A history gives the pairs that the tagger would bring to the judge, and its changes."""
    found = grouped(examples) + [(pair, KEEPS) for pair in strangers(examples.groups)]
    with ThreadPoolExecutor(cpu_count()) as threads:
        nearest = threads.map(lambda history: [*candidates(history, tagger)], examples.histories)
    for history, near in zip(examples.histories, nearest, strict=True):
        related, brought = relations_in(history), dict.fromkeys(pair for pair, _ in near)
        stated = {(old, new): None for new in history.said for old in new.relations}
        found += [
            ((earlier.sentence, later.sentence), how)
            for earlier, later in brought | stated
            if (how := related.get((earlier, later), KEEPS)) is not None
        ]
    return found


def strangers(groups: Sequence[Group]) -> Iterator[Pair]:
    """News of something else: another group's, and a group's own with its subject renamed."""
    named = [_SUBJECT.match(group.earlier.sentence.text) for group in groups]
    every_word = " ".join(later.sentence.text for group in groups for later in group.later).split()
    common = {word for word in every_word if word.islower()}
    subjects = [found[1] if found and found[1].lower() not in common else "" for found in named]
    names = sorted(set(subjects) - {""})
    for at, (group, subject) in enumerate(zip(groups, subjects, strict=True)):
        earlier = group.earlier.sentence
        if news := _changes_in(groups[at - random.randint(8, 40) % len(groups)]):
            yield earlier, random.choice(news)
        if own := [later for later in _changes_in(group) if subject and subject in later.text]:
            later, other = random.choice(own), random.choice(names)
            if other != subject:
                yield earlier, Sentence(*(text.replace(subject, other) for text in astuple(later)))


def _changes_in(group: Group) -> list[Sentence]:
    return [said.sentence for said in group.later if said.relations[group.earlier] == REPLACES]


def candidates(
    history: History, tagger: Tagger, min_cosine: float = 0.3, each: int = 3
) -> Iterator[tuple[tuple[Said, Said], float]]:
    """Much as `extraction.changes.pairing` chooses them, with their cosines."""
    tags = [tag for message in history.messages for tag in tagger.tag(message.turn)]
    said, vectors = history.said, unit_rows([tag.topic for tag in tags])
    cosines = vectors @ vectors.T * np.array([tag.lasting >= 0.3 for tag in tags])
    start = 0
    for message in history.messages:
        for at in range(start, start + len(message.said)):
            nearest = np.argsort(-cosines[at, :start])[: each if tags[at].news >= 0.15 else 0]
            near = (row for row in nearest if cosines[at, row] >= min_cosine)
            yield from (((said[row], said[at]), cosines[at, row]) for row in near)
        start += len(message.said)


def look_alikes(examples: Examples, embed: Embed, unlabelled: Sequence[str]) -> list[Pair]:
    found: list[Pair] = []
    for group in examples.groups:
        found += permutations([said.sentence for said in (group.earlier, *group.later)], 2)
    for history in examples.histories:
        for earlier, later in _neighbours(history, embed, 5):
            found += [(earlier.sentence, later.sentence), (later.sentence, earlier.sentence)]
    lasting = [said.sentence for said in examples.said if said.kind in (None, *LASTING)]
    news = [said.sentence for said in examples.said if said.kind not in IDLE]
    found += _nearest(lasting, news, embed, 7)
    if others := [Sentence(text) for text in unlabelled]:
        found += _nearest(others, others, embed, 1) + _nearest(lasting, others, embed, 1)
    return list(dict.fromkeys(found))


def varied(pair: Pair, contexts: Sequence[str]) -> Pair:
    """Tidy and hasty typing mean the same, and what came before is often beside the point."""

    def vary(sentence: Sentence) -> Sentence:
        text, before = sentence.text, sentence.before
        if random.random() < 0.1:
            text = text.lower().rstrip(".")
        if not before and random.random() < 0.15:
            before = random.choice(contexts)
        return Sentence(text, before)

    return vary(pair[0]), vary(pair[1])


def _neighbours(history: History, embed: Embed, each: int) -> Iterator[tuple[Said, Said]]:
    said = [one for one in history.said if one.kind not in IDLE]
    vectors = embed([one.sentence.text for one in said])
    can_end = torch.tensor([one.kind in NEWS for one in said], device=vectors.device)
    scores = ((vectors @ vectors.T + 2) * can_end).tril(-1)
    best = scores.topk(each)
    for later, values, rows in zip(said, best.values.tolist(), best.indices.tolist(), strict=True):
        yield from ((said[row], later) for value, row in zip(values, rows, strict=True) if value)


def _nearest(earlier: list[Sentence], later: list[Sentence], embed: Embed, each: int) -> list[Pair]:
    ours, theirs = (embed([sentence.text for sentence in side]) for side in (earlier, later))
    rows = [
        row for share in ours.split(2048) for row in (share @ theirs.T).topk(each + 1)[1].tolist()
    ]
    return [
        (sentence, later[at])
        for sentence, nearest in zip(earlier, rows, strict=True)
        for at in nearest
        if later[at].text != sentence.text
    ]
