"""Tenants in a throwaway store, which this process works on by itself."""

import os
import secrets
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import django

if TYPE_CHECKING:
    from accounts.principal import Principal

Call = Callable[..., Any]


@contextmanager
def throwaway_store() -> Iterator[None]:
    with tempfile.TemporaryDirectory(prefix="memory-updates-") as folder, store_in(Path(folder)):
        yield


@contextmanager
def store_in(folder: Path) -> Iterator[None]:
    os.environ.pop("DATABASE_URL", None)
    os.environ["MEMORY_DATA_DIR"] = str(folder.resolve())
    os.environ["DJANGO_SETTINGS_MODULE"] = "memoryproject.settings"
    django.setup()
    from memoryproject.operations.jobs import jobs
    from memoryproject.server import store

    store.open_store()
    jobs.keep_work_here(lambda tenant_id: None)
    try:
        yield
    finally:
        store.close_store()


def new_owner() -> "Principal":
    from accounts.tenants import owner_of, principal_of

    return principal_of(owner_of(f"t{secrets.token_hex(8)}", create=True))


def finish_jobs(owner: "Principal", kind: str) -> None:
    from memoryproject.operations.jobs import jobs, runner

    if errors := runner.run_now(owner.tenant_id, jobs.waiting(owner.tenant_id).filter(kind=kind)):
        raise SystemExit(errors[0])


def caller(owner: "Principal") -> Call:
    """A function that calls the named tool, and returns its result."""
    from memoryproject.toolsets.native import OPERATIONS

    return lambda tool, **arguments: OPERATIONS[tool](owner, arguments)["result"]
