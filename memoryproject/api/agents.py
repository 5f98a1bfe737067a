"""The `/v1/` routes of agent-memory, in its envelope, on our keys."""

from collections.abc import Callable
from typing import Any

from django.urls import path
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.principal import Principal
from memoryproject.api import errors
from memoryproject.api.access import BoundedJsonParser
from memoryproject.operations.framework.declaration import Operation
from memoryproject.toolsets.agents import erasure, memories, progress, registry
from memoryproject.toolsets.agents.configuration import get_config
from memoryproject.toolsets.agents.provenance import get_memory_provenance
from memoryproject.toolsets.agents.remembering import remember
from memoryproject.toolsets.agents.tenancy import create_tenant

MEDIA_TYPE = "application/vnd.agent-memory.v1+json"
HEADERS = {"X-Agent-Memory-API-Version": "v1", "X-Agent-Memory-API-Stability": "stable"}
CODES = {
    400: "invalid_request",
    401: "unauthenticated",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    406: "not_acceptable",
    409: "conflict",
    413: "too_large",
    415: "unsupported_media_type",
    429: "rate_limited",
    503: "unavailable",
}
ROUTES: dict[str, tuple[str, Operation[Any, Any]]] = {
    "tenants": ("post", create_tenant),
    "tenants/<str:tenant_id>": ("delete", erasure.delete_tenant),
    "tenants/<str:tenant_id>/export": ("get", erasure.export_tenant),
    "agents": ("post", registry.create_agent),
    "threads": ("post", registry.create_thread),
    "episodes": ("post", remember),
    "memories": ("get", memories.list_memories),
    "memories/<str:memory_id>/provenance": ("get", get_memory_provenance),
    "recall": ("get", memories.recall),
    "projections/checkpoints": ("get", progress.list_projection_checkpoints),
    "projections/runs": ("get", progress.list_projection_runs),
    "leases": ("get", progress.list_leases),
    "config": ("get", get_config),
}


class _VendorRenderer(JSONRenderer):
    media_type = MEDIA_TYPE


class _VendorParser(BoundedJsonParser):
    media_type = MEDIA_TYPE


class _View(APIView):
    operation: Operation[Any, Any] = get_config
    schema = None  # The OpenAPI document is about /api/v1/.
    parser_classes = [BoundedJsonParser, _VendorParser]
    renderer_classes = [_VendorRenderer, JSONRenderer]

    def get(self, request: Request, **named: str) -> Response:
        return Response(self._answer(request, request.query_params.dict() | named))

    delete = get

    def post(self, request: Request) -> Response:
        return Response(self._answer(request, request.data), status=201)

    def get_exception_handler(self) -> Callable[..., Response]:
        return _refusal

    def finalize_response(
        self, request: Request, response: Response, *args: Any, **kwargs: Any
    ) -> Response:
        response.content_type = MEDIA_TYPE
        for name, value in HEADERS.items():
            response[name] = value
        return super().finalize_response(request, response, *args, **kwargs)

    def _answer(self, request: Request, given: Any) -> dict[str, Any]:
        assert isinstance(request.auth, Principal)
        answer = dict(self.operation(request.auth, given))
        if "items" not in answer:
            return {"data": answer}
        limit = self.operation.arguments.read(given, request.auth.zone).limit
        return {"meta": {"count": answer.pop("count"), "limit": limit}, "data": answer}


def _refusal(error: Exception, context: dict[str, Any]) -> Response:
    response = errors.handle(error, context)
    code = CODES.get(response.status_code, "internal")
    response.data = {"error": {"code": code, "message": response.data["error"]}}
    return response


urlpatterns = [
    path(route, _View.as_view(operation=operation, http_method_names=[method]))
    for route, (method, operation) in ROUTES.items()
]
