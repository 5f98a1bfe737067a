"""Managing a tenant's API keys."""

from typing import NotRequired

from django.db import transaction
from django.utils import timezone
from typing_extensions import TypedDict

from accounts import audit, keys
from accounts.errors import Conflict, Invalid, NotFound
from accounts.members.roles import in_charge_of
from accounts.models import ApiKey, Membership, User
from accounts.plans import Limit, require_room
from memoryproject.operations.framework.arguments import Arguments, ForUser, Label, Many, Moment
from memoryproject.operations.framework.replies import Reply, iso, reply

MAX_EACH = 10


class KeyLimits(ForUser):
    name: Label | None = None
    read_only: bool = False
    projects: Many[Label] | None = None
    allowed_tags: Many[Label] | None = None
    expires_at: Moment | None = None


class OneKey(Arguments):
    id: Label


class KeyEntry(TypedDict):
    id: str
    key: NotRequired[str]
    name: str
    tenant: str
    member: str
    state: str
    read_only: bool
    projects: list[str] | None
    allowed_tags: list[str] | None
    user_id: str | None
    created_at: str
    expires_at: str | None
    last_used_at: str | None
    revoked_at: str | None


@transaction.atomic
def create_key(member: Membership, arguments: KeyLimits) -> Reply[KeyEntry]:
    """Makes a key, which is shown only in this reply. A member may have ten at a time."""
    Membership.objects.select_for_update(no_key=True).filter(pk=member.pk).first()
    if keys.active_keys().filter(membership=member).count() >= MAX_EACH:
        raise Conflict(f"You have {MAX_EACH} active keys.", guidance="Revoke one first.")
    in_use = keys.active_keys().filter(membership__tenant=member.tenant)
    require_room(member.tenant_id, Limit.KEYS, in_use)
    return issue_key(member, arguments, actor=member.user.handle.hex)


@transaction.atomic
def issue_key(member: Membership, limits: KeyLimits, actor: str = "") -> Reply[KeyEntry]:
    """However many there are. This is the command line's way."""
    if limits.expires_at and limits.expires_at <= timezone.now():
        raise Invalid("expires_at: must be in the future.")
    key, secret = keys.create_key(
        owner=member,
        name=(limits.name or "")[:100],
        read_only=limits.read_only,
        projects=limits.projects,
        allowed_tags=limits.allowed_tags,
        user_id=limits.user_id or "",
        expires_at=limits.expires_at,
    )
    audit.record("key.create", actor=actor, tenant_id=member.tenant_id, key=key.key_id)
    entry = _entry(key)
    entry["key"] = secret
    return reply(entry, guidance="Keep the key now: it is shown only once.")


def first_key(owner: Membership) -> str | None:
    """A key for a tenant that has never had one."""
    if keys.keys_of(owner.tenant):
        return None
    return issue_key(owner, KeyLimits(name="first"))["result"]["key"]


def list_keys(member: Membership) -> Reply[list[KeyEntry]]:
    """The tenant's keys, without their secrets. Members see only their own."""
    theirs = ApiKey.objects.filter(in_charge_of(member)).order_by("pk")
    return reply(list(map(_entry, theirs.select_related("membership__tenant", "membership__user"))))


def revoke_key(member: Membership, arguments: OneKey) -> Reply[KeyEntry]:
    """Stops a key from working, at once."""
    return end_key(member, arguments.id, actor=member.user.handle.hex)


@transaction.atomic
def end_key(member: Membership, key_id: str, actor: str = "") -> Reply[KeyEntry]:
    key = ApiKey.objects.filter(in_charge_of(member), key_id=key_id).first()
    if key is None:
        raise NotFound(
            f"id: is not one of your keys to {member.tenant}.",
            guidance="The list of keys shows their ids.",
        )
    if key.revoked_at is None:
        key = keys.revoke_key(tenant=member.tenant, key_id=key_id)
        audit.record("key.revoke", actor=actor, tenant_id=member.tenant_id, key=key_id)
    return reply(_entry(key))


def end_keys_of(person: User) -> int:
    """In all of their tenants. Returns how many there were."""
    theirs = keys.active_keys().filter(membership__user=person).select_related("membership")
    for key in theirs:
        end_key(key.membership, key.key_id, actor=person.handle.hex)
    return len(theirs)


def _entry(key: ApiKey) -> KeyEntry:
    return {
        "id": key.key_id,
        "name": key.name,
        "tenant": key.membership.tenant.slug,
        "member": str(key.membership.user),
        "state": key.state,
        "read_only": key.read_only,
        "projects": key.projects,
        "allowed_tags": key.allowed_tags,
        "user_id": key.user_id or None,
        "created_at": iso(key.created_at),
        "expires_at": iso(key.expires_at) if key.expires_at else None,
        "last_used_at": iso(key.last_used_at) if key.last_used_at else None,
        "revoked_at": iso(key.revoked_at) if key.revoked_at else None,
    }
