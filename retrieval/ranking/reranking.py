"""A second opinion on the best hits, from a model that reads each one beside the question."""

import threading
from collections.abc import Sequence
from functools import partial

from django.conf import settings

from retrieval.downloads import REVISIONS
from retrieval.lazy_model import LazyModel
from retrieval.question import Question
from retrieval.ranking.hits import Hit
from retrieval.ranking.selection import best_first

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
DEPTH = 30
WINDOW = 256
# Importing torch alone can take a quarter of a minute.
TIMEOUT = 60.0
# Of a hit's own logit, and of the best in its thread. benchmarks/tuning compares others.
WEIGHTS = (0.17, 0.28)
LOWEST = -11.0  # about where the model's logits begin


class CrossEncoder:
    def __init__(self) -> None:
        try:
            import sentence_transformers
            import torch
        except ImportError as error:
            raise ImportError("it needs the `models` extra; see docs/start.md") from error
        load = partial(
            sentence_transformers.CrossEncoder,
            MODEL,
            revision=REVISIONS[MODEL],
            cache_folder=str(settings.CACHE_DIR / "models"),
            max_length=WINDOW,
            activation_fn=torch.nn.Identity(),
        )
        try:
            self._model = load(local_files_only=True)  # Later runs need no network.
        except (OSError, ValueError):
            self._model = load()
        self._turn = threading.Lock()  # Its tokenizer is not safe to share between threads.

    def logits(self, query: str, texts: Sequence[str]) -> list[float]:
        # Texts of like length go together, so that little of the work is padding.
        by_length = sorted(set(texts), key=len)
        with self._turn:
            pairs = [(query, text) for text in by_length]
            scores = self._model.predict(pairs, batch_size=8, show_progress_bar=False)
        logit_of = dict(zip(by_length, scores.tolist(), strict=True))
        return [logit_of[text] for text in texts]


reranker = LazyModel("reranking model", CrossEncoder)


def opinions(model: CrossEncoder, question: Question, hits: list[Hit]) -> list[float]:
    """A logit for each of the leading hits."""
    texts = [f"{hit.best.speaker}: {hit.content}".removeprefix(": ") for hit in hits[:DEPTH]]
    return model.logits(question.text, texts) if texts else []


def blended(
    hits: list[Hit], logits: list[float], weights: tuple[float, float] = WEIGHTS
) -> list[Hit]:
    """A turn often answers only beside the others, so the best in its thread counts for it too."""
    own = [max(logit - LOWEST, 0) for logit in logits]
    threads = [(hit.best.project, hit.best.thread or hit.best.source_pk) for hit in hits]
    best: dict[object, float] = {}
    for thread, merit in zip(threads, own, strict=False):
        best[thread] = max(best.get(thread, 0), merit)
    judged = [
        hit.plus("rerank", weights[0] * merit + weights[1] * best[thread])
        for hit, thread, merit in zip(hits, threads, own, strict=False)
    ]
    return best_first(judged) + hits[len(judged) :]
