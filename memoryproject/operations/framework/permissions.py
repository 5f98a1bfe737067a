"""The checks on a caller that go beyond what their key may read and write."""

from accounts.errors import Forbidden
from accounts.models import Membership
from accounts.principal import Principal


def require_whole_memory(caller: Principal, deed: str) -> None:
    if caller.is_limited:
        raise Forbidden(f"{deed} concerns the whole memory, and this key is limited.")


def require_owner(caller: Principal, deed: str) -> None:
    """An end user's memory is whole to any key that may act for them."""
    require_whole_memory(caller, deed)
    if caller.user_id:
        return
    owners = Membership.objects.filter(tenant_id=caller.root_id, role=Membership.Role.OWNER)
    if not (caller.member and owners.filter(user__handle=caller.member).exists()):
        raise Forbidden(f"{deed} is for an owner of the memory.", guidance="Ask one of its owners.")
