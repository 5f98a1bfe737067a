"""Two linear models: a softmax over a question's candidates, and a logistic one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

SHRINKAGE = 0.002


@dataclass(frozen=True)
class Choice:
    """One question's candidates, a row for each."""

    data_set: str
    table: np.ndarray
    wanted: list[np.ndarray]  # masks; the softmax should fall somewhere within each


def shares(data_sets: Sequence[str]) -> np.ndarray:
    """A data set counts as the root of its size, so that a small one is still heard."""
    sizes = Counter(data_sets)
    weights = np.array([sizes[name] ** -0.5 for name in data_sets])
    return weights / weights.sum()


def fit_softmax(choices: Sequence[Choice], start: np.ndarray | None = None) -> np.ndarray:
    """Newton's method, damped."""
    choices = [choice for choice in choices if choice.wanted]
    table = np.concatenate([choice.table for choice in choices])
    sizes = [len(choice.table) for choice in choices]
    starts, owner = np.cumsum([0, *sizes[:-1]]), np.repeat(range(len(choices)), sizes)
    share = shares([choice.data_set for choice in choices])[owner]
    masks = [
        (first + np.flatnonzero(mask), len(choice.wanted))
        for first, choice in zip(starts, choices, strict=True)
        for mask in choice.wanted
    ]
    rows = np.concatenate([own for own, _ in masks])
    mask_of = np.repeat(range(len(masks)), [len(own) for own, _ in masks])
    parts = np.array([count for _, count in masks])[mask_of]
    shrink = np.diag(2 * SHRINKAGE * np.maximum(table.std(axis=0), 0.25) ** 2)
    weights = np.zeros(table.shape[1]) if start is None else start.copy()
    for _ in range(30):
        odds = np.exp(table @ weights)
        chance = odds / np.add.reduceat(odds, starts)[owner]
        within = chance[rows] / np.bincount(mask_of, chance[rows])[mask_of]
        target = np.bincount(rows, within / parts, len(table))
        centred = table - np.add.reduceat(table * chance[:, None], starts)[owner]
        slope = table.T @ (share * (chance - target)) + shrink @ weights
        step = np.linalg.solve((centred.T * (share * chance)) @ centred + shrink, slope)
        weights -= step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < 0.02:
            break
    return weights


def loss_of(choice: Choice, weights: np.ndarray) -> float:
    odds = np.exp(choice.table @ weights)
    return float(np.mean([-np.log(odds[mask].sum() / odds.sum()) for mask in choice.wanted]))


def fit_logistic(table: np.ndarray, truth: np.ndarray, share: np.ndarray) -> np.ndarray:
    """The first column is the bias."""
    shrink = np.diag([0, *[SHRINKAGE / 4] * (table.shape[1] - 1)])
    weights = np.zeros(table.shape[1])
    for _ in range(12):
        chance = 1 / (1 + np.exp(-table @ weights))
        slope = table.T @ (share * (chance - truth)) + shrink @ weights
        curve = (table.T * (share * chance * (1 - chance))) @ table + shrink
        weights -= np.linalg.solve(curve, slope)
    return weights
