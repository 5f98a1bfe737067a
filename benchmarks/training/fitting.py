"""The training loop."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import torch
from torch import Tensor, nn

from benchmarks.training.networks import DEVICE, train_for_int8

Row = TypeVar("Row")
NEW_HEADS = ("kinds", "topic", "relations", "here")  # They start from nothing, so learn faster.


def half_precision() -> torch.autocast:
    return torch.autocast(DEVICE, torch.bfloat16)


def by_length(rows: Sequence[Row], length: Callable[[Row], int], size: int) -> list[list[Row]]:
    """Shuffled batches, each of rows that are about as long."""
    shuffled, batches = random.sample(rows, len(rows)), []
    for at in range(0, len(rows), size * 40):
        share = sorted(shuffled[at : at + size * 40], key=length)
        batches += [share[start : start + size] for start in range(0, len(share), size)]
    return random.sample(batches, len(batches))


def fit(
    network: nn.Module,
    batches: Sequence[Row],
    loss_of: Callable[[Row], Tensor],
    *,
    rate: float,
    for_int8: bool = True,
) -> None:
    learned = [(name, each) for name, each in network.named_parameters() if each.requires_grad]
    groups = [
        {"params": [each for name, each in learned if name.startswith(NEW_HEADS)], "lr": 8 * rate},
        {"params": [each for name, each in learned if not name.startswith(NEW_HEADS)]},
    ]
    optimiser = torch.optim.AdamW(groups, rate, weight_decay=0.01, fused=True)
    steps, started = len(batches), time.monotonic()
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (0.06 * steps), 1 - step / steps)
    )
    network.train()
    for step, batch in enumerate(batches):
        if for_int8 and step == int(0.85 * steps):
            train_for_int8(network)
        with half_precision():
            loss = loss_of(batch)
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        if step % max(steps // 20, 1) == 0:
            seconds = time.monotonic() - started
            print(f"step {step} of {steps}: loss {loss.item():.3f}, {seconds:.0f} s", flush=True)
    network.eval()


def in_order(rows: Sequence[list[int]], size: int) -> Iterator[list[int]]:
    """The rows' indexes, in batches of like length."""
    order = sorted(range(len(rows)), key=lambda at: len(rows[at]))
    return (order[at : at + size] for at in range(0, len(order), size))
