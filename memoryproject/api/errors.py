"""Gives every REST error our own shape."""

from typing import Any

from rest_framework.exceptions import APIException
from rest_framework.response import Response

from accounts.errors import Invalid
from memoryproject.operations.framework.errors import as_failure
from memoryproject.web.http import failure_headers


def handle(error: Exception, context: dict[str, Any]) -> Response:
    if isinstance(error, APIException):  # A wrong method or media type.
        refusal = Invalid(str(error.detail), guidance="See /api/v1/schema for what is accepted.")
        return Response(refusal.reply(), status=error.status_code)
    failure = as_failure(error)
    return Response(failure.reply(), status=failure.http_status, headers=failure_headers(failure))
