"""Teaches the judge, from labels or from a larger judge's opinions."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from benchmarks.training.fitting import by_length, fit, half_precision, in_order
from benchmarks.training.networks import DEVICE, Base, JudgeNetwork, freeze
from benchmarks.training.pairs import Pair


def train(
    base: Base,
    pairs: Sequence[Pair],
    wanted: Tensor,
    *,
    epochs: int,
    size: int,
    rate: float,
    frozen: int = 0,
    for_int8: bool = True,
) -> JudgeNetwork:
    """`wanted` has each pair's four probabilities."""
    network, wanted = JudgeNetwork(base).to(DEVICE), wanted.to(DEVICE)
    freeze(network, frozen)
    rows = [base.inputs.pair(*pair) for pair in pairs]

    def loss_of(chosen: list[int]) -> Tensor:
        logits = network(*base.batch([rows[at] for at in chosen]))
        return functional.cross_entropy(logits.float(), wanted[chosen])

    batches = [
        batch
        for _ in range(epochs)
        for batch in by_length(range(len(rows)), lambda at: len(rows[at]), size)
    ]
    fit(network, batches, loss_of, rate=rate, for_int8=for_int8)
    return network


@torch.no_grad()
def opinions(base: Base, network: JudgeNetwork, pairs: Sequence[Pair]) -> Tensor:
    rows = [base.inputs.pair(*pair) for pair in pairs]
    logits = torch.empty(len(rows), 4, device=DEVICE)
    for chosen in in_order(rows, 1024 if DEVICE == "cuda" else 32):
        with half_precision():
            logits[chosen] = network(*base.batch([rows[at] for at in chosen])).float()
    return logits.cpu()
