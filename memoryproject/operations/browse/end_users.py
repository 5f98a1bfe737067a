"""The list of an application's end users."""

from django.db.models import OuterRef, Subquery
from pydantic import Field
from typing_extensions import TypedDict

from accounts import end_users
from accounts.models import Meter
from accounts.principal import Principal
from memoryproject.operations.framework.arguments import UserId
from memoryproject.operations.framework.declaration import operation
from memoryproject.operations.framework.paging import Page, Paging
from memoryproject.operations.framework.permissions import require_whole_memory
from memoryproject.operations.framework.replies import Reply, iso, reply


class EndUserArguments(Paging):
    prefix: UserId | None = Field(None, description="Only those whose id begins so.")


class EndUser(TypedDict):
    user_id: str
    tag: str
    episodes: int
    since: str


@operation(writes=False, per_user=False)
def list_end_users(reader: Principal, arguments: EndUserArguments) -> Reply[Page[EndUser]]:
    """List the end users, in the order of their ids. One who acts for an end user sees none."""
    require_whole_memory(reader, "The list of end users")
    users = end_users.of_tenant(reader.tenant_id).filter(user_id__startswith=arguments.prefix or "")
    stored = Subquery(Meter.objects.filter(pk=OuterRef("pk")).values("episodes"))
    found = users.order_by("user_id").values_list("user_id", "id_key", "created_at", stored)
    entries = [
        EndUser(user_id=name, tag=end_users.tag_of(key), episodes=count or 0, since=iso(since))
        for name, key, since, count in found[arguments.window]
    ]
    return reply(arguments.page(entries))
