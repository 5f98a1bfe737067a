"""A vault's files. Nothing outside its folder is read or written, by any path or link."""

import errno
import logging
import os
import re
import secrets
import stat
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from pathlib import Path, PurePosixPath

from accounts.errors import Conflict, Invalid, TooLarge, Unavailable
from extraction.files.encodings import decode, encoding_of
from extraction.files.swapping import swap
from extraction.notes import day_in
from memory.redaction import storable

logger = logging.getLogger(__name__)

LONG_TERM = "MEMORY.md"
LARGEST_PAGE = 8 * 2**20
_FOLDERS = ("", "memory", "team")
_PAGE = re.compile(r"(?:(?:memory|team)/)?[^/\\.#~\x00-\x1f][^/\\\x00-\x1f]{0,200}\.md")
_DAILY = re.compile(r"memory/(?P<day>\d{4}-\d\d-\d\d)\.md")

Sample = tuple[int, int, int]  # a file's inode, size and time of last change


@dataclass(frozen=True)
class Page:
    text: str  # with line feeds, whatever the file has
    modified: datetime
    newline: str = "\n"
    is_damaged: bool = False  # Some of it was guessed at, and writing it back would lose the rest.
    original: bytes | None = field(default=None, repr=False)  # the file as it was read, if any


def page_path(given: str) -> str:
    """The page's path within the vault."""
    path = given.strip().replace("\\", "/").removeprefix("./").removeprefix(".memory/")
    if not _PAGE.fullmatch(path):
        raise Invalid(
            "path: must name a page of the vault, such as MEMORY.md or memory/2026-03-01.md.",
            guidance="`memory_status` lists the pages.",
        )
    return path


def daily_path(day: date) -> str:
    return f"memory/{day.isoformat()}.md"


def day_of(path: str) -> date | None:
    found = _DAILY.fullmatch(path)
    return day_in(found["day"]) if found else None


def require_small(path: str, size: int) -> None:
    if size > LARGEST_PAGE:
        raise TooLarge(f"{path}: a page is limited to {LARGEST_PAGE // 2**20} MiB.")


def samples(root: Path) -> dict[str, Sample]:
    """The pages that are ordinary files, with no link on the way to them."""
    found = {}
    for folder in _FOLDERS:
        with suppress(FileNotFoundError, Invalid), _opened(root, folder) as parent:
            for name in os.listdir(parent):  # noqa: PTH208
                path = str(PurePosixPath(folder, name))
                if _PAGE.fullmatch(path) and storable(path) == path:
                    with suppress(FileNotFoundError):
                        status = os.stat(name, dir_fd=parent, follow_symlinks=False)
                        if stat.S_ISREG(status.st_mode):
                            found[path] = (status.st_ino, status.st_size, status.st_ctime_ns)
    return dict(sorted(found.items()))


def read(root: Path, path: str) -> Page | None:
    if (found := _file(root, path)) is None:
        return None
    data, modified = found
    try:
        text = decode(data, lambda doubt: logger.warning("Vault: %s: %s", path, doubt))
    except Invalid:
        raise Invalid(f"path: {path} is not text.") from None
    return Page(
        text=re.sub(r"\r\r\n|\r\n?", "\n", text).replace("\x00", "").rstrip("\x1a"),
        modified=modified,
        newline=next((end for end in ("\r\n", "\n", "\r") if end in text), "\n"),
        is_damaged=not _is_unicode(data),
        original=data,
    )


def write(root: Path, pages: Mapping[str, Page]) -> None:
    """In UTF-8. None is replaced until all are ready, and a crash leaves each old or new."""
    for path, page in pages.items():
        if page.is_damaged:
            raise Conflict(
                f"{path}: is not valid UTF-8, so changing it could garble it.",
                guidance="Save it as UTF-8.",
            )
    with ExitStack() as stack:
        ready = [stack.enter_context(_drafted(root, path, page)) for path, page in pages.items()]
        for path, page in pages.items():
            _require_unchanged(root, path, page)
        # A save may still come now. So each file is swapped out and looked at, and can go back.
        with ExitStack() as undo:
            for (path, page), (parent, draft, name) in zip(pages.items(), ready, strict=True):
                if swap(parent, draft, name):
                    undo.callback(swap, parent, name, draft)
                    _require_unchanged(root, path, page, now_at=draft)
                else:
                    os.replace(draft, name, src_dir_fd=parent, dst_dir_fd=parent)
            undo.pop_all()


def _require_unchanged(root: Path, path: str, page: Page, now_at: str = "") -> None:
    found = _file(root, str(PurePosixPath(path).with_name(now_at)) if now_at else path)
    if (found[0] if found else None) != page.original:
        raise Conflict(
            f"{path}: was saved by something else just now, so nothing was changed.",
            guidance="Call again.",
        )


def _file(root: Path, path: str) -> tuple[bytes, datetime] | None:
    folder, _, name = path.rpartition("/")
    with suppress(FileNotFoundError), _opened(root, folder) as parent, ExitStack() as stack:
        handle = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
        stack.callback(os.close, handle)
        status = os.fstat(handle)
        if not stat.S_ISREG(status.st_mode):
            raise Invalid(f"path: {path} is not an ordinary file.")
        require_small(path, status.st_size)
        with open(handle, "rb", closefd=False) as file:
            return file.read(), datetime.fromtimestamp(status.st_mtime, UTC)
    return None


def _is_unicode(data: bytes) -> bool:
    """Any other encoding is only a guess, which one stray byte in UTF-8 is enough to prompt."""
    encoding = encoding_of(data).lower()
    return encoding.startswith("utf") or data.isascii()


@contextmanager
def _drafted(root: Path, path: str, page: Page) -> Iterator[tuple[int, str, str]]:
    """Writes the page beside its file. Gives their folder, the draft's name and the file's."""
    folder, _, name = path.rpartition("/")
    draft = f".{secrets.token_hex(8)}.tmp"
    with _opened(root, folder, create=True) as parent:
        mode = 0o600
        with suppress(FileNotFoundError):
            mode = stat.S_IMODE(os.stat(name, dir_fd=parent, follow_symlinks=False).st_mode)
        handle = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, dir_fd=parent, mode=0o600)
        try:
            with open(handle, "w", encoding="utf-8", newline=page.newline) as file:  # noqa: PTH123
                file.write(page.text)
                file.flush()
                os.fchmod(handle, mode)
                os.fsync(handle)
            yield parent, draft, name
        finally:
            with suppress(FileNotFoundError):
                os.unlink(draft, dir_fd=parent)


@contextmanager
def _opened(root: Path, folder: str, *, create: bool = False) -> Iterator[int]:
    """Files are opened through this handle, so a link that is swapped in later leads nowhere."""
    try:
        if create:
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            with suppress(FileExistsError):
                (root / folder).mkdir()
        handle = os.open(root / folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            yield handle
        finally:
            os.close(handle)
    except FileNotFoundError:
        raise
    except OSError as error:
        if error.errno in (errno.ELOOP, errno.ENOTDIR):
            raise Invalid(
                "path: it leads through a symbolic link, or through something that is no folder.",
                guidance="The vault follows no links; put the file itself there.",
            ) from error
        raise Unavailable(
            f"The vault cannot be used: {error.strerror}.",
            guidance="Check its folder's permissions, and the disk.",
        ) from error
