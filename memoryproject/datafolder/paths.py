"""Where our folders are, as plain text. Unlike loading the settings, asking creates nothing.

Every hook asks, and `platformdirs` and `pathlib` would be a third of its start.
"""

import os
import pwd
import sys


def data() -> str:
    return _folder(
        "MEMORY_DATA_DIR",
        "XDG_DATA_HOME",
        linux=".local/share",
        mac="Library/Application Support",
        root="/var/lib",
    )


def cache() -> str:
    return _folder(
        "MEMORY_CACHE_DIR",
        "XDG_CACHE_HOME",
        linux=".cache",
        mac="Library/Caches",
        root="/var/cache",
    )


def hooks() -> str:
    return os.path.join(data(), "hooks")


def _folder(setting: str, xdg: str, *, linux: str, mac: str, root: str) -> str:
    if chosen := os.environ.get(setting, "").strip():
        return os.path.realpath(os.path.expanduser(chosen))
    if os.geteuid() == 0:  # PostgreSQL then runs as another user, who cannot enter root's home.
        parent = root
    elif not (parent := os.environ.get(xdg, "")).startswith("/"):
        parent = os.path.join(_home(), mac if sys.platform == "darwin" else linux)
    return os.path.realpath(f"{parent}/memory_mcp")


def _home() -> str:
    """With an empty or relative HOME, `expanduser` would give / or the working folder."""
    home = os.environ.get("HOME", "")
    return home if home.startswith("/") else pwd.getpwuid(os.getuid()).pw_dir
