"""A question as a point in the space that its tenant's vectors are in."""

from collections.abc import Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import lru_cache, partial

from django.conf import settings

from accounts.principal import Principal
from retrieval.embedders import Embedder, Recipe, TextRefused, Vectors, configured, embedder
from retrieval.index import spaces
from retrieval.index.vectors import literal, space_of
from retrieval.lazy_model import ModelUnavailable
from retrieval.models import Space
from retrieval.ranking.calibration import calibrated, is_tuned_on

# Long enough to load a model from disk, and too short to wait for a download.
TIMEOUT = 3.0
TORCH_TIMEOUT = 30.0

# Threads are made as needed, and a slow provider should not make recalls queue for one.
_threads = ThreadPoolExecutor(256, thread_name_prefix="meaning")


@dataclass(frozen=True)
class Probe:
    space: int
    dimension: int
    literal: str  # the vector, as pgvector reads it
    knows_only_english: bool  # as the default model does
    index: str = ""  # the table of the tenant's vector index, if it has one


@dataclass(frozen=True)
class Meaning:
    probe: Probe | None = None
    warnings: list[str] = field(default_factory=list)

    @property
    def is_missed(self) -> bool:
        """The model is down, as opposed to turned off."""
        return self.probe is None and bool(self.warnings)


class Embedding:
    """Embeds on another thread, so that the question's words are looked up meanwhile.

    Nearly every tenant's vectors are from the configured model. If that costs nothing to ask, it
    starts before the database has said so.
    """

    def __init__(self, reader: Principal, query: str) -> None:
        self._embed = partial(_meaning_of, reader, query)
        self._early = _threads.submit(self._embed, None) if _is_free() else None

    def in_space(self, space: Space | None) -> Future[Meaning]:
        if self._early and (space is None or space.key == space_of(embedder.get())):
            return self._early
        return _threads.submit(self._embed, space)


def meaning_at_hand(reader: Principal, text: str, space: Space | None) -> Future[Meaning]:
    """For a write, which waits neither for a model to load nor for the network."""
    if _is_free() and (space is None or space.key == space_of(embedder.get())):
        return _threads.submit(_meaning_of, reader, text, None)
    return _threads.submit(Meaning)


def _is_free() -> bool:
    return embedder.state == "loaded" and not configured().base_url


def _meaning_of(reader: Principal, query: str, space: Space | None) -> Meaning:
    if not (settings.EMBEDDINGS_ENABLED and query):
        return Meaning()
    recipe = Recipe(**space.recipe) if space else configured()
    warnings = []
    if recipe != configured():
        warnings.append(
            f"This memory's vectors are from {recipe}, and the EMBEDDINGS settings differ. "
            f"{spaces.REEMBED} to switch."
        )
    try:
        patience = TORCH_TIMEOUT if recipe.provider == "sentence-transformers" else TIMEOUT
        model = spaces.model_of(space, patience)
        asker = reader.root_id, reader.user_id, reader.projects, reader.tags
        vector = _remote(asker, model, query) if recipe.base_url else model.embed_query(query)
        vector = calibrated(model, vector)
    except (ModelUnavailable, TextRefused) as failure:
        return Meaning(warnings=[f"Searched by words only. {failure}", *warnings])
    probe = Probe(space_of(model), len(vector), literal(vector), is_tuned_on(recipe))
    return Meaning(probe, warnings)


@lru_cache(maxsize=256)
def _remote(asker: Hashable, model: Embedder, query: str) -> Vectors:
    """Keyed by memory and limits, so that a quick answer tells nobody what others have asked."""
    return model.embed_query(query)
