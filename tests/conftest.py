"""Tests share one real PostgreSQL and really commit. Each gets a tenant of its own."""

import gc
import os
import shutil
import tempfile
from importlib.util import find_spec

import django
import pytest
from hypothesis import settings as hypothesis

# Whatever the developer's shell points at, tests use a store that is made for them.
os.environ.pop("DATABASE_URL", None)
DATA_DIR = os.environ["MEMORY_DATA_DIR"] = tempfile.mkdtemp(prefix="memory-test-")
os.environ["DJANGO_SETTINGS_MODULE"] = "memoryproject.settings"
gc.set_threshold(50_000)  # As the command does.
django.setup()

from memoryproject.operations.jobs import jobs  # noqa: E402
from memoryproject.server import store  # noqa: E402
from retrieval.embedders import embedder  # noqa: E402
from tests.support.browser import browser, page, site  # noqa: E402, F401
from tests.support.cast import Caller  # noqa: E402
from tests.support.chat import chat  # noqa: E402, F401
from tests.support.clients import other_clients  # noqa: E402, F401
from tests.support.installation import Installation  # noqa: E402
from tests.support.scheduling import pytest_collection_modifyitems  # noqa: E402, F401

hypothesis.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.load_profile("seeded")


def pytest_unconfigure():
    store.close_store()
    shutil.rmtree(DATA_DIR, ignore_errors=True)


@pytest.fixture(scope="session")
def database():
    store.open_store()
    jobs.keep_work_here(lambda tenant_id: None)
    embedder.get()


@pytest.fixture
def owner(database):
    return Caller.of_new_tenant()


@pytest.fixture
def outsider(database):
    return Caller.of_new_tenant()


@pytest.fixture
def installation():
    """An empty data folder, for the real command."""
    with Installation() as fresh:
        yield fresh


@pytest.fixture(scope="session")
def models_extra():
    """For tests that import torch."""
    if not find_spec("gliner"):
        pytest.skip("needs the `models` extra")


@pytest.fixture(scope="session")
def server():
    """`memory_mcp up`, on a store of its own, started in a folder of somebody else's code."""
    with Installation() as shared:
        (shared.path / "memory.py").write_text("raise SystemExit('This is not ours.')")
        shared.up()
        yield shared
