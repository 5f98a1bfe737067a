"""An export as a download."""

import threading
from collections.abc import AsyncIterator, Generator

from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest, StreamingHttpResponse
from django.utils import timezone
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from accounts.end_users import acting_for
from accounts.models import Tenant
from accounts.plans import require_active
from accounts.principal import Principal
from accounts.tenants import slug_of
from memory.export.file_format import MEDIA_TYPE
from memoryproject.api.access import caller_of
from memoryproject.api.documenting import file_or_failure
from memoryproject.operations.erasure.export import export_to_client
from memoryproject.operations.framework.arguments import ForUser
from memoryproject.server.threads import in_thread

Chunks = Generator[bytes, None, None]


def download(request: HttpRequest, caller: Principal) -> StreamingHttpResponse:
    """For a signed-in person."""

    def require_access() -> None:
        require_active(Tenant.objects.get(pk=caller.root_id).state)

    return _response(request, caller, export_to_client(caller, require_access))


def _response(request: HttpRequest, caller: Principal, chunks: Chunks) -> StreamingHttpResponse:
    # Django reads the wrong kind of iterator to its end before it sends a byte.
    content = _off_the_loop(chunks) if isinstance(request, ASGIRequest) else chunks
    name = f"{slug_of(caller)}-{timezone.now():%Y-%m-%d}.jsonl"
    headers = {
        "Content-Disposition": f'attachment; filename="{name}"',
        "Cache-Control": "no-store",
    }
    return StreamingHttpResponse(content, content_type=MEDIA_TYPE, headers=headers)


async def _off_the_loop(chunks: Chunks) -> AsyncIterator[bytes]:
    # If the client leaves while a page is being read, the close has to wait for that.
    reading = threading.Lock()

    def read() -> bytes:
        with reading:
            return next(chunks, b"")

    def close() -> None:
        with reading:
            chunks.close()

    try:
        while chunk := await in_thread(read):
            yield chunk
    finally:
        await in_thread(close)


class ExportView(APIView):
    @extend_schema(
        operation_id="export",
        description="All memory, or one end user's, with its history, for `restore --export`.",
        tags=["memory"],
        parameters=[OpenApiParameter("user_id", description="Only this end user's.")],
        responses=file_or_failure(MEDIA_TYPE),
    )
    def get(self, request: Request) -> StreamingHttpResponse:
        assert isinstance(request.auth, Principal)
        plain = request._request
        asked = ForUser.read(request.query_params.dict(), request.auth.zone)
        chunks = export_to_client(acting_for(request.auth, asked.user_id), lambda: caller_of(plain))
        return _response(plain, request.auth, chunks)
