"""What the OpenAPI document says that a route answers with."""

from typing import Any

from drf_spectacular.utils import OpenApiResponse

from accounts.error_reply import ErrorReply
from memoryproject.operations.framework.schemas import Schema, portable_schema

BINARY = {"type": "string", "format": "binary"}
_FAILURE = {"default": OpenApiResponse(portable_schema(ErrorReply), "A failure.")}


def reply_or_failure(reply: Schema) -> dict[Any, OpenApiResponse]:
    return {200: OpenApiResponse(reply, "The reply."), **_FAILURE}


def file_or_failure(media_type: str) -> dict[Any, OpenApiResponse]:
    return {(200, media_type): OpenApiResponse(BINARY, "The file."), **_FAILURE}
