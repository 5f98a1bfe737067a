"""Programs that some tests need, and that `make test` cannot install."""

import os
import sys
from pathlib import Path

import pytest

from benchmarks.harness.processes import find_program


def program(*names):
    """The first that is installed. Without one the test is skipped; in CI, it fails."""
    for name in names:
        if found := find_program(name):
            return found
    return _give_up(f"{' or '.join(names)} is not installed")


def client_libraries():
    """The folder with Mem0's client and the agent frameworks."""
    folder = Path(sys.prefix, "clients")
    return folder if folder.is_dir() else _give_up("needs `make install-clients`")


def _give_up(reason):
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
