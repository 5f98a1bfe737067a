"""Finding people, and naming operators. Only the command line does the latter."""

import re

from django.db import transaction
from django.db.models import Q, QuerySet

from accounts import audit
from accounts.errors import Conflict, NotFound
from accounts.models import User

HANDLE = re.compile(r"[0-9a-f]{32}")


def with_address(email: str) -> QuerySet[User]:
    """Those who go by `email`. A company's provider may not have checked it."""
    other = Q(emailaddress__email=email, emailaddress__verified=True)
    return User.objects.filter(Q(email=email) | Q(company_email=email) | other).distinct()


def find(who: str) -> User:
    """By address or handle; or `local`, who owns the tenants that the command line makes."""
    who = who.strip().lower()
    named = User.objects.filter(handle=who) if HANDLE.fullmatch(who) else None
    # Anyone can go by an address that is not theirs; they only cannot verify it.
    proven = Q(emailaddress__email=who, emailaddress__verified=True)
    proven |= Q(company_email=who, company_email_verified=True)
    found = list(named or User.objects.filter(Q(username=who) | proven).distinct()) if who else []
    if len(found) == 1:
        return found[0]
    if claimants := found or (list(User.objects.filter(company_email=who)) if who else []):
        handles = ", ".join(
            f"{one.handle.hex} ({one.issuer}|{one.subject})" if one.issuer else one.handle.hex
            for one in claimants
        )
        raise Conflict(
            f"person: this address is shared or unverified. It is used by {handles}.",
            guidance="Give the right person's handle instead.",
        )
    raise NotFound(
        f"person: nobody is known as {who!r}.",
        guidance="They must have signed up, and verified their address.",
    )


def operators() -> list[User]:
    candidates = User.objects.filter(Q(is_staff=True) | ~Q(issuer="")).order_by("pk")
    return [person for person in candidates if person.is_operator]


@transaction.atomic
def set_operator(person: User, granted: bool) -> None:
    person.is_staff = granted
    person.save(update_fields=["is_staff"])
    if person.is_operator and not granted:
        raise Conflict(
            "person: is listed in MEMORY_MCP_HTTP_OPERATOR_IDENTITIES.",
            guidance="Take them out of that setting.",
        )
    audit.record(f"operator.{'add' if granted else 'remove'}", actor="", person=person.handle.hex)
