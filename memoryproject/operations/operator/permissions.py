"""What every operator's action shares: the check, and the audit row."""

from accounts import audit
from accounts.errors import Forbidden
from accounts.models import User
from memoryproject.operations.framework.arguments import Arguments
from memoryproject.operations.framework.paging import Id


class ById(Arguments):
    id: Id


def require_operator(person: User) -> None:
    if not person.is_operator:
        raise Forbidden("Only an operator may do this.", guidance="Ask the service's operator.")


def note(operator: User, action: str, tenant_id: int | None = None, **details: object) -> None:
    """Writes the audit row. Raises Forbidden for a non-operator."""
    require_operator(operator)
    audit.record(action, actor=operator.handle.hex, tenant_id=tenant_id, **details)
