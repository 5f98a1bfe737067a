"""API keys: `mem_sk_<id>_<secret>`, shown once and stored as a keyed hash."""

import hmac
import re
import secrets
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from django.conf import settings
from django.db import DatabaseError
from django.db.models import QuerySet
from django.utils import timezone

from accounts import prepared
from accounts.end_users import acting_for
from accounts.errors import NotFound, Unauthenticated
from accounts.models import ApiKey, Membership, Tenant
from accounts.models.people import Grant
from accounts.plans import require_active
from accounts.principal import Principal

PREFIX = "mem_sk_"
SHAPE = re.compile(PREFIX + r"(?P<id>[0-9a-f]{16})_(?P<secret>[0-9a-f]{64})")
USE_NOTED_EVERY = timedelta(minutes=5)


def create_key(
    *,
    owner: Membership,
    name: str = "",
    read_only: bool = False,
    projects: Collection[str] | None = None,
    allowed_tags: Collection[str] | None = None,
    user_id: str = "",
    expires_at: datetime | None = None,
) -> tuple[ApiKey, str]:
    """The stored key, and its whole text, which can never be had again."""
    key_id, secret = secrets.token_hex(8), secrets.token_hex(32)
    key = ApiKey.objects.create(
        key_id=key_id,
        digest=digest(secret),
        membership=owner,
        name=name,
        read_only=read_only,
        projects=None if projects is None else sorted(set(projects)),
        allowed_tags=None if allowed_tags is None else sorted(set(allowed_tags)),
        user_id=user_id,
        expires_at=expires_at,
    )
    return key, f"{PREFIX}{key_id}_{secret}"


def keys_of(tenant: Tenant) -> list[ApiKey]:
    return list(ApiKey.objects.filter(membership__tenant=tenant).order_by("pk"))


def active_keys() -> QuerySet[ApiKey]:
    return ApiKey.objects.filter(revoked_at=None).exclude(expires_at__lte=timezone.now())


def revoke_key(*, tenant: Tenant, key_id: str) -> ApiKey:
    key = ApiKey.objects.filter(membership__tenant=tenant, key_id=key_id).first()
    if key is None:
        raise NotFound(
            f"id: tenant {tenant.slug!r} has no key with this id.",
            guidance="The list of keys shows their ids.",
        )
    if key.revoked_at is None:
        key.revoked_at = timezone.now()
        key.save(update_fields=["revoked_at"])
    return key


def authenticate(token: str) -> Principal:
    refusal = Unauthenticated("The key is missing, unknown, expired or revoked.")
    parts = SHAPE.fullmatch(token)
    if parts is None:
        raise refusal
    # Every request asks, and the ORM takes longer to write this query than the database to run it.
    found = prepared.rows(
        """
        SELECT key.digest, key.last_used_at, key.read_only, key.projects, key.allowed_tags,
               key.user_id, person.handle, tenant.state,
               tenant.id, tenant.id_key, tenant.time_zone, tenant.created_at, tenant.plan_id
        FROM accounts_apikey key
        JOIN accounts_membership membership ON membership.id = key.membership_id
        JOIN accounts_user person ON person.id = membership.user_id
        JOIN accounts_tenant tenant ON tenant.id = membership.tenant_id
        WHERE key.key_id = %(id)s AND key.revoked_at IS NULL AND person.is_active
          AND (key.expires_at IS NULL OR key.expires_at > now())
        """,
        {"id": parts["id"]},
    )
    if not found or not hmac.compare_digest(found[0][0], digest(parts["secret"])):
        raise refusal
    _, last_used_at, read_only, projects, tags, user_id, handle, state, *of_tenant = found[0]
    require_active(state)
    note_use(ApiKey, last_used_at, key_id=parts["id"])
    pk, id_key, zone, since, plan_id = of_tenant
    tenant = Tenant(pk=pk, id_key=id_key, time_zone=zone, created_at=since, plan_id=plan_id)
    caller = replace(
        Principal.of(tenant, author=handle.hex),
        read_only=read_only,
        projects=None if projects is None else frozenset(projects),
        tags=None if tags is None else frozenset(tags),
    )
    return acting_for(caller, user_id)


def note_use(model: type[ApiKey | Grant], last_used_at: datetime | None, **which: str) -> None:
    now = timezone.now()
    if last_used_at is None or now - last_used_at > USE_NOTED_EVERY:
        with suppress(DatabaseError):  # A full disk must not stop people from reading.
            model.objects.filter(**which).update(last_used_at=now)


def digest(secret: str) -> bytes:
    return hmac.digest(settings.API_KEY_PEPPER.encode(), secret.encode(), "sha256")
