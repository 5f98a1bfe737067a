"""Programs that some tests need, and that `make test` cannot install."""

import os

import pytest

from benchmarks.processes import find_program


def program(*names):
    """The first that is installed. Without one the test is skipped; in CI, it fails."""
    for name in names:
        if found := find_program(name):
            return found
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    return give_up(f"{' or '.join(names)} is not installed")
