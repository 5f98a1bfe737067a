"""Sending mail, and what becomes of it when no server is set."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from django.core.mail import send_mass_mail
from django.core.mail.backends import console
from django.db import transaction
from django.db.models import QuerySet
from django.template.loader import render_to_string

from accounts.errors import Unavailable
from accounts.members.address import public_url
from accounts.models import Membership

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


def tell_of_deletion(members: QuerySet[Membership], cause: str) -> None:
    """Call in the transaction that ends the memberships. The mail goes once that has committed."""
    letters = []
    for member in members.select_related("tenant", "user"):
        if address := member.user.mail_address:
            context = {"tenant": member.tenant, "cause": cause, "url": public_url()}
            text = render_to_string("account/email/memory_deleted.txt", context)
            letters.append(("A memory of yours has been deleted", text, None, [address]))

    def send() -> None:
        with suppress(Unavailable), sending():  # The erasure that follows must not wait for mail.
            send_mass_mail(letters)

    if letters:
        transaction.on_commit(send)
