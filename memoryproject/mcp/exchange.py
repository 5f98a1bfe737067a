"""Passes one HTTP request through the SDK, and makes a Django response of what it sends."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

import anyio
from django.conf import settings
from django.http import HttpResponse, StreamingHttpResponse
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.types import Message, Scope, Send

from memoryproject.mcp import single_call

Response = HttpResponse | StreamingHttpResponse


async def whole(server: Server[Any], scope: Scope, body: bytes) -> HttpResponse:
    if response := await single_call.answer(server, Request(scope), body):
        return response
    sent: list[Message] = []

    async def send(message: Message) -> None:
        sent.append(message)

    await _run(server, scope, body, send)
    start, *parts = sent
    content = b"".join(part.get("body", b"") for part in parts)
    return HttpResponse(content, status=start["status"], headers=_headers(start))


async def streamed(server: Server[Any], scope: Scope, body: bytes) -> Response:
    """A stream of events, or a whole response if the SDK refuses to open one."""
    # With no buffer, a client that stops reading stops its own stream and costs no memory.
    sender, sent = anyio.create_memory_object_stream[Message]()

    async def run() -> None:
        with sender:
            await _run(server, scope, body, sender.send)

    async def parts() -> AsyncIterator[bytes]:
        try:
            async for message in sent:
                yield message.get("body", b"")
        finally:
            running.cancel()

    running = asyncio.ensure_future(run())
    try:
        start = await sent.receive()
    except BaseException:
        running.cancel()
        raise
    status, headers = start["status"], _headers(start)
    if headers.get("content-type") == "text/event-stream":
        return StreamingHttpResponse(parts(), status=status, headers=headers)
    return HttpResponse(b"".join([part async for part in parts()]), status=status, headers=headers)


async def _run(server: Server[Any], scope: Scope, body: bytes, send: Send) -> None:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def receive() -> Message:
        if not unread:
            await anyio.sleep_forever()  # We are cancelled if the client goes away.
        return unread.pop()

    manager = StreamableHTTPSessionManager(
        server,
        stateless=True,
        json_response=True,
        max_request_body_size=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
    )
    async with manager.run():
        await manager.handle_request(scope, receive, send)


def _headers(start: Message) -> dict[str, str]:
    """Without `Connection`, which is the web server's to send."""
    headers = {name.decode().lower(): value.decode() for name, value in start["headers"]}
    headers.pop("connection", None)
    return headers
