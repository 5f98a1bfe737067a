"""The routes that clients call themselves. allauth's views do the work."""

from contextlib import nullcontext
from typing import Any
from urllib.parse import urlsplit

from allauth.core.internal.httpkit import extract_basic_auth
from allauth.idp.oidc import views
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from oauthlib.oauth2 import OAuth2Error

from accounts.errors import Failure
from accounts.members import grants
from memory.redaction import storable
from memoryproject.auth.oauth.clients import GRANT_TYPES
from memoryproject.operations.framework.arguments import parse_json


@csrf_exempt
@require_POST
def token(request: HttpRequest) -> HttpResponse:
    if request.POST.get("grant_type") not in GRANT_TYPES:
        return _error("unsupported_grant_type", f"Use {' or '.join(GRANT_TYPES)}.")
    request.POST = without_offline_access(request.POST)  # type: ignore[assignment]
    is_refresh = request.POST["grant_type"] == "refresh_token"
    presented = request.POST.get("refresh_token", "")
    try:
        with grants.refreshing(presented) if is_refresh else nullcontext():
            return _handled_by(views.token, request)
    except ValidationError as error:
        return _error("invalid_target", str(error.message))


@csrf_exempt
@require_POST
def revoke(request: HttpRequest) -> HttpResponse:
    return _handled_by(views.revoke, request)


class Registration(views.ClientRegistrationView):  # type: ignore[misc]
    def _get_client_metadata(self) -> dict[str, Any] | None:
        """Clients register with scopes of their own invention, which RFC 7591 lets us replace."""
        try:
            metadata = parse_json(self.request.body, "The body")
        except Failure:
            return None
        if not isinstance(metadata, dict):
            return None
        return metadata | {
            "scope": "",
            "client_name": storable(str(metadata.get("client_name") or "")),
        }


def without_offline_access(asked: QueryDict) -> QueryDict:
    """Clients add this scope to get a refresh token, which they get here without it."""
    scopes, rest = asked.get("scope", "").split(), asked.copy()
    if "offline_access" in scopes:
        del rest["scope"]
        if others := [scope for scope in scopes if scope != "offline_access"]:
            rest["scope"] = " ".join(others)
    return rest


def is_readable(request: HttpRequest) -> bool:
    """NUL, or a malformed address, would be an exception inside the libraries."""
    if any("\0" in part for part in extract_basic_auth(request.headers) if part):
        return False
    for name, values in (*request.GET.lists(), *request.POST.lists()):
        try:
            if name in ("resource", "redirect_uri", "client_id"):
                list(map(urlsplit, values))
        except ValueError:
            return False
        if any("\0" in value for value in values):
            return False
    return True


def _handled_by(view: Any, request: HttpRequest) -> HttpResponse:
    if not is_readable(request):
        return _error("invalid_request", "The request cannot be read.")
    try:
        response: HttpResponse = view(request)
    except OAuth2Error as error:
        return _error(error.error, error.description)
    return response


def _error(code: str, description: str) -> JsonResponse:
    return JsonResponse({"error": code, "error_description": description}, status=400)
