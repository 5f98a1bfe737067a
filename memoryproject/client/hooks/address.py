"""Which memory hooks use: a server if one is named, and otherwise the local store."""

import os
import re

from accounts.errors import Misconfigured

URL, KEY = "MEMORY_MCP_URL", "MEMORY_MCP_API_KEY"
# How the names begin of the settings that a local server reads.
SETTINGS = (
    "DATABASE_URL",
    "SECRET_KEY",
    "MEMORY_",
    "EMBEDDINGS_",
    "NER_",
    "LIFECYCLE_",
    "QUERY_LOG",
)


def server_url() -> str:
    url = os.environ.get(URL, "").strip().rstrip("/").removesuffix("/mcp").removesuffix("/api/v1")
    if url and not re.fullmatch(r"https?://[^\s/@?#]+(?:/[^\s?#]*)?", url):
        raise Misconfigured(f"{URL}: must look like https://memory.example.com.")
    return url


def server_key() -> str:
    key = os.environ.get(KEY, "").strip()
    if not re.fullmatch(r"[!-~]+", key):
        raise Misconfigured(
            f"{KEY}: must hold a key, since {URL} is set.",
            guidance="Make one on the server with `memory_mcp keys create`.",
        )
    return key
