"""Turns whatever went wrong into a `Failure`, once for every adapter."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from django import db

from accounts.errors import Failure, Internal, Unavailable
from memoryproject.datafolder import files
from memoryproject.server import postgres, store

logger = logging.getLogger(__name__)
DATABASE_TROUBLE = (db.OperationalError, db.InterfaceError, psycopg.OperationalError)


def is_outage(error: BaseException) -> bool:
    sqlstate = getattr(error.__cause__ or error, "sqlstate", None) or ""
    if isinstance(error, db.InternalError | psycopg.InternalError):
        return not sqlstate  # psycopg's own, when a connection is cut before any result comes.
    # A statement that passes one of PostgreSQL's own limits would fail every time.
    return isinstance(error, DATABASE_TROUBLE) and not sqlstate.startswith("54")


def as_failure(error: BaseException) -> Failure:
    if isinstance(error, Failure):
        return error
    if is_outage(error):
        store.lost()
        logger.warning("The database is unavailable: %s", str(error).partition("\n")[0])
        if isinstance(error.__cause__ or error, psycopg.errors.DiskFull) or store.is_full():
            return postgres.full_disk()
        return Unavailable("The database is unavailable, or too busy.")
    if files.is_out_of_room(error):
        logger.warning("A file could not be written: its disk is full.")
        return Unavailable("The server's disk is full.", guidance="Free some space, and try again.")
    logger.error("Unexpected failure.", exc_info=error)
    return Internal(f"Unexpected {type(error).__name__}.")


@contextmanager
def translate_errors() -> Iterator[None]:
    try:
        yield
    except Failure:
        raise
    except Exception as error:
        raise as_failure(error) from error
