"""Imports files and folders from this machine's disk."""

import os
import re
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from accounts.errors import Invalid
from accounts.principal import Principal
from extraction.files.sandbox import Sandbox
from memoryproject.operations.framework.replies import Reply
from memoryproject.operations.imports.contents import SUFFIXES
from memoryproject.operations.imports.files import File, Imported
from memoryproject.operations.imports.importer import FAULTS, Importer
from memoryproject.operations.jobs.import_runner import alongside

# Hidden files, and what Office, Emacs and JetBrains keep beside a file that is open.
_PRIVATE = re.compile(r"[.#]|~\$|__MACOSX$|.*___jb_")


def import_paths(
    actor: Principal, paths: Iterable[Path], progress: Callable[[Path, int], None]
) -> Reply[Imported]:
    """Returns when everything is processed. `progress` hears how many episodes each batch held."""
    actor.require_write()
    with alongside(actor.tenant_id) as work, Sandbox() as sandbox:

        def process(episode_ids: list[int]) -> None:
            work.add(episode_ids)
            progress(path, len(episode_ids))

        def unlisted(error: OSError) -> None:
            importer.tally.problem(str(error.filename), f"It cannot be read: {error.strerror}.")

        importer = Importer(actor, sandbox, process)
        for given in paths:
            is_searched = is_folder(given)
            for path in files_under(given, unlisted) if is_searched else [given]:
                if is_searched and path.suffix.lower() not in SUFFIXES:
                    importer.tally.totals["skipped"] += 1
                else:
                    import_path(importer, path, str(path), is_incidental=is_searched)
    return importer.tally.reply(work.errors)


def import_path(
    importer: Importer, path: Path, name: str, *, is_incidental: bool, documents_only: bool = False
) -> None:
    """A fault of the file is tallied under `name`."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Invalid("It is not an ordinary file.")
        with path.open("rb") as stream:
            file = File(
                stream=stream,
                name=name,
                source_id=str(path.resolve()),
                # A clock that ran ahead must not make the whole file `upcoming`.
                t_ref=datetime.fromtimestamp(min(status.st_mtime, time.time()), UTC),
                is_local=True,
                is_incidental=is_incidental,
                documents_only=documents_only,
            )
            importer.add(file)
    except OSError as error:
        importer.tally.problem(name, f"It cannot be read: {error.strerror}.")
    except FAULTS as fault:
        importer.tally.problem(name, str(fault))


def files_under(folder: Path, unlisted: Callable[[OSError], None] | None = None) -> Iterator[Path]:
    """In the order of their names, without links, hidden files and editors' temporary ones."""
    for parent, folders, names in os.walk(folder, onerror=unlisted):
        folders[:] = sorted(name for name in folders if not is_private(name))
        for name in sorted(names):
            path = Path(parent, name)
            if not is_private(name) and not os.path.islink(path):  # noqa: PTH114
                yield path


def is_folder(path: Path) -> bool:
    """Unlike `Path`'s tests, those of `os.path` do not raise where permission is lacking."""
    return os.path.isdir(path)  # noqa: PTH112


def is_private(name: str) -> bool:
    return _PRIVATE.match(name) is not None
