"""Imports files and folders from this machine's disk."""

import os
import re
import stat
import time
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from accounts.errors import Invalid
from accounts.principal import Principal
from extraction.files.sandbox import Sandbox
from memoryproject.operations.framework.replies import Reply
from memoryproject.operations.imports.contents import SUFFIXES
from memoryproject.operations.imports.files import File, Imported
from memoryproject.operations.imports.ignored import Ignored
from memoryproject.operations.imports.importer import FAULTS, Importer
from memoryproject.operations.imports.moved import Moved
from memoryproject.operations.jobs.import_runner import alongside

# Hidden files, and what Office, Emacs and JetBrains keep beside a file that is open.
_PRIVATE = re.compile(r"[.#]|~\$|__MACOSX$|.*___jb_")


def import_paths(
    actor: Principal, paths: Sequence[Path], progress: Callable[[Path, int], None]
) -> Reply[Imported]:
    """Returns when everything is processed. `progress` hears how many episodes each batch held."""
    actor.require_write()
    with alongside(actor.tenant_id) as work, Sandbox() as sandbox:

        def process(episode_ids: list[int]) -> None:
            work.add(episode_ids)
            progress(path, len(episode_ids))

        def unlisted(error: OSError) -> None:
            importer.tally.problem(str(error.filename), f"It cannot be read: {error.strerror}.")

        def passed_over(path: Path) -> None:
            importer.tally.totals["skipped"] += 1
            if is_folder(path) or path.suffix.lower() in SUFFIXES:
                ignored.append(str(path))

        ignored: list[str] = []
        moved = Moved(actor, [given.resolve() for given in paths if is_folder(given)])
        importer = Importer(actor, sandbox, process, moved=moved)
        for given in paths:
            is_searched = is_folder(given)
            for path in files_under(given, unlisted, passed_over) if is_searched else [given]:
                if is_searched and path.suffix.lower() not in SUFFIXES:
                    importer.tally.totals["skipped"] += 1
                else:
                    import_path(importer, path, str(path), is_incidental=is_searched)
    if ignored:
        others = f", as are {len(ignored) - 1} more" if ignored[1:] else ""
        advice = f"Git ignores it, so it is left out{others}. Name one to import it."
        importer.tally.warn(ignored[0], advice)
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


def files_under(
    folder: Path,
    unlisted: Callable[[OSError], None] | None = None,
    passed_over: Callable[[Path], None] = lambda path: None,
) -> Iterator[Path]:
    """In the order of their names, without links, hidden files and editors' temporary ones.

    `passed_over` hears of each file or folder that is left out because Git ignores it.
    """
    is_ignored = Ignored(folder)

    def wanted(parent: str, names: list[str], *, are_folders: bool) -> Iterator[Path]:
        for path in (Path(parent, name) for name in sorted(names) if not is_private(name)):
            if is_ignored(path, is_folder=are_folders):
                passed_over(path)
            elif not os.path.islink(path):  # noqa: PTH114
                yield path

    for parent, folders, names in os.walk(folder, onerror=unlisted):
        folders[:] = [path.name for path in wanted(parent, folders, are_folders=True)]
        yield from wanted(parent, names, are_folders=False)


def is_folder(path: Path) -> bool:
    """Unlike `Path`'s tests, those of `os.path` do not raise where permission is lacking."""
    return os.path.isdir(path)  # noqa: PTH112


def is_private(name: str) -> bool:
    return _PRIVATE.match(name) is not None
