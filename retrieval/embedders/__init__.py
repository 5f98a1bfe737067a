"""Text to unit vectors."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Protocol

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from accounts.errors import Invalid
from retrieval.lazy_model import LazyModel

Vectors = NDArray[np.float32]
# The most that pgvector stores.
WIDEST = 16_000


@dataclass(frozen=True)
class Recipe:
    """How to load a model. It is stored beside the vectors, so it holds no secret."""

    provider: str
    model: str
    base_url: str = ""
    query_prompt: str = ""
    passage_prompt: str = ""

    def __str__(self) -> str:
        return f"{self.provider}:{self.model}"


class Embedder(Hashable, Protocol):
    recipe: Recipe
    dimension: int

    def embed_query(self, text: str) -> Vectors: ...

    def embed_passages(self, texts: Sequence[str]) -> Vectors: ...


class TextRefused(Invalid):
    """The model works, but not on one of these texts."""


def configured() -> Recipe:
    return Recipe(
        settings.EMBEDDINGS_PROVIDER,
        settings.EMBEDDINGS_MODEL,
        settings.EMBEDDINGS_BASE_URL,
        settings.EMBEDDINGS_QUERY_PROMPT,
        settings.EMBEDDINGS_PASSAGE_PROMPT,
    )


def model_for(recipe: Recipe) -> LazyModel[Embedder]:
    """A tenant keeps the model that made its vectors, whatever the settings now name."""
    return embedder if recipe == configured() else _earlier(recipe)


def unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    scaled: Vectors = vectors / np.maximum(lengths, np.float32(1e-12))
    return scaled


@cache
def _earlier(recipe: Recipe) -> LazyModel[Embedder]:
    return LazyModel(f"embedding model {recipe}", partial(_load, recipe))


def _load(recipe: Recipe) -> Embedder:
    model: Embedder
    if recipe.provider == "onnx":
        from retrieval.embedders.onnx import OnnxEmbedder

        model = OnnxEmbedder(recipe)
    elif recipe.provider == "sentence-transformers":
        from retrieval.embedders.transformer import TransformerEmbedder

        model = TransformerEmbedder(recipe)
    else:
        from retrieval.embedders.remote import RemoteEmbedder

        model = RemoteEmbedder(recipe)
    if model.dimension > WIDEST:
        raise ValueError(f"it has {model.dimension} dimensions, and at most {WIDEST} are stored")
    return model


embedder = LazyModel(
    "embedding model", lambda: _load(configured()), wanted=lambda: settings.EMBEDDINGS_ENABLED
)
