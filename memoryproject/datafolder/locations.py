"""Where our folders are. Unlike loading the settings, asking creates nothing."""

import os
from collections.abc import Callable
from pathlib import Path

import platformdirs


def data_dir() -> Path:
    return _folder("MEMORY_DATA_DIR", platformdirs.user_data_path, "/var/lib/memory_mcp")


def cache_dir() -> Path:
    return _folder("MEMORY_CACHE_DIR", platformdirs.user_cache_path, "/var/cache/memory_mcp")


def _folder(setting: str, of_user: Callable[[str], Path], of_root: str) -> Path:
    # Under root PostgreSQL runs as another user, who cannot enter root's home.
    default = of_root if os.geteuid() == 0 else of_user("memory_mcp")
    return Path(os.environ.get(setting, "").strip() or default).expanduser().resolve()
