"""Takes in a person's edits while a server runs, so that every toolset sees them."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import connections

from accounts.errors import Failure
from accounts.principal import Principal
from extraction.files import vault_folder
from memoryproject.operations.framework.errors import translate_errors
from memoryproject.operations.vault import pages
from memoryproject.operations.vault.mirror import Vault

logger = logging.getLogger(__name__)
SETTLE_SECONDS = 1.0
PAUSE_AFTER_FAILURE = 30.0
EXIT_TIMEOUT = 5.0


@contextmanager
def watching(identify: Callable[[], Principal]) -> Iterator[None]:
    stopping = threading.Event()
    thread = threading.Thread(target=_run, args=[identify, stopping], name="vault", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join(EXIT_TIMEOUT)


def _run(identify: Callable[[], Principal], stopping: threading.Event) -> None:
    while not stopping.is_set():
        try:
            with translate_errors():
                _watch(pages.vault_of(identify()), stopping)
            return
        except Failure as failure:
            logger.warning("The vault is not watched for %g s. %s", PAUSE_AFTER_FAILURE, failure)
        finally:
            connections.close_all()
        stopping.wait(PAUSE_AFTER_FAILURE)


def _watch(vault: Vault, stopping: threading.Event) -> None:
    """A vault is a few hundred files, so looking at them all is cheap, and works on any disk."""
    before = None
    while vault.root:
        present = vault_folder.samples(vault.root)
        if present == before:  # Otherwise an editor may be half-way through saving.
            pages.refresh(vault)
        before = present
        connections.close_all()
        if stopping.wait(SETTLE_SECONDS):
            return
