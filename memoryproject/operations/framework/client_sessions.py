"""App sessions and tasks: rows that a client names in later calls, until they expire."""

import secrets
from datetime import timedelta
from typing import Any, TypeVar

from django.db.models import QuerySet
from django.utils import timezone

from accounts import end_users
from accounts.principal import Principal
from memory import ids
from memoryproject.models import Handle

Held = TypeVar("Held", bound=Handle)


def issue(
    caller: Principal, model: type[Held], kind: str, lifetime: timedelta, **fields: Any
) -> Held:
    """Also clears away the tenant's expired ones."""
    caller.require_memory()
    now = timezone.now()
    own = model._default_manager.filter(tenant_id=caller.tenant_id)
    own.filter(expires_at__lte=now).delete()
    return own.create(
        tenant_id=caller.tenant_id,
        public_id=f"{kind}:{end_users.tag_of(caller.id_key)}{secrets.token_hex(6)}",
        holder=_holder(caller),
        expires_at=now + lifetime,
        **fields,
    )


def live(tenant_id: int, model: type[Held]) -> QuerySet[Held]:
    return model._default_manager.filter(tenant_id=tenant_id, expires_at__gt=timezone.now())


def held(caller: Principal, model: type[Held], public_id: str) -> QuerySet[Held]:
    """The one with this id, if it is this person's and was made under the same limits."""
    own = live(caller.tenant_id, model).filter(holder=_holder(caller))
    return own.filter(public_id=public_id) if ids.kind_of(public_id) else own.none()


def holder_of(caller: Principal, public_id: str) -> Principal:
    """The caller as the end user that this was issued for. A poll or a host's view names none."""
    return end_users.acting_for_tag(caller, public_id.partition(":")[2])


def _holder(caller: Principal) -> str:
    return ids.digest(caller.id_key, "holder", caller.member, caller.limits)
