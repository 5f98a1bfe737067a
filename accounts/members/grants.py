"""OAuth access tokens. allauth issues them; a `Grant` says whose they are, and for which tenant."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from urllib.parse import urlsplit

from allauth.idp.oidc.models import Token
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.fields.json import KT

from accounts import audit
from accounts.errors import Unauthenticated
from accounts.keys import digest, note_use
from accounts.models.people import Grant, SpentToken
from accounts.plans import require_active
from accounts.principal import Principal
from accounts.tenants import principal_of

SCOPES = READ, WRITE = "memory:read", "memory:write"


def authenticate(token: str, *, resource: str) -> Principal:
    refusal = Unauthenticated("The token is unknown, expired or revoked.")
    issued = Token.objects.select_related("user").lookup(Token.Type.ACCESS_TOKEN, token)
    if issued is None or not issued.is_valid():
        raise refusal
    if not any(names(audience, resource) for audience in issued.get_resources()):
        raise Unauthenticated(f"The token was not issued for {resource}.")
    grants = Grant.objects.select_related("membership__tenant", "membership__user")
    if (grant := grants.filter(grant_id=issued.get_grant_id()).first()) is None:
        raise refusal
    require_active(grant.membership.tenant.state)
    note_use(Grant, grant.last_used_at, grant_id=grant.grant_id)
    return replace(principal_of(grant.membership), read_only=WRITE not in issued.get_scopes())


@contextmanager
def refreshing(token: str) -> Iterator[None]:
    """Surrounds the exchange of a refresh token. A spent one ends its grant, with all its tokens.

    Either the client or a thief holds the latest token, and we cannot tell which (RFC 9700, 4.14).
    """
    with transaction.atomic():
        issued = Token.objects.lookup(Token.Type.REFRESH_TOKEN, token)
        # Locked, so that of two exchanges at once the second sees that the first has spent it.
        grants = Grant.objects.select_for_update(of=["self"])
        grant = grants.filter(grant_id=issued.get_grant_id()).first() if issued else None
        spent = SpentToken.objects.filter(digest=digest(token))
        if replayed := grants.filter(pk__in=spent.values("grant")).first():
            member = replayed.membership
            audit.record(
                "client.replay",
                actor=member.user.handle.hex,
                tenant_id=member.tenant_id,
                grant=replayed.grant_id,
            )
            replayed.delete()
        yield
        if grant and not replayed and not Token.objects.filter(pk=issued.pk).exists():
            SpentToken.objects.create(digest=digest(token), grant=grant)


def names(audience: str, resource: str) -> bool:
    """Clients name a server by its origin, or by its address with any query, such as a toolset."""
    given, own = urlsplit(audience), urlsplit(resource)
    same_origin = (given.scheme, given.netloc.lower()) == (own.scheme, own.netloc.lower())
    return same_origin and given.path.rstrip("/") in ("", own.path)


def with_live_tokens(grants: QuerySet[Grant]) -> QuerySet[Grant]:
    live = Token.objects.valid().filter(user__in=grants.values("membership__user"))
    return grants.filter(grant_id__in=live.values(grant=KT("data__grant_id")))
