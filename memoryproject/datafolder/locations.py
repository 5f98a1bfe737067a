"""Our folders, and the names under which hooks keep each memory's files."""

import hashlib
import os
from pathlib import Path

from memoryproject.datafolder import paths


def data_dir() -> Path:
    return Path(paths.data())


def cache_dir() -> Path:
    return Path(paths.cache())


def hooks_dir() -> Path:
    return Path(paths.hooks())


def local_name(tenant: str) -> str:
    """What hooks call a tenant of the local store, in the names of their files."""
    return f"local-{_digest(tenant, os.environ.get('DATABASE_URL', '').strip())}"


def remote_name(url: str, key: str) -> str:
    return f"remote-{_digest(url, key)}"


def make_private(folder: Path) -> Path:
    """Only what is under hooks/ is closed: under root, PostgreSQL has to enter the data folder."""
    if folder.name != "hooks" and not folder.parent.exists():
        make_private(folder.parent)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def _digest(*parts: str) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
