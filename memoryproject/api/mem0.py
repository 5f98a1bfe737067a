"""The routes under /mem0/, which Mem0's own `MemoryClient(host=…)` calls."""

import ast
import json
from collections.abc import Callable
from typing import Any

from django.http import HttpRequest
from django.urls import path, re_path
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from accounts.errors import Invalid
from accounts.principal import Principal
from accounts.tenants import slug_of
from memoryproject.api import errors
from memoryproject.operations.framework.arguments import Arguments, parse_json
from memoryproject.operations.framework.declaration import Operation, operation
from memoryproject.toolsets.mem0 import deleting, reading, writing

LONGEST_LITERAL = 4000


@operation(writes=False, per_user=False)
def ping(caller: Principal, arguments: Arguments) -> dict[str, str]:
    """The client does not start without an organisation and a project."""
    slug = slug_of(caller)
    return {"status": "ok", "org_id": slug, "project_id": slug}


ROUTES: dict[str, dict[str, Operation[Any, Any]]] = {
    "v1/ping/": {"get": ping},
    "v3/memories/add/": {"post": writing.add},
    "v3/memories/search/": {"post": reading.search},
    "v3/memories/": {"post": reading.get_all},
    "v1/memories/": {"delete": deleting.delete_all},
    "v1/memories/<str:memory_id>/": {
        "get": reading.get,
        "put": writing.update,
        "delete": deleting.delete,
    },
    "v1/memories/<str:memory_id>/history/": {"get": reading.history},
    "v1/batch/": {"put": writing.batch_update, "delete": deleting.batch_delete},
    "v1/entities/": {"get": deleting.users},
    "v2/entities/<str:type>/<path:name>/": {"delete": deleting.delete_entity},
}


class _View(APIView):
    operations: dict[str, Operation[Any, Any]] = {}
    schema = None  # The OpenAPI document is about /api/v1/.

    def get(self, request: Request, **named: str) -> Response:
        assert isinstance(request.auth, Principal)
        if not isinstance(body := request.data, dict):
            raise Invalid("The request body must be a JSON object.")
        called = self.operations[str(request.method).lower()]
        answer = called(request.auth, _query(request) | body | named)
        if called is reading.get_all:
            address = request.build_absolute_uri()
            for name in ("next", "previous"):
                answer[name] = answer[name] and replace_query_param(address, "page", answer[name])
        return Response(answer["events"] if called is reading.history else answer)

    post = put = delete = get

    def http_method_not_allowed(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Response:
        raise Invalid(
            "This call of Mem0's is not supported.", guidance="docs/mem0.md lists those that are."
        )

    def get_exception_handler(self) -> Callable[..., Response]:
        return _refusal


def _query(request: Request) -> dict[str, Any]:
    """The client puts a dictionary into the address as Python prints it."""
    query: dict[str, Any] = {
        name: values[0] if len(values) == 1 else values
        for name, values in request.query_params.lists()
    }
    for name in query.keys() & {"filters", "metadata"}:
        try:
            printed = json.dumps(ast.literal_eval(str(query[name])[:LONGEST_LITERAL]))
        except (SyntaxError, TypeError, ValueError, RecursionError, MemoryError):
            raise Invalid(
                f"{name}: must be an object of up to {LONGEST_LITERAL} characters."
            ) from None
        query[name] = parse_json(printed, name)
    return query


def _refusal(error: Exception, context: dict[str, Any]) -> Response:
    """The client shows `detail`."""
    response = errors.handle(error, context)
    response.data["detail"] = f"{response.data['error']} {response.data['guidance']}"
    return response


urlpatterns = [
    *(
        path(route, _View.as_view(operations=operations, http_method_names=list(operations)))
        for route, operations in ROUTES.items()
    ),
    re_path("", _View.as_view(http_method_names=[])),
]
