"""Turns whatever went wrong into a `Failure`, once for every adapter."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from django import db
from django.conf import settings

from accounts.errors import Failure, Internal, Unavailable
from accounts.timeouts import as_timeout
from memoryproject.datafolder import files
from memoryproject.datafolder.folder import Folder, full_disk

logger = logging.getLogger(__name__)
DATABASE_TROUBLE = (db.OperationalError, db.InterfaceError, psycopg.OperationalError)
# Set once the store has been checked. An outage clears it, so the next use checks again.
store_is_open = threading.Event()


def is_outage(error: BaseException) -> bool:
    sqlstate = getattr(error.__cause__ or error, "sqlstate", None) or ""
    if isinstance(error, db.InternalError | psycopg.InternalError):
        # psycopg's own, when a connection is cut before any result comes, has no state.
        return not sqlstate or as_timeout(error) is not None
    # A statement that passes one of PostgreSQL's own limits would fail every time.
    return isinstance(error, DATABASE_TROUBLE) and not sqlstate.startswith("54")


def as_failure(error: BaseException) -> Failure:
    if isinstance(error, Failure):
        return error
    if timeout := as_timeout(error):
        logger.warning("%s", timeout)
        return timeout
    if is_outage(error):
        store_is_open.clear()
        logger.warning("The database is unavailable: %s", str(error).partition("\n")[0])
        if isinstance(error.__cause__ or error, psycopg.errors.DiskFull) or _is_full():
            return full_disk()
        return Unavailable("The database is unavailable, or too busy.")
    if files.is_out_of_room(error):
        logger.warning("A file could not be written: its disk is full.")
        return Unavailable("The server's disk is full.", guidance="Free some space, and try again.")
    logger.error("Unexpected failure.", exc_info=error)
    return Internal(f"Unexpected {type(error).__name__}.")


def _is_full() -> bool:
    """PostgreSQL cannot say so when it is its log that has no room: it just stops."""
    return bool(settings.EMBEDDED) and Folder(settings.DATA_DIR).is_full()


@contextmanager
def translate_errors() -> Iterator[None]:
    try:
        yield
    except Failure:
        raise
    except Exception as error:
        raise as_failure(error) from error
