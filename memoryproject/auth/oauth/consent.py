"""The consent page: which client, which tenant, and whether it may write."""

from typing import Any
from urllib.parse import parse_qs, urlsplit

from allauth.core.internal.httpkit import add_query_params
from allauth.idp.oidc.models import Token
from allauth.idp.oidc.views import AuthorizationView
from csp.decorators import csp_replace
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_http_methods

from accounts.errors import Forbidden, Invalid
from accounts.members.grants import READ, WRITE
from accounts.models import Tenant
from memoryproject.auth.oauth.clients import destination
from memoryproject.auth.oauth.tokens import is_readable, without_offline_access
from memoryproject.auth.signin import sessions
from memoryproject.auth.signin.guard import person_signed_in
from memoryproject.operations.accounts import profile
from memoryproject.operations.accounts.clients import connect_client
from memoryproject.web.http import base_url, mcp_url

BLAME_THE_CLIENT = "This is a fault in the program that sent you here."


# Browsers apply `form-action` to the redirect that takes the code to the client.
@csp_replace({"form-action": None})
@require_http_methods(["GET", "POST"])
@person_signed_in
def authorize(request: HttpRequest) -> HttpResponse:
    if not is_readable(request):
        raise Invalid("The request cannot be read.", guidance=BLAME_THE_CLIENT)
    if request.method == "GET":
        _require_oauth_2_1(request)
        request.META["QUERY_STRING"] = without_offline_access(request.GET).urlencode()
    response: HttpResponse = Consent.as_view()(request)
    if urlsplit(response.get("Location", "")).scheme:
        # RFC 9207: a client that knows several servers learns which one answered.
        response["Location"] = add_query_params(response["Location"], {"iss": base_url(request)})
    return response


def _require_oauth_2_1(request: HttpRequest) -> None:
    """allauth also allows the implicit flow, and lets a client with a secret do without PKCE."""
    asked = request.GET
    if asked.get("response_type") != "code" or not asked.get("code_challenge"):
        raise Invalid("Only response_type=code with PKCE is allowed.", guidance=BLAME_THE_CLIENT)
    if not destination(asked.get("redirect_uri", "")):
        raise Invalid("redirect_uri: is missing or unsafe.", guidance=BLAME_THE_CLIENT)


class Consent(AuthorizationView):  # type: ignore[misc]
    template_name = "oauth/consent.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        theirs = profile.list_tenants(sessions.person_of(self.request))["result"]
        if not (tenants := [one for one in theirs if one["state"] == Tenant.State.ACTIVE]):
            raise Forbidden("You have no active memory.", guidance="See why at /account/.")
        return dict(
            super().get_context_data(**kwargs),
            tenants=tenants,
            chosen=sessions.chosen_by(self.request),
            returns_to=destination(self._request_info["redirect_uri"]),
            wants_to_write=WRITE in self._scopes,
            may_only_read=READ in self._scopes,
        )

    @transaction.atomic
    def form_valid(self, form: Any) -> HttpResponse:
        person = sessions.person_of(self.request)
        member = profile.place_in(person, self.request.POST.get("tenant", ""))
        # Older clients name no resource, and their tokens need an audience too.
        self._request_info["resources"] = self._request_info["resources"] or [mcp_url(self.request)]
        response: HttpResponse = super().form_valid(form)
        answer = urlsplit(response.get("Location", ""))
        for value in parse_qs(answer.query or answer.fragment).get("code", ()):
            if code := Token.objects.lookup(Token.Type.AUTHORIZATION_CODE, value):
                connect_client(member, code, destination(code.get_redirect_uri()))
        return response
