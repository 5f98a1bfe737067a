"""What the HTTP adapters share: who may call, and how a failure looks."""

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, JsonResponse

from accounts import keys
from accounts.end_users import acting_for
from accounts.errors import Failure, Forbidden, Unauthenticated
from accounts.members import grants
from accounts.principal import Principal
from memoryproject.operations.framework.arguments import ForUser


class Challenge(Unauthenticated):
    """Also tells an OAuth client where to begin."""

    def __init__(self, refusal: Unauthenticated, request: HttpRequest) -> None:
        super().__init__(str(refusal), guidance=refusal.guidance)
        metadata = f"{base_url(request)}/.well-known/oauth-protected-resource/mcp"
        self.header = f'Bearer resource_metadata="{metadata}", scope="{" ".join(grants.SCOPES)}"'
        if bearer_token(request):
            self.header += ', error="invalid_token"'


def base_url(request: HttpRequest) -> str:
    return settings.PUBLIC_BASE_URL or f"{request.scheme}://{request.get_host()}"


def mcp_url(request: HttpRequest) -> str:
    return f"{base_url(request)}/mcp"


def mcp_caller(request: HttpRequest) -> Principal:
    """By a key, or by an OAuth token that was issued for this server's `/mcp`.

    With `?user_id=` the connection is that end user's, and no tool call can name another.
    """
    token = bearer_token(request)
    try:
        if not token or token.startswith(keys.PREFIX):
            caller = keys.authenticate(token)
        else:
            caller = grants.authenticate(token, resource=mcp_url(request))
    except Unauthenticated as refusal:
        raise Challenge(refusal, request) from None
    asked = ForUser.read({"user_id": request.GET.get("user_id")}, caller.zone)
    return acting_for(caller, asked.user_id)


def bearer_token(request: HttpRequest) -> str:
    """Mem0's clients say `Token`. `x-api-token` is for those who cannot set `Authorization`."""
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    is_ours = scheme.lower() in ("bearer", "token")
    return (token if is_ours else request.headers.get("x-api-token", "")).strip()


def require_own_origin(request: HttpRequest) -> None:
    """Keeps a web page from reaching a local server, by its address or by rebinding a name."""
    try:
        own = f"{request.scheme}://{request.get_host()}"
    except DisallowedHost:
        raise unknown_host() from None
    if request.headers.get("Origin", own) not in (own, *settings.ALLOWED_ORIGINS):
        raise Forbidden(
            "The Origin header is not allowed.", guidance="Add the origin to ALLOWED_ORIGINS."
        )


def unknown_host() -> Forbidden:
    return Forbidden(
        "The Host header is not one of this server's names.",
        guidance="Add the name to ALLOWED_HOSTS.",
    )


def failure_headers(failure: Failure) -> dict[str, str]:
    if isinstance(failure, Unauthenticated):
        return {"WWW-Authenticate": failure.header if isinstance(failure, Challenge) else "Bearer"}
    return {"Retry-After": str(failure.retry_after)} if failure.retry_after else {}


def failure_response(failure: Failure) -> JsonResponse:
    return JsonResponse(
        failure.reply(), status=failure.http_status, headers=failure_headers(failure)
    )
