"""What every operator's action shares: the check, the record, and lists in pages."""

from typing import Annotated, Any

from django.db.models import QuerySet
from pydantic import Field

from accounts import audit
from accounts.errors import Forbidden
from accounts.models import User
from memoryproject.operations.framework.arguments import Arguments

LARGEST_ID = 2**63 - 1
Id = Annotated[int, Field(ge=0, le=LARGEST_ID)]


class ById(Arguments):
    id: Id


class Page(Arguments):
    limit: int = Field(50, ge=1, le=200)
    before: Id | None = Field(None, description="The last `id` of the previous page.")

    @property
    def filters(self) -> dict[str, Any]:
        """What a subclass adds, where it was given."""
        return self.model_dump(exclude=set(Page.model_fields), exclude_none=True)

    def of(self, rows: QuerySet[Any, Any]) -> list[Any]:
        """Newest first."""
        earlier = rows if self.before is None else rows.filter(pk__lt=self.before)
        return list(earlier.order_by("-pk")[: self.limit])


def require_operator(person: User) -> None:
    if not person.is_operator:
        raise Forbidden("Only an operator may do this.", guidance="Ask the service's operator.")


def note(operator: User, action: str, tenant_id: int | None = None, **details: object) -> None:
    """Writes the audit row. Raises Forbidden for a non-operator."""
    require_operator(operator)
    audit.record(action, actor=operator.handle.hex, tenant_id=tenant_id, **details)
