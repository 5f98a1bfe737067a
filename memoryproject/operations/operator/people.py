"""Cutting off a person's browsers or a key."""

from django.db import transaction

from accounts import keys
from accounts.models import ApiKey, User
from memoryproject.operations.accounts import browsers
from memoryproject.operations.operator.permissions import note, require_operator


def sign_out(operator: User, person: User) -> int:
    require_operator(operator)
    return browsers.end_all(person, by=operator)


@transaction.atomic
def revoke_key(operator: User, key: ApiKey) -> None:
    note(operator, "key.revoke", key.membership.tenant_id, key=key.key_id)
    keys.revoke_key(tenant=key.membership.tenant, key_id=key.key_id)
