"""Loads a model in the background, so that nothing has to wait for it or fail with it."""

import ctypes
import logging
import os
import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from accounts.errors import Unavailable
from retrieval import downloads

logger = logging.getLogger(__name__)
Model = TypeVar("Model")
RETRY_SECONDS = 30


class ModelUnavailable(Unavailable):
    guidance = "Memory keeps working without it, and catches up once it can be loaded."


class LazyModel(Generic[Model]):
    def __init__(
        self, name: str, load: Callable[[], Model], *, wanted: Callable[[], bool] = lambda: True
    ) -> None:
        """A model that the settings turn off is not `wanted`, and is never loaded."""
        self.name = name
        self._load = load
        self._wanted = wanted
        self.reset()
        # A model's threads do not survive a fork, so a child loads its own.
        os.register_at_fork(after_in_child=self.reset)

    def reset(self) -> None:
        self._lock = threading.Lock()
        self._attempt: threading.Thread | None = None
        self._model: Model | None = None
        self._failure = ""
        self._retry_at = 0.0

    @property
    def state(self) -> str:
        if not self._wanted():
            return "disabled"
        return "loaded" if self._model is not None else "failed" if self._failure else "loading"

    def start(self) -> threading.Thread:
        """Begins to load, unless that is done, under way, or failed a moment ago."""
        with self._lock:
            attempt = self._attempt
            due = self._model is None and time.monotonic() >= self._retry_at
            if attempt is None or (due and not attempt.is_alive()):
                attempt = self._attempt = threading.Thread(target=self._try, daemon=True)
                attempt.start()
            return attempt

    def get(self, patience: float | None = None) -> Model:
        """Waits up to `patience` seconds, but not for a model that has failed before."""
        if self._model is None:
            self.start().join(0 if self._failure and patience is not None else patience)
        if self._model is None:
            state = "is still loading" if self._wanted() else "is disabled"
            raise ModelUnavailable(f"The {self.name} {self._failure or state}.")
        return self._model

    def _try(self) -> None:
        if not self._wanted():
            return
        try:
            self._model = downloads.mending(self._load)
            _give_back_memory()
        except Exception as error:  # Hubs, runtimes and file systems each fail in their own way.
            cause = str(error).strip().partition("\n")[0][:200].rstrip(".")
            self._retry_at = time.monotonic() + RETRY_SECONDS
            self._failure = f"could not be loaded: {cause or type(error).__name__}"
            logger.warning("The %s %s.", self.name, self._failure)


def _give_back_memory() -> None:
    """Loading frees a second copy of the weights, which glibc would keep."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
