"""Where our folders are, as plain text. Unlike loading the settings, asking creates nothing.

Every hook asks, and `platformdirs` and `pathlib` would be a third of its start.
"""

import os
import sys


def data() -> str:
    return _folder(
        "MEMORY_DATA_DIR",
        "XDG_DATA_HOME",
        linux="~/.local/share",
        mac="~/Library/Application Support",
        root="/var/lib",
    )


def cache() -> str:
    return _folder(
        "MEMORY_CACHE_DIR",
        "XDG_CACHE_HOME",
        linux="~/.cache",
        mac="~/Library/Caches",
        root="/var/cache",
    )


def hooks() -> str:
    return os.path.join(data(), "hooks")


def _folder(setting: str, xdg: str, *, linux: str, mac: str, root: str) -> str:
    if os.geteuid() == 0:  # PostgreSQL then runs as another user, who cannot enter root's home.
        parent = root
    elif not (parent := os.environ.get(xdg, "")).startswith("/"):
        parent = mac if sys.platform == "darwin" else linux
    chosen = os.environ.get(setting, "").strip() or f"{parent}/memory_mcp"
    return os.path.realpath(os.path.expanduser(chosen))
