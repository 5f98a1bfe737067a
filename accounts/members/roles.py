"""What a member may see and do in their tenant's account, and the record of what they did."""

from django.db.models import Q

from accounts import audit
from accounts.errors import Forbidden
from accounts.models import Membership


def require_owner(member: Membership) -> None:
    if not member.is_owner:
        raise Forbidden("Only an owner may do this.", guidance="Ask one of this memory's owners.")


def in_charge_of(member: Membership) -> Q:
    """Selects keys or grants: an owner answers for the whole tenant's, a member for their own."""
    return Q(membership__tenant=member.tenant) if member.is_owner else Q(membership=member)


def note(member: Membership, action: str, **details: object) -> None:
    audit.record(action, actor=member.user.handle.hex, tenant_id=member.tenant_id, **details)
