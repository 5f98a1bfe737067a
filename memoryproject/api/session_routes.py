"""REST routes for a signed-in person, made from service functions."""

import inspect
from collections.abc import Callable
from typing import Any, get_type_hints

from django.http import HttpResponseBase
from django.urls import URLPattern, path
from django.views.decorators.cache import never_cache
from drf_spectacular.utils import extend_schema
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.errors import Invalid
from memoryproject.api.documenting import reply_or_failure
from memoryproject.auth.signin.calls import Action, perform
from memoryproject.operations.framework.schemas import portable_schema


def route_maker(tag: str, authentication: type[BaseAuthentication]) -> Callable[..., URLPattern]:
    """Gives `route(address, get=function, post=function, ...)`. An `<id>` joins the arguments."""

    def route(address: str, **methods: Action) -> URLPattern:
        handlers = {method: _handler(tag, method, action) for method, action in methods.items()}
        view: type[APIView] = type(
            "SessionView", (APIView,), {"authentication_classes": [authentication], **handlers}
        )
        return path(address, never_cache(view.as_view()))

    return route


def _handler(tag: str, method: str, action: Action) -> Any:
    hints = get_type_hints(action)
    body = portable_schema(hints["arguments"]) if "arguments" in hints else None
    if body and body["properties"].pop("id", None):  # It is in the path.
        body["required"].remove("id")
    body = body if body and body["properties"] else None

    @extend_schema(
        operation_id=f"{tag}_{action.__name__}",
        description=inspect.getdoc(action),
        tags=[tag],
        request={"application/json": body} if body and method != "get" else None,
        responses=reply_or_failure(portable_schema(hints["return"], with_nulls=True)),
    )
    def handle(self: APIView, request: Request, **in_path: str) -> HttpResponseBase:
        given = request.query_params.dict() if method == "get" else request.data
        if not isinstance(given, dict):
            raise Invalid("The arguments must be a JSON object.")
        return Response(perform(action, request._request, {**given, **in_path}))

    return handle
