"""Where our folders are. Unlike loading the settings, asking creates nothing."""

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

import platformdirs


def data_dir() -> Path:
    return _folder("MEMORY_DATA_DIR", platformdirs.user_data_path, "/var/lib/memory_mcp")


def cache_dir() -> Path:
    return _folder("MEMORY_CACHE_DIR", platformdirs.user_cache_path, "/var/cache/memory_mcp")


def hooks_dir() -> Path:
    return data_dir() / "hooks"


def local_name(tenant: str) -> str:
    """What hooks call a tenant of the local store, in the names of their files."""
    return f"local-{digest(tenant, os.environ.get('DATABASE_URL', '').strip())}"


def remote_name(url: str, key: str) -> str:
    return f"remote-{digest(url, key)}"


def digest(*parts: str) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def make_private(folder: Path) -> Path:
    """Only what is under hooks/ is closed: under root, PostgreSQL has to enter the data folder."""
    if folder.name != "hooks" and not folder.parent.exists():
        make_private(folder.parent)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def _folder(setting: str, of_user: Callable[[str], Path], of_root: str) -> Path:
    # Under root PostgreSQL runs as another user, who cannot enter root's home.
    default = of_root if os.geteuid() == 0 else of_user("memory_mcp")
    return Path(os.environ.get(setting, "").strip() or default).expanduser().resolve()
