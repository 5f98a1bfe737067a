"""Imports the documents that are saved into a folder, for as long as `serve` or `up` runs."""

import hashlib
import logging
import os
import stat
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from django.conf import settings
from django.db import connections

from accounts.errors import Failure, Internal, Misconfigured, Unavailable
from accounts.principal import Principal, Trust
from extraction.files.formats import SUFFIXES
from extraction.files.sandbox import Sandbox
from memoryproject.datafolder.folder import Folder
from memoryproject.operations.framework.errors import translate_errors
from memoryproject.operations.imports.ignored import Ignored
from memoryproject.operations.imports.importer import Importer
from memoryproject.operations.imports.moved import Moved
from memoryproject.operations.imports.paths import files_under, import_path, is_folder, is_private

logger = logging.getLogger(__name__)
SETTLE_SECONDS = 1.0
LONGEST_PAUSE = 60.0
EXIT_TIMEOUT = 5.0

Sample = tuple[int, int, int]  # a file's inode, size and time of last change


def configured_folder() -> Path | None:
    if not settings.INBOX:
        return None
    folder = Path(settings.INBOX).expanduser()
    is_readable = os.access(folder, os.R_OK | os.X_OK)
    if not (folder.is_absolute() and is_readable and folder.is_dir()) or folder.is_symlink():
        raise Misconfigured(
            "MEMORY_INGESTION_INBOX: must be the absolute path of a readable folder that is not "
            f"a symbolic link, not {settings.INBOX!r}."
        )
    return folder.resolve()


class Inbox:
    """Watches in a thread while it is entered. With no folder, it does nothing."""

    def __init__(self, folder: Path | None, identify: Callable[[], Principal]) -> None:
        self._folder = folder
        self._identify = identify
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, args=[folder], name="inbox", daemon=True)

    def __enter__(self) -> Self:
        if self._folder:
            self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        """A file that is cut off here is found again by the next start's scan."""
        self._stopping.set()
        if self._folder:
            self._thread.join(EXIT_TIMEOUT)

    def _run(self, folder: Path) -> None:
        pause = SETTLE_SECONDS
        while not self._stopping.is_set():
            began = time.monotonic()
            try:
                with translate_errors():
                    self._take_turn(folder)
                pause = SETTLE_SECONDS
            except Failure as failure:
                was_healthy = time.monotonic() - began > LONGEST_PAUSE
                pause = SETTLE_SECONDS if was_healthy else min(pause * 2, LONGEST_PAUSE)
                logger.warning("The inbox is not watched for %g s. %s", pause, failure)
            finally:
                connections.close_all()
            self._stopping.wait(pause)

    def _take_turn(self, folder: Path) -> None:
        """One process watches, and the others stand by. Two could store revisions out of order."""
        actor = replace(self._identify(), trust=Trust.EXTERNAL)
        connections.close_all()
        duty = repr((folder, actor.tenant_id, actor.default_project)).encode()
        settings.DATA_DIR.mkdir(parents=True, exist_ok=True)
        name = f"inbox-{hashlib.sha256(duty).hexdigest()[:16]}"
        while not (lock := Folder(settings.DATA_DIR).try_lock(name)):
            if self._stopping.wait(SETTLE_SECONDS):
                return
        with lock:
            try:
                _Watch(folder, actor, self._stopping).run()
            except OSError as error:
                raise Unavailable(f"The folder cannot be watched: {error}.") from error


class _Watch:
    def __init__(self, folder: Path, actor: Principal, stopping: threading.Event) -> None:
        self.folder = folder
        self.actor = actor
        self.stopping = stopping
        self.waiting: dict[Path, tuple[Sample | None, float]] = {}  # as last seen, and since when
        self.done: dict[Path, Sample] = {}

    def run(self) -> None:
        import watchfiles

        logging.getLogger("watchfiles").setLevel(logging.WARNING)
        identity = self.folder.stat().st_ino
        rounds = watchfiles.watch(
            self.folder,
            watch_filter=None,
            debounce=400,
            rust_timeout=int(SETTLE_SECONDS * 500),
            yield_on_timeout=True,
            stop_event=self.stopping,
            ignore_permission_denied=True,
        )
        for number, changes in enumerate(rounds):
            if number == 0:  # The watcher is attached by now, so no file falls between the two.
                logger.info("Watching the inbox %s.", self.folder)
                self._notice([self.folder])
            if self.folder.stat().st_ino != identity:
                return  # The folder was replaced, and the watcher is still on the old one.
            self._notice(Path(path) for _, path in changes)
            if settled := self._settled():
                self._import(settled)

    def _notice(self, paths: Iterable[Path]) -> None:
        ignored = Ignored(self.folder)
        for path in paths:
            # A folder that is moved in is one event, whatever it holds.
            for found in files_under(path) if is_folder(path) else [path]:
                is_hidden = any(map(is_private, found.relative_to(self.folder).parts))
                if found.suffix.lower() in SUFFIXES and not (is_hidden or ignored.covers(found)):
                    self.waiting.setdefault(found, (None, 0))

    def _settled(self) -> dict[Path, Sample]:
        settled = {}
        for path, (before, since) in list(self.waiting.items()):
            sample = _sample(path)
            if sample is None or sample == self.done.get(path):
                del self.waiting[path]
            elif sample != before:
                self.waiting[path] = (sample, time.monotonic())
            elif time.monotonic() - since >= SETTLE_SECONDS:
                settled[path] = sample
        return settled

    def _import(self, settled: dict[Path, Sample]) -> None:
        moved = Moved(self.actor)
        with Sandbox() as sandbox:
            for path, sample in sorted(settled.items()):
                # It may have been touched again while the files before it were read.
                if not self.stopping.is_set() and _sample(path) == sample:
                    self._import_one(Importer(self.actor, sandbox, moved=moved), path)
                    self.done[path] = sample
        connections.close_all()

    def _import_one(self, importer: Importer, path: Path) -> None:
        name, tally = str(path.relative_to(self.folder)), importer.tally
        try:
            with translate_errors():
                import_path(importer, path, name, is_incidental=True, documents_only=True)
        except Internal as failure:
            tally.problem(name, str(failure))
        for problem in tally.totals["problems"]:
            logger.warning("Inbox: %s: %s", name, problem["error"])
        for warning in tally.warnings:
            logger.warning("Inbox: %s", warning)
        if tally.totals["episodes"]:
            logger.info("Inbox: %s is stored, with %d new facts.", name, tally.totals["facts"])


def _sample(path: Path) -> Sample | None:
    """None unless it is an ordinary file, with no link on the way to it."""
    with suppress(OSError, RuntimeError):
        status = path.lstat()
        if stat.S_ISREG(status.st_mode) and path.resolve() == path:
            return status.st_ino, status.st_size, status.st_ctime_ns
    return None
