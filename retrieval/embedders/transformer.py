"""Any sentence-transformers model, with its own pooling and prompts, on a GPU if there is one."""

import math
import threading
from collections.abc import Sequence
from functools import partial
from itertools import accumulate, chain, pairwise

import numpy as np

from retrieval.downloads import REVISIONS, hub_cache
from retrieval.embedders import Recipe, Vectors, unit

WINDOW_FILLED = 0.9  # The rest is for the prompt.
RIDGE = 0.05  # Two windows may be the same.


class TransformerEmbedder:
    def __init__(self, recipe: Recipe) -> None:
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError as error:
            raise ImportError("it needs the `models` extra; see docs/start.md") from error
        self.recipe = recipe
        load = partial(
            SentenceTransformer,
            recipe.model,
            cache_folder=str(hub_cache(recipe.model)),
            revision=REVISIONS.get(recipe.model),
        )
        try:
            self._model = load(local_files_only=True)  # Later runs need no network.
        except (OSError, ValueError):
            self._model = load()
        # Its tokenizer is not safe to share between threads, and torch uses every core anyway.
        self._turn = threading.Lock()
        self.dimension = len(self.embed_query("dimension"))

    def embed_query(self, text: str) -> Vectors:
        vector: Vectors = self._run("encode_query", [text], self.recipe.query_prompt)[0]
        return vector

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        windows = list(map(self._split, texts))
        parts = self._run("encode_document", [*chain(*windows)], self.recipe.passage_prompt)
        ends = [*accumulate(map(len, windows))]
        return unit(np.array([_near_each(own) for own in np.split(parts, ends[:-1])]))

    def _split(self, text: str) -> list[str]:
        """Into equal parts that the model reads whole."""
        room = (self._model.max_seq_length or math.inf) * WINDOW_FILLED
        if len(text) <= room:
            return [text]
        with self._turn:
            tokens = self._model.tokenizer(
                text, add_special_tokens=False, return_offsets_mapping=True, verbose=False
            )
        starts = [start for start, _ in tokens["offset_mapping"]]
        count = math.ceil(len(starts) / room)
        edges = [0, *(starts[len(starts) * n // count] for n in range(1, count)), len(text)]
        return [text[start:end] for start, end in pairwise(edges)]

    def _run(self, method: str, texts: Sequence[str], prompt: str) -> Vectors:
        """Without a prompt of ours, the model's own applies."""
        encode = getattr(self._model, method)
        with self._turn:
            vectors = encode(list(texts), prompt=prompt or None, show_progress_bar=False)
        return unit(np.asarray(vectors, np.float32))


def _near_each(windows: Vectors) -> Vectors:
    """About as near to one as to another. In their mean, a long log would drown its one remark."""
    likeness = windows @ windows.T + RIDGE * np.eye(len(windows))
    shares = np.linalg.solve(likeness, np.ones(len(windows)))
    blend: Vectors = shares.astype(np.float32) @ windows
    return blend
