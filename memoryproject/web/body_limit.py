"""Refuses a request before its body is read. Django would spool all of it to disk first."""

import io
import json
from collections.abc import Callable, Mapping

from django.conf import settings
from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from accounts.errors import Failure, TooLarge
from accounts.principal import Principal
from extraction.files.limits import LARGEST_FILE, MIB
from memoryproject.datafolder.files import is_out_of_room
from memoryproject.operations.framework.errors import as_failure
from memoryproject.server.threads import in_thread
from memoryproject.web.http import failure_headers
from memoryproject.web.tenant_prefix import without_prefix

UPLOAD_PATH, UPLOAD_PAGE = "/api/v1/import", "/memory/upload"
ROOM_FOR_THE_FORM = 2**16

Identify = Callable[[HttpRequest], Principal]


def limit_bodies(application: ASGIApp, uploaders: Mapping[str, Identify]) -> ASGIApp:
    """`uploaders` has, for each of the upload paths, the way to tell who is sending."""

    async def limited(scope: Scope, receive: Receive, send: Send) -> None:
        limit: int = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        too_large = TooLarge(f"The request body is larger than the limit of {limit:,} bytes.")
        if is_upload(scope):
            try:
                await _require_writer(scope, uploaders)
            except Failure as failure:
                await refuse(send, failure)
                return
            limit = LARGEST_FILE + ROOM_FOR_THE_FORM
            too_large = TooLarge(f"file: is larger than the limit of {LARGEST_FILE // MIB} MiB.")
        received = 0

        async def counting() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            # Told that the client has left, Django stops reading and sends nothing.
            return message if received <= limit else {"type": "http.disconnect"}

        declared = int(dict(scope.get("headers", ())).get(b"content-length", 0))
        if declared <= limit:
            await _with_room(application, scope, counting, send)
        if max(declared, received) > limit:
            await refuse(send, too_large)

    return limited


async def _with_room(application: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    """Django spools a large body to disk before any of its error handlers is in place."""
    try:
        await application(scope, receive, send)
    except OSError as error:
        if not is_out_of_room(error):
            raise
        await refuse(send, as_failure(error))


def is_upload(scope: Scope) -> bool:
    path = without_prefix(scope["path"].removeprefix(scope.get("root_path", "")))
    return path in (UPLOAD_PATH, UPLOAD_PAGE) and scope["method"] == "POST"


async def _require_writer(scope: Scope, uploaders: Mapping[str, Identify]) -> None:
    """Only someone who may write gets to put an upload on our disk."""
    request = ASGIRequest(scope, io.BytesIO())
    identify = uploaders[without_prefix(request.path_info)]
    await in_thread(lambda: identify(request).require_write())


async def refuse(send: Send, failure: Failure) -> None:
    named = {"Content-Type": "application/json", **failure_headers(failure)}
    headers = [(name.lower().encode(), value.encode()) for name, value in named.items()]
    await send({"type": "http.response.start", "status": failure.http_status, "headers": headers})
    await send({"type": "http.response.body", "body": json.dumps(failure.reply()).encode()})
