"""The embedding model, and the log of queries."""

import os
from urllib.parse import urlsplit

from accounts.errors import Misconfigured
from memoryproject.settings import environment

_LOCAL_MODELS = {
    "onnx": "Xenova/all-MiniLM-L6-v2",
    "sentence-transformers": "sentence-transformers/all-MiniLM-L6-v2",
}
_BASE_URLS = {"openai-compatible": "https://api.openai.com/v1", "ollama": "http://127.0.0.1:11434"}


def _base_url(provider: str) -> str:
    url = environment.text("EMBEDDINGS_BASE_URL", _BASE_URLS[provider]).rstrip("/")
    try:
        parts = urlsplit(url)
        sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        sound = False
    # The address is stored beside the vectors, so it must hold no secret.
    if not sound or any(mark in url for mark in "@?#"):
        raise Misconfigured(
            "EMBEDDINGS_BASE_URL: must look like https://host/path, with no password or query.",
            guidance="A key belongs in EMBEDDINGS_API_KEY.",
        )
    return url


def _usual_provider() -> str:
    """That library's own models lack the file that `onnx` reads, so naming one is enough."""
    publisher = environment.text("EMBEDDINGS_MODEL", "").partition("/")[0]
    return publisher if publisher == "sentence-transformers" else "onnx"


EMBEDDINGS_PROVIDER = environment.choice(
    "EMBEDDINGS_PROVIDER", _usual_provider(), [*_LOCAL_MODELS, *_BASE_URLS, "disabled"]
)
EMBEDDINGS_ENABLED = (
    environment.flag("EMBEDDINGS_ENABLED", True) and EMBEDDINGS_PROVIDER != "disabled"
)
EMBEDDINGS_MODEL = environment.text("EMBEDDINGS_MODEL", _LOCAL_MODELS.get(EMBEDDINGS_PROVIDER, ""))
EMBEDDINGS_BASE_URL = _base_url(EMBEDDINGS_PROVIDER) if EMBEDDINGS_PROVIDER in _BASE_URLS else ""
EMBEDDINGS_API_KEY = environment.api_key("EMBEDDINGS_API_KEY")
EMBEDDINGS_TIMEOUT_SECS = environment.integer("EMBEDDINGS_TIMEOUT_SECS", 15)
# Read as they are, since a prompt usually ends in a space.
EMBEDDINGS_QUERY_PROMPT = os.environ.get("EMBEDDINGS_QUERY_PROMPT", "")
EMBEDDINGS_PASSAGE_PROMPT = os.environ.get("EMBEDDINGS_PASSAGE_PROMPT", "")

if EMBEDDINGS_ENABLED and not EMBEDDINGS_MODEL:
    raise Misconfigured(f"EMBEDDINGS_MODEL: must name a model of {EMBEDDINGS_PROVIDER}.")

QUERY_LOGGING_ENABLED = environment.flag("QUERY_LOGGING_ENABLED", False)
QUERY_LOG_RETENTION_DAYS = environment.integer("QUERY_LOG_RETENTION_DAYS", 90)
