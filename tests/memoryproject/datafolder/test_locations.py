"""Where the data is kept. If a default moved, people's memories would seem to be gone."""

import os
import pwd
from pathlib import Path

import pytest

from memoryproject.datafolder.locations import cache_dir, data_dir

XDG = {"XDG_DATA_HOME": "/srv/data", "XDG_CACHE_HOME": "/srv/cache"}
UNUSABLE_XDG = {"XDG_DATA_HOME": "data", "XDG_CACHE_HOME": ""}


@pytest.mark.parametrize(
    ("user", "platform", "env", "parents"),
    [
        (501, "linux", {}, ["~/.local/share", "~/.cache"]),
        (501, "linux", UNUSABLE_XDG, ["~/.local/share", "~/.cache"]),
        (501, "darwin", {}, ["~/Library/Application Support", "~/Library/Caches"]),
        (501, "linux", XDG, ["/srv/data", "/srv/cache"]),
        (501, "darwin", XDG, ["/srv/data", "/srv/cache"]),
        (0, "linux", XDG, ["/var/lib", "/var/cache"]),
    ],
)
def test_the_default_folders(monkeypatch, user, platform, env, parents):
    monkeypatch.setattr("os.environ", {"HOME": "/home/ada"} | env)
    monkeypatch.setattr("os.geteuid", lambda: user)
    monkeypatch.setattr("sys.platform", platform)
    expected = [Path(parent, "memory_mcp").expanduser().resolve() for parent in parents]
    assert [data_dir(), cache_dir()] == expected


@pytest.mark.parametrize("env", [{}, {"HOME": ""}, {"HOME": "ada"}])
def test_without_a_usable_home_they_are_in_the_accounts_own(monkeypatch, env):
    monkeypatch.setattr("os.environ", env)
    monkeypatch.setattr("os.geteuid", lambda: 501)
    monkeypatch.setattr("sys.platform", "linux")
    home = pwd.getpwuid(os.getuid()).pw_dir
    assert data_dir() == Path(home, ".local/share/memory_mcp").resolve()
