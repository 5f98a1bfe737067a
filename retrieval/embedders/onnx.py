"""A sentence encoder, quantised to int8, on onnxruntime: no torch, and a few ms a query."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from retrieval.downloads import hub_file
from retrieval.embedders import Recipe, Vectors, unit

WINDOW = 256
# Larger batches outgrow the processor's cache: they are slower, and take more memory.
TOKENS_PER_BATCH = 256


class OnnxEmbedder:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe, model = recipe, recipe.model
        self._tokenizer = Tokenizer.from_file(str(hub_file(model, "tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        options = onnxruntime.SessionOptions()
        # Processes and requests already run side by side; more threads only spin.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            str(hub_file(model, "onnx/model_quantized.onnx")),
            options,
            providers=["CPUExecutionProvider"],
        )
        self._inputs = {node.name for node in self._session.get_inputs()}
        self.dimension = len(self.embed_query("dimension"))

    def embed_query(self, text: str) -> Vectors:
        ids = self._tokenizer.encode(self.recipe.query_prompt + text).ids
        if len(ids) > WINDOW:  # A pasted log names its error at the start or at the end.
            ids = ids[: WINDOW // 2] + ids[-WINDOW // 2 :]
        vector: Vectors = unit(self._run([ids]))[0]
        return vector

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        """The mean of all of a text's tokens, in as many windows as they need."""
        windows = [
            (owner, window)
            for owner, text in enumerate(texts)
            for window in _windows(self._tokenizer.encode(self.recipe.passage_prompt + text).ids)
        ]
        # Texts of like length go together, so that little of the work is padding.
        windows.sort(key=lambda pair: len(pair[1]))
        sums = np.concatenate([self._run(batch) for batch in _batches([w for _, w in windows])])
        vectors = np.zeros((len(texts), sums.shape[1]), np.float32)
        np.add.at(vectors, [owner for owner, _ in windows], sums)
        return unit(vectors)

    def _run(self, batch: list[list[int]]) -> Vectors:
        ids = np.zeros((len(batch), max(map(len, batch))), dtype=np.int64)
        mask = np.zeros_like(ids)
        for row, tokens in enumerate(batch):
            ids[row, : len(tokens)], mask[row, : len(tokens)] = tokens, 1
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        sums: Vectors = (states * mask[:, :, None].astype(np.float32)).sum(axis=1)
        return sums


def _windows(ids: list[int]) -> list[list[int]]:
    """Of equal length, each between the tokens that start and end a text."""
    if len(ids) <= WINDOW:
        return [ids]
    start, *body, end = ids
    parts = np.array_split(body, math.ceil(len(body) / (WINDOW - 2)))
    return [[start, *part.tolist(), end] for part in parts]


def _batches(shortest_first: list[list[int]]) -> Iterator[list[list[int]]]:
    batch: list[list[int]] = []
    for window in shortest_first:
        if batch and (len(batch) + 1) * len(window) > TOKENS_PER_BATCH:
            yield batch
            batch = []
        batch.append(window)
    yield batch
