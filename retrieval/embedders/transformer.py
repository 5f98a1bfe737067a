"""Any sentence-transformers model, with its own pooling and prompts, on a GPU if there is one."""

import math
import threading
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import numpy as np

from retrieval.downloads import REVISIONS, hub_cache
from retrieval.embedders import Recipe, Vectors, unit

WINDOW_FILLED = 0.9  # The rest is for the prompt.


class TransformerEmbedder:
    def __init__(self, recipe: Recipe) -> None:
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError as error:
            raise ImportError("it needs `pip install 'memory-mcp[models]'`") from error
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
        """The mean of a text's windows."""
        windows = [(owner, part) for owner, text in enumerate(texts) for part in self._split(text)]
        parts = self._run("encode_document", [w for _, w in windows], self.recipe.passage_prompt)
        vectors = np.zeros((len(texts), self.dimension), np.float32)
        np.add.at(vectors, [owner for owner, _ in windows], parts)
        return unit(vectors)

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
