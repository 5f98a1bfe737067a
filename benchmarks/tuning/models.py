"""The product's models, with their outputs kept on disk for the next run."""

import hashlib
import pickle
import sqlite3
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from extraction.learned.inputs import Spoken, Turn
from extraction.learned.network import WEIGHTS
from extraction.learned.reader import Reader
from extraction.learned.tagger import Tag, Tagger
from retrieval.embedders import Vectors, embedder
from retrieval.ranking.reranking import reranker


class Models:
    def __init__(self, cache: Path, folder: Path = WEIGHTS) -> None:
        self._folder = folder
        self._store = sqlite3.connect(cache, isolation_level=None)
        self._store.execute("PRAGMA synchronous = off")
        self._store.execute("PRAGMA journal_mode = wal")
        self._store.execute("CREATE TABLE IF NOT EXISTS outputs (input PRIMARY KEY, output)")

    def embed(self, text: str) -> Vectors:
        return self._kept(("embed", text), lambda: embedder.get().embed_passages([text])[0])

    def tag(self, turn: Turn) -> list[Tag]:
        version, tagger = self._tagger
        return self._kept((version, turn), lambda: tagger.tag(turn))

    def read(self, question: str, turns: Sequence[Spoken]) -> list[float]:
        version, reader = self._reader
        return self._kept((version, question, turns), lambda: reader.read(question, turns))

    def logits(self, query: str, texts: Sequence[str]) -> list[float]:
        return self._kept(("rerank", query, texts), lambda: reranker.get().logits(query, texts))

    @cached_property
    def _tagger(self) -> tuple[bytes, Tagger]:
        return _digest((self._folder / "tagger.onnx").read_bytes()), Tagger(self._folder)

    @cached_property
    def _reader(self) -> tuple[bytes, Reader]:
        return _digest((self._folder / "reader.onnx").read_bytes()), Reader(self._folder)

    def _kept(self, given: object, run: Callable[[], Any]) -> Any:
        key = _digest(repr(given).encode())
        found = self._store.execute("SELECT output FROM outputs WHERE input = ?", [key])
        if row := found.fetchone():
            return pickle.loads(row[0])
        output = run()
        self._store.execute("REPLACE INTO outputs VALUES (?, ?)", [key, pickle.dumps(output)])
        return output


def _digest(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=16).digest()
