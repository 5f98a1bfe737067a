"""Where our folders are. Unlike loading the settings, asking creates nothing.

Every hook asks, and `platformdirs` would be a fifth of its start.
"""

import os
import sys
from pathlib import Path


def data_dir() -> Path:
    return _folder(
        "MEMORY_DATA_DIR",
        "XDG_DATA_HOME",
        linux="~/.local/share",
        mac="~/Library/Application Support",
        root="/var/lib",
    )


def cache_dir() -> Path:
    return _folder(
        "MEMORY_CACHE_DIR",
        "XDG_CACHE_HOME",
        linux="~/.cache",
        mac="~/Library/Caches",
        root="/var/cache",
    )


def hooks_dir() -> Path:
    return data_dir() / "hooks"


def local_name(tenant: str) -> str:
    """What hooks call a tenant of the local store, in the names of their files."""
    return f"local-{_digest(tenant, os.environ.get('DATABASE_URL', '').strip())}"


def remote_name(url: str, key: str) -> str:
    return f"remote-{_digest(url, key)}"


def _digest(*parts: str) -> str:
    import hashlib

    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def make_private(folder: Path) -> Path:
    """Only what is under hooks/ is closed: under root, PostgreSQL has to enter the data folder."""
    if folder.name != "hooks" and not folder.parent.exists():
        make_private(folder.parent)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def _folder(setting: str, xdg: str, *, linux: str, mac: str, root: str) -> Path:
    if os.geteuid() == 0:  # PostgreSQL then runs as another user, who cannot enter root's home.
        parent = root
    elif not (parent := os.environ.get(xdg, "")).startswith("/"):
        parent = mac if sys.platform == "darwin" else linux
    chosen = os.environ.get(setting, "").strip() or f"{parent}/memory_mcp"
    return Path(chosen).expanduser().resolve()
