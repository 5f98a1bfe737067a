"""Sending mail, and what becomes of it when no server is set."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.mail.backends import console

from accounts.errors import Unavailable

logger = logging.getLogger(__name__)


class Printed(console.EmailBackend):
    """To stderr, since stdout carries results."""

    def __init__(self, **options: Any) -> None:
        super().__init__(stream=sys.stderr, **options)


@contextmanager
def sending() -> Iterator[None]:
    try:
        yield
    except OSError as error:  # smtplib's errors are among these, and may quote an address.
        logger.error("The server in EMAIL_URL did not take a mail: %s.", type(error).__name__)
        raise Unavailable(
            "The mail could not be sent.", guidance="Try again in a few minutes."
        ) from error
