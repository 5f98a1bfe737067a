"""A REST route for each operation."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.principal import Principal
from memoryproject.api.documenting import reply_or_failure
from memoryproject.operations.framework.declaration import Operation


def view_of(operation: Operation[Any, Any]) -> Callable[..., HttpResponseBase]:
    class OperationView(APIView):
        @extend_schema(
            operation_id=operation.name,
            description=operation.description,
            tags=["memory"],
            request={"application/json": operation.input_schema},
            responses=reply_or_failure(operation.reply_schema),
        )
        def post(self, request: Request) -> Response:
            assert isinstance(request.auth, Principal)
            return Response(operation(request.auth, request.data))

    return OperationView.as_view()
