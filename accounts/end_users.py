"""An application's end users. Each has a tenant row of their own, under the application's.

So whatever keeps tenants apart keeps end users apart too: row-level security, ids, clocks, word
statistics and jobs. The plan, the keys, the members and the state stay the parent's.
"""

import secrets
from dataclasses import replace

from django.db.models import QuerySet

from accounts import prepared
from accounts.errors import Forbidden
from accounts.models import Tenant
from accounts.models.tenants import new_id_key
from accounts.principal import END_USER, Principal
from accounts.scope import NOBODY


def acting_for(caller: Principal, user_id: str | None, *, create: bool = False) -> Principal:
    """The caller inside this end user's memory. One who acts for a user cannot change to another.

    A user for whom nothing was ever stored reads as empty, and gets a row only with `create`.
    """
    if user_id and caller.user_id not in ("", user_id):
        raise Forbidden(
            "user_id: this key is bound to another end user.", guidance="Leave user_id out."
        )
    user_id = user_id or caller.user_id
    if not user_id or (caller.user_id and caller.tenant_id != NOBODY):
        return caller
    user = replace(caller, user_id=user_id, author=END_USER, tenant_id=NOBODY)
    if not (found := _find(user)) and create:
        # No slug that a person can give has a dot.
        row = Tenant(parent_id=user.root_id, user_id=user_id, slug=f"user.{secrets.token_hex(8)}")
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


def of_tenant(tenant_id: int) -> QuerySet[Tenant]:
    users = Tenant.objects.filter(parent=tenant_id).exclude(user_id="")
    return users.select_related("parent").order_by("pk")


def each_memory(caller: Principal) -> list[Principal]:
    """The caller in their own memory, and then in that of each end user whom they may act for."""
    users = of_tenant(caller.tenant_id).values_list("pk", "user_id", "id_key")
    return [caller] + [
        replace(caller, tenant_id=pk, user_id=user_id, id_key=bytes(id_key), author=END_USER)
        for pk, user_id, id_key in users
    ]


def forget(user: Principal) -> None:
    """Leaves a row that names nobody, and refuses the writes that are still in flight."""
    Tenant.objects.filter(pk=user.tenant_id, parent=user.root_id).update(
        state=Tenant.State.DELETED, user_id="", id_key=new_id_key()
    )
