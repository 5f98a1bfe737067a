"""Removes what has expired from the sign-in tables, which nothing else would."""

from datetime import timedelta

from allauth.idp.oidc.models import Client, Token
from django.conf import settings
from django.core.cache import cache
from django.utils import timezone

from accounts.members.grants import with_live_tokens
from accounts.models.people import (
    BrowserSession,
    CacheEntry,
    Grant,
    Invitation,
    SignInLink,
    SpentToken,
)

KEPT = timedelta(days=30)
TIDIED = "memory.tidied"


def tidy_now_and_then() -> None:
    # A failed `add` leaves an error in PostgreSQL's log, so it only settles a race.
    if not cache.has_key(TIDIED) and cache.add(TIDIED, True, timeout=3600):
        tidy()


def tidy() -> None:
    now = timezone.now()
    BrowserSession.objects.filter(expire_date__lt=now).delete()
    CacheEntry.objects.filter(expires__lt=now).delete()
    SignInLink.objects.filter(expires_at__lt=now).delete()
    Invitation.objects.filter(expires_at__lt=now - KEPT).delete()
    Token.objects.expired().delete()
    lifetime = timedelta(seconds=settings.IDP_OIDC_REFRESH_TOKEN_EXPIRES_IN)
    SpentToken.objects.filter(spent_at__lt=now - lifetime).delete()
    Grant.objects.exclude(pk__in=with_live_tokens(Grant.objects.all())).delete()
    # Anyone may register a client. One that was used is kept, since it remembers its id.
    Client.objects.filter(created_at__lt=now - KEPT, token=None).exclude(
        data__has_key="used"
    ).delete()
