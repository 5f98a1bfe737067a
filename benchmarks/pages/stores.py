"""A store for each size, with its own PostgreSQL and its own process.

Two tenants of one store would not do: a query that read a whole table would slow both alike.
"""

import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from multiprocessing import get_context
from pathlib import Path
from typing import TYPE_CHECKING

import django

from benchmarks.harness.report import note

if TYPE_CHECKING:
    from benchmarks.pages.timing import Visitor

_visitor: "Visitor"  # In a store's process.


class Store(ProcessPoolExecutor):
    def pages(self) -> list[str]:
        return self.submit(_pages).result()

    def seconds(self, page: str) -> float:
        return self.submit(_seconds, page).result()


@contextmanager
def open_stores(folder: Path, sizes: list[int]) -> Iterator[list[Store]]:
    folder.mkdir(parents=True, exist_ok=True)
    folder.chmod(0o755)  # Under root, PostgreSQL runs as another user.
    with ExitStack() as stack:
        stores = [stack.enter_context(Store(1, get_context("spawn"))) for _ in sizes]
        for store, size in zip(stores, sizes, strict=True):
            store.submit(_open, folder.resolve() / str(size), size).result()
            stack.callback(store.submit, _close)
        yield stores


def _open(folder: Path, facts: int) -> None:
    global _visitor
    os.environ.pop("DATABASE_URL", None)
    os.environ |= {
        "DJANGO_SETTINGS_MODULE": "memoryproject.settings",
        "MEMORY_DATA_DIR": str(folder),
        "EMBEDDINGS_ENABLED": "false",
        "LIFECYCLE_ARCHIVAL_AGE_DAYS": "0",  # So that the upkeep page has all to look through.
    }
    django.setup()
    from accounts.tenants import owner_of, principal_of
    from benchmarks.pages.filling import Filler
    from benchmarks.pages.timing import Visitor
    from memoryproject.server import store

    store.open_store()
    membership = owner_of("pages", create=True)
    note(f"Filling {folder} to {facts:,} facts")
    Filler(principal_of(membership)).fill(facts)
    _visitor = Visitor(membership)


def _pages() -> list[str]:
    return list(_visitor.addresses)


def _seconds(page: str) -> float:
    return _visitor.seconds(page)


def _close() -> None:
    from memoryproject.server import store

    store.close_store()
