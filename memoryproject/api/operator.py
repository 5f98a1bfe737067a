"""/api/v1/operator: what the admin does, for an operator who has lately signed in."""

from rest_framework.request import Request

from accounts.models import User
from memoryproject.api.access import SessionAuthentication, SessionScheme
from memoryproject.api.session_routes import route_maker
from memoryproject.auth.signin import sessions
from memoryproject.operations.operator import commands, queries
from memoryproject.operations.operator.permissions import require_operator


class OperatorAuthentication(SessionAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None]:
        person, _ = super().authenticate(request)
        require_operator(person)
        sessions.require_recent(request._request)
        return person, None


class OperatorScheme(SessionScheme):  # type: ignore[no-untyped-call]
    target_class = OperatorAuthentication
    name = "operator"


route = route_maker("operator", OperatorAuthentication)
urlpatterns = [
    route("tenants", get=queries.list_tenants),
    route("tenants/<int:id>", get=queries.show_tenant),
    route("tenants/<int:id>/suspend", post=commands.suspend),
    route("tenants/<int:id>/resume", post=commands.resume),
    route("tenants/<int:id>/purge", post=commands.purge),
    route("tenants/<int:id>/plan", post=commands.set_plan, delete=commands.remove_plan),
    route("tenants/<int:id>/memory", get=queries.look),
    route("plans", get=queries.list_plans, post=commands.save_plan),
    route("invitations", get=queries.list_invitations, post=commands.invite),
    route("invitations/<int:id>", delete=commands.withdraw),
    route("jobs", get=queries.list_jobs),
    route("jobs/retry", post=commands.retry_jobs),
    route("audit", get=queries.audit_log),
]
