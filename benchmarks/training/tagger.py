"""Teaches the tagger sentences' kinds, and to place each near what it replaces or answers."""

import copy
import random
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, combinations

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from benchmarks.training.examples import (
    KEEPS,
    SAME,
    Examples,
    Group,
    History,
    Said,
    outdated_answers,
    relations_in,
)
from benchmarks.training.fitting import fit, half_precision, in_order
from benchmarks.training.networks import DEVICE, Base, Bert, TaggerNetwork, freeze
from extraction.learned.inputs import Sentence, Turn
from extraction.learned.tagger import KINDS

GROUPS_PER_BATCH = 32
WINDOWS_PER_PASS = 512 if DEVICE == "cuda" else 24
SHARPNESS = 16


@dataclass
class Scene:
    """Turns, their sentences in order, and which of those are related. None is unknown."""

    turns: list[Turn]
    said: list[Said]
    related: dict[tuple[Said, Said], int | None]


def scene_of(history: History) -> Scene:
    turns = [message.turn for message in history.messages]
    asked = {Said(Sentence(each.text), None): each for each in history.questions + history.requests}
    related = relations_in(history) | dict.fromkeys(combinations(asked, 2))
    for said, question in asked.items():
        related |= {(old, said): None for old in outdated_answers(question, related)}
        related |= {(answer, said): SAME for answer in question.answers}
    turns += [Turn([said.sentence.text]) for said in asked]
    return Scene(turns, [*history.said, *asked], related)


def lone_scene(groups: Sequence[Group]) -> Scene:
    """A hard non-change is about the same topic, so it is left to the judge."""
    said = [each for group in groups for each in (group.earlier, *group.later)]
    related: dict[tuple[Said, Said], int | None] = {}
    for group in groups:
        for at, later in enumerate(group.later):
            related |= {(sibling, later): None for sibling in group.later[:at]}
            how = later.relations[group.earlier]
            related[group.earlier, later] = None if how == KEEPS else how
    return Scene([Turn([s.sentence.text], before=s.sentence.before) for s in said], said, related)


def train(base: Base, examples: Examples, epochs: int, frozen: int) -> TaggerNetwork:
    network = TaggerNetwork(base).to(DEVICE)
    freeze(network, frozen)
    published = copy.deepcopy(network).eval()
    scenes = [scene_of(history) for history in examples.histories]

    def loss_of(scene: Scene) -> Tensor:
        others = lone_scene(random.sample(examples.groups, GROUPS_PER_BATCH))
        both = Scene(
            [*map(_varied, scene.turns + others.turns)],
            scene.said + others.said,
            scene.related | others.related,
        )
        outputs, states = _sentences(base, network, both.turns)
        kinds = [KINDS.index(said.kind) if said.kind else -100 for said in both.said]
        wanted = torch.tensor(kinds, device=DEVICE)
        loss = functional.cross_entropy(outputs[:, : len(KINDS)], wanted, label_smoothing=0.03)
        loss = loss + 0.5 * _topic_loss(outputs[:, len(KINDS) :], both)
        # Staying near the published embedding keeps what it knows of the world.
        some = random.sample(range(len(both.said)), min(len(both.said), 48))
        known = embed(base, published, [both.said[at].sentence.text for at in some])
        return loss + 1 - functional.cosine_similarity(states[some], known).mean()

    order = [scene for _ in range(epochs) for scene in random.sample(scenes, len(scenes))]
    fit(network, order, loss_of, rate=2e-4)
    return network


@torch.no_grad()
def embed(base: Base, network: Bert, texts: Sequence[str]) -> Tensor:
    """Unit vectors, each of a text by itself."""
    rows = [base.inputs.alone(text) for text in texts]
    vectors = torch.empty(len(rows), base.table.shape[1], device=DEVICE)
    for chosen in in_order(rows, 2 * WINDOWS_PER_PASS):
        tokens, mask = base.batch([rows[at] for at in chosen])
        with half_precision():
            vectors[chosen] = (network.states(tokens, mask) * mask[..., None]).sum(1).float()
    return functional.normalize(vectors)


def _varied(turn: Turn) -> Turn:
    """A turn may come without its thread or its full stops, and a note may be in either role."""
    if random.random() < 0.15:
        turn = replace(turn, before="")
    if len(turn.sentences) == 1 and random.random() < 0.15:
        turn = replace(turn, is_assistant=not turn.is_assistant)
    if random.random() < 0.2:
        turn = replace(turn, sentences=[text.rstrip(".") or text for text in turn.sentences])
    return turn


def _sentences(base: Base, network: TaggerNetwork, turns: list[Turn]) -> tuple[Tensor, Tensor]:
    """Each sentence's outputs, and its mean state."""
    windows = [window for turn in turns for window in base.inputs.windows(turn)]
    firsts = [0, *accumulate(len(window.spans) for window in windows)]
    numbers, tokens = [], []
    for chosen in in_order([window.ids for window in windows], WINDOWS_PER_PASS):
        vectors, mask = base.batch([windows[at].ids for at in chosen])
        owner = np.full(mask.shape, -1)
        for row, at in enumerate(chosen):
            for number, (start, end) in enumerate(windows[at].spans, firsts[at]):
                owner[row, start:end] = number
        owners = torch.from_numpy(owner).to(DEVICE)
        tokens.append(network.states(vectors, mask)[owners >= 0])
        numbers.append(owners[owners >= 0])
    states, owners = torch.cat(tokens), torch.cat(numbers)
    both = torch.cat([network.heads(states).float(), states.float()], 1)
    means = both.new_zeros(firsts[-1], both.shape[1]).index_add(0, owners, both)
    means = means / owners.bincount()[:, None]
    return means[:, : -states.shape[1]], means[:, -states.shape[1] :]


def _topic_loss(topics: Tensor, scene: Scene) -> Tensor:
    """Each related pair should be nearer than either is to anything unrelated."""
    row = {said: at for at, said in enumerate(scene.said)}
    unit = functional.normalize(topics)
    scores = SHARPNESS * (unit @ unit.T).float()
    linked = np.eye(len(row), dtype=bool)
    for earlier, later in scene.related:
        linked[row[earlier], row[later]] = linked[row[later], row[earlier]] = True
    rivals = scores.masked_fill(torch.from_numpy(linked).to(DEVICE), -1e4).logsumexp(1)
    pairs = [(row[one], row[other]) for (one, other), how in scene.related.items() if how]
    earlier_rows, later_rows = torch.tensor(pairs, device=DEVICE).T
    own = scores[earlier_rows, later_rows]
    return (
        sum(functional.softplus(rivals[rows] - own).mean() for rows in (earlier_rows, later_rows))
        / 2
    )
