"""A model behind OpenAI's embeddings API, or Ollama's."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from time import monotonic, sleep, time
from typing import Any

import httpx2
import numpy as np
from django.conf import settings

from accounts.loopback import is_this_machine
from retrieval.embedders import Recipe, TextRefused, Vectors, unit
from retrieval.lazy_model import ModelUnavailable

PATHS = {"openai-compatible": "/embeddings", "ollama": "/api/embed"}
TEXTS_PER_REQUEST = 64
# Few enough for a model on a CPU to answer before the timeout.
CHARACTERS_PER_REQUEST = 12_000
# Recall can do without meaning, so it waits little, and tries again only with a shorter text.
QUERY_SECONDS = 3
PAUSES = (0.5, 2.0)
LONGEST_PAUSE = 10
# After a failure nobody calls for this long, so that an outage does not slow every recall.
REST_SECONDS = 10
LONGEST_REST = 3600
ABOUT_THE_TEXT = {400, 413, 422}
# An HTTP 500 that says one of these is about the text too: from llama.cpp, and from Ollama.
SAID_OF_THE_TEXT = re.compile(
    rb"too large to process|too big compared to KV size|exceeds the (?:available )?context"
    rb"|unsupported value: NaN"
)
# No model's window is smaller, so a text this short is not refused for its length.
SHORT = 128  # characters
PASSING = {408, 409, 429, *range(500, 600)}
HINTS = {
    401: "; check EMBEDDINGS_API_KEY",
    404: "; check EMBEDDINGS_BASE_URL, and that it has EMBEDDINGS_MODEL",
}


class _Trouble(Exception):
    def __init__(self, cause: str, *, passing: bool = False, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.passing, self.retry_after = passing, retry_after


class RemoteEmbedder:
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        # A tenant may still be on an earlier provider, which must not be sent this one's key.
        key = settings.EMBEDDINGS_API_KEY if recipe.base_url == settings.EMBEDDINGS_BASE_URL else ""
        self._client = httpx2.Client(
            headers={"Authorization": f"Bearer {key}"} if key else {},
            # With a transport of its own, a client takes no proxy from the environment.
            transport=httpx2.HTTPTransport() if is_this_machine(recipe.base_url) else None,
        )
        self._rest_until, self._trouble = 0.0, ""
        self.dimension = 0
        self.dimension = self.embed_passages(["dimension"]).shape[1]

    def embed_query(self, text: str) -> Vectors:
        seconds = min(QUERY_SECONDS, settings.EMBEDDINGS_TIMEOUT_SECS)
        deadline = monotonic() + seconds

        def ask(texts: list[str]) -> Vectors:
            if monotonic() > deadline:
                raise ModelUnavailable(f"The embedding provider took over {seconds} s to refuse.")
            return self._ask([self.recipe.query_prompt + texts[0]], seconds, pauses=())

        vector: Vectors = _fit([text], ask)[0]
        return vector

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        def ask(batch: list[str]) -> Vectors:
            prompted = [self.recipe.passage_prompt + text for text in batch]
            return self._ask(prompted, settings.EMBEDDINGS_TIMEOUT_SECS, PAUSES)

        return np.concatenate([_fit(batch, ask) for batch in _batches(texts)])

    def _ask(self, texts: list[str], seconds: float, pauses: Sequence[float]) -> Vectors:
        if monotonic() >= self._rest_until:
            for pause in (*pauses, None):
                try:
                    return self._request(texts, seconds)
                except _Trouble as trouble:
                    if pause is None or not trouble.passing or trouble.retry_after > LONGEST_PAUSE:
                        rest = min(max(REST_SECONDS, trouble.retry_after), LONGEST_REST)
                        self._rest_until, self._trouble = monotonic() + rest, str(trouble)
                        break
                    sleep(max(pause, trouble.retry_after))
        raise ModelUnavailable(f"The embedding provider {self._trouble}.")

    def _request(self, texts: list[str], seconds: float) -> Vectors:
        """No message quotes the provider's reply, which may quote a text or the key."""
        try:
            response = self._client.post(
                self.recipe.base_url + PATHS[self.recipe.provider],
                json={"model": self.recipe.model, "input": texts},
                timeout=seconds,
            )
        except httpx2.TimeoutException as error:
            raise _Trouble(f"did not answer within {seconds} s", passing=True) from error
        except httpx2.HTTPError as error:
            raise _Trouble(f"cannot be reached ({type(error).__name__})", passing=True) from error
        status = response.status_code
        if status in ABOUT_THE_TEXT or (
            status == 500 and SAID_OF_THE_TEXT.search(response.content)
        ):
            raise TextRefused(f"The embedding provider refused the request with HTTP {status}.")
        if status != 200:
            cause = f"answered HTTP {status}{HINTS.get(status, '')}"
            raise _Trouble(cause, passing=status in PASSING, retry_after=_wait(response.headers))
        return self._vectors(response, len(texts))

    def _vectors(self, response: httpx2.Response, count: int) -> Vectors:
        try:
            vectors = np.array(self._rows(response.json()), np.float32)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise _Trouble("answered with something other than embeddings") from error
        if vectors.ndim != 2 or len(vectors) != count or not vectors.size:
            raise _Trouble("did not answer with one embedding for each text")
        if not np.isfinite(vectors).all():
            raise _Trouble("answered with values that are not numbers")
        if self.dimension not in (0, vectors.shape[1]):
            raise _Trouble(f"now gives {vectors.shape[1]} dimensions, not {self.dimension}")
        return unit(vectors)

    def _rows(self, body: Any) -> Any:
        if self.recipe.provider == "ollama":
            return body["embeddings"]
        return [row["embedding"] for row in sorted(body["data"], key=lambda r: r.get("index", 0))]


def _fit(texts: list[str], ask: Callable[[list[str]], Vectors]) -> Vectors:
    """Halves what is refused: first the batch, then the text, of which the start is kept.

    Providers differ in how much they take, and even Ollama does not always truncate.
    """
    try:
        return ask(texts)
    except TextRefused:
        if half := len(texts) // 2:
            parts = [texts[:half], texts[half:]]
        elif len(texts[0]) > SHORT:
            parts = [[texts[0][: len(texts[0]) // 2]]]
        else:
            raise
    return np.concatenate([_fit(part, ask) for part in parts])


def _batches(texts: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    for text in texts:
        is_long = sum(map(len, batch)) + len(text) > CHARACTERS_PER_REQUEST
        if batch and (is_long or len(batch) == TEXTS_PER_REQUEST):
            yield batch
            batch = []
        batch.append(text)
    yield batch


def _wait(headers: httpx2.Headers) -> float:
    """In seconds, from any of the three forms that OpenAI's own client reads."""
    with suppress(ValueError):
        return float(headers.get("Retry-After-Ms", "")) / 1000
    retry_after = headers.get("Retry-After", "")
    with suppress(ValueError):
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(retry_after):
            return mktime_tz(date) - time()
    return 0
