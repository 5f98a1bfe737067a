"""The routes under /api/v1/account."""

from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from memory.export.file_format import MEDIA_TYPE
from memoryproject.api import account_actions
from memoryproject.api.access import SessionAuthentication
from memoryproject.api.documenting import file_or_failure
from memoryproject.api.session_routes import route_maker
from memoryproject.operations.accounts import admission, clients, deletion, keys, profile, team


class ExportView(APIView):
    authentication_classes = [SessionAuthentication]

    @extend_schema(
        operation_id="account_export",
        description="The whole memory with its history, for `restore --export`. For owners.",
        tags=["account"],
        responses=file_or_failure(MEDIA_TYPE),
    )
    def get(self, request: Request) -> HttpResponseBase:
        return account_actions.export(request._request)


route = route_maker("account", SessionAuthentication)
urlpatterns = [
    route("profile", get=profile.get_profile, put=profile.set_profile),
    route("tenants", get=profile.list_tenants, post=admission.start_tenant),
    route(
        "tenant",
        get=profile.get_tenant,
        put=account_actions.choose_tenant,
        patch=profile.set_time_zone,
    ),
    route("tenant/name", put=profile.rename_tenant),
    route(
        "sessions", get=account_actions.list_sessions, delete=account_actions.sign_out_everywhere
    ),
    route("sessions/<str:id>", delete=account_actions.end_session),
    route("members", get=team.list_members),
    route("members/<str:id>", patch=team.set_role, delete=team.remove_member),
    route("invitations", get=team.list_invitations, post=team.invite_member),
    route("invitations/<str:id>", delete=team.withdraw_invitation),
    route("keys", get=keys.list_keys, post=keys.create_key),
    route("keys/<str:id>", delete=keys.revoke_key),
    route("clients", get=clients.list_clients),
    route("clients/<str:id>", delete=clients.disconnect_client),
    route("usage", get=account_actions.get_usage),
    route("setup", get=account_actions.get_setup),
    route("deletion", get=deletion.preview_deletion, post=account_actions.delete_account),
    path("export", ExportView.as_view()),
]
