"""How a REST request is authenticated and read."""

from collections.abc import Mapping
from typing import IO, Any

from django.conf import settings
from django.core.exceptions import BadRequest, SuspiciousOperation
from django.http import HttpRequest, HttpResponse
from django.http.multipartparser import MultiPartParserError
from django.middleware.csrf import CsrfViewMiddleware
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.parsers import JSONParser
from rest_framework.request import Request

from accounts.errors import Forbidden, Invalid
from accounts.keys import authenticate
from accounts.models import User
from accounts.principal import Principal
from memoryproject.auth.signin import sessions
from memoryproject.operations.framework.arguments import parse_json
from memoryproject.server import store
from memoryproject.web.http import bearer_token, require_own_origin


def caller_of(request: HttpRequest) -> Principal:
    require_own_origin(request)
    store.open_store()
    return authenticate(bearer_token(request))


class BearerAuthentication(BaseAuthentication):
    """Refuses outright, so no view is ever reached without a caller in `request.auth`."""

    def authenticate(self, request: Request) -> tuple[None, Principal]:
        return None, caller_of(request)


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = BearerAuthentication
    name = "key"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class SessionAuthentication(BaseAuthentication):
    """A signed-in person, in `request.user`, with a CSRF token for writes. A key is ignored."""

    def authenticate(self, request: Request) -> tuple[User, None]:
        require_own_origin(request)
        store.open_store()
        person = sessions.person_of(request._request)
        if _fails_csrf_check(request._request):
            raise Forbidden(
                "The CSRF token is missing or wrong.",
                guidance=f"Send the cookie {settings.CSRF_COOKIE_NAME} as the header X-CSRFToken.",
            )
        return person, None


def _fails_csrf_check(request: HttpRequest) -> bool:
    check = CsrfViewMiddleware(lambda _: HttpResponse())
    try:
        return check.process_view(request, HttpResponse, (), {}) is not None
    except (BadRequest, MultiPartParserError, SuspiciousOperation):  # It looks in a form first.
        raise Invalid("The request body must be JSON, not a form.") from None


class SessionScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = SessionAuthentication
    name = "session"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "apiKey", "in": "cookie", "name": settings.SESSION_COOKIE_NAME}


class BoundedJsonParser(JSONParser):
    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        return parse_json(stream.read(), "The request body")
