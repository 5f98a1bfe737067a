"""An application's end users. Each has a tenant row of their own, under the application's.

So whatever keeps tenants apart keeps end users apart too: row-level security, ids, clocks, word
statistics and jobs. The plan, the keys, the members and the state stay the parent's.
"""

import hashlib
from dataclasses import replace
from typing import Any

from django.db.models import QuerySet

from accounts import prepared
from accounts.errors import Forbidden
from accounts.models import Tenant
from accounts.models.tenants import new_id_key
from accounts.principal import END_USER, Principal
from accounts.scope import NOBODY

TAG_LENGTH = 12


def acting_for(caller: Principal, user_id: str | None, *, create: bool = False) -> Principal:
    """The caller inside this end user's memory. One who acts for a user cannot change to another.

    A user for whom nothing was ever stored reads as empty, and gets a row only with `create`.
    """
    if user_id and caller.user_id not in ("", user_id):
        raise Forbidden(
            "user_id: this connection is bound to another end user.", guidance="Leave user_id out."
        )
    user_id = user_id or caller.user_id
    if not user_id or (caller.user_id and caller.tenant_id != NOBODY):
        return caller
    user = replace(caller, user_id=user_id, author=END_USER, tenant_id=NOBODY)
    if not (found := _find(user)) and create:
        row = Tenant(parent_id=user.root_id, user_id=user_id, **_keyed(user, new_id_key()))
        Tenant.objects.bulk_create([row], ignore_conflicts=True)
        found = _find(user)
    if not found:
        return user
    pk, id_key = found[0]
    return replace(user, tenant_id=pk, id_key=id_key)


def _find(user: Principal) -> list[tuple[int, bytes]]:
    return prepared.rows(
        """
        SELECT id, id_key FROM accounts_tenant
        WHERE parent_id = %(parent)s AND user_id = %(user)s AND user_id <> ''
        """,
        {"parent": user.root_id, "user": user.user_id},
    )


def tag_of(id_key: bytes) -> str:
    """Stands for a memory at the start of an id that will come back without its `user_id`."""
    return hashlib.sha256(id_key).hexdigest()[:TAG_LENGTH]


def acting_for_tag(caller: Principal, public_id: str) -> Principal:
    """The caller as the end user whose tag begins `public_id`, if they may be; else unchanged."""
    tag = public_id[:TAG_LENGTH]
    if caller.user_id or tag == tag_of(caller.id_key) or not tag.isalnum():
        return caller
    return acting_for(caller, tagged(caller, tag).values_list("user_id", flat=True).first())


def tagged(caller: Principal, tag: str) -> QuerySet[Tenant]:
    return of_tenant(caller.tenant_id).filter(slug=_slug(caller, tag))


def of_tenant(tenant_id: int) -> QuerySet[Tenant]:
    return Tenant.objects.filter(parent=tenant_id).exclude(user_id="").order_by("pk")


def each_memory(caller: Principal) -> list[Principal]:
    """The caller in their own memory, and then in that of each end user whom they may act for."""
    users = of_tenant(caller.tenant_id).values_list("pk", "user_id", "id_key")
    return [caller] + [
        replace(caller, tenant_id=pk, user_id=user_id, id_key=bytes(id_key), author=END_USER)
        for pk, user_id, id_key in users
    ]


def forget(user: Principal) -> None:
    """Leaves a row that names nobody, and refuses the writes that are still in flight."""
    _row(user).update(state=Tenant.State.DELETED, user_id="", **_keyed(user, new_id_key()))


def save_id_key(user: Principal) -> None:
    """For a restored user, whose ids were made with the key in their export."""
    _row(user).update(**_keyed(user, user.id_key))


def _row(user: Principal) -> QuerySet[Tenant]:
    return Tenant.objects.filter(pk=user.tenant_id, parent=user.root_id)


def _keyed(user: Principal, id_key: bytes) -> dict[str, Any]:
    return {"id_key": id_key, "slug": _slug(user, tag_of(id_key))}


def _slug(caller: Principal, tag: str) -> str:
    """No slug that a person can give has a dot."""
    return f"{caller.root_id}.{tag}"
