"""`POST /mcp`: stateless MCP over HTTP, with JSON replies."""

import json
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from django.core.handlers.asgi import ASGIRequest
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from mcp.server.lowlevel import Server

from accounts.errors import Failure, QuotaExceeded
from memoryproject.mcp import exchange
from memoryproject.mcp.access import Access, Context, protocol_error
from memoryproject.mcp.server import build_server
from memoryproject.mcp.toolsets import DEFAULT, load
from memoryproject.operations.framework.arguments import require_shallow
from memoryproject.server.threads import in_thread
from memoryproject.toolsets.declaration import Channel
from memoryproject.web.http import failure_headers, failure_response, mcp_caller, require_own_origin


def _access_of(context: Context) -> Access:
    assert context.request is not None
    access: Access = context.request.scope["access"]
    return access


@cache
def _server(toolset: str) -> Server[Any]:
    return build_server(load(toolset, Channel(stdio=False)), _access_of)


@csrf_exempt  # No cookie counts here.
async def mcp(request: HttpRequest) -> exchange.Response:
    assert isinstance(request, ASGIRequest)
    toolset = request.GET.get("toolset") or DEFAULT
    failures: list[Failure] = []
    response: exchange.Response
    try:
        require_own_origin(request)
        response = await _answer(request, toolset, failures.append)
    except Failure as failure:
        return failure_response(failure)
    if failures and isinstance(failures[0], QuotaExceeded) and isinstance(response, HttpResponse):
        return _too_many(failures[0], json.loads(response.content)["id"])
    return response


async def _answer(
    request: ASGIRequest, toolset: str, failed: Callable[[Failure], None]
) -> exchange.Response:
    identify = partial(mcp_caller, request)
    caller = await in_thread(identify)
    require_shallow(request.body.decode(errors="replace"), "The request body")
    access = Access(lambda: caller, caller.read_only, failed, identify)
    # The SDK refuses a request whose header and body name different methods.
    listens = request.headers.get("Mcp-Method", "").strip() == "subscriptions/listen"
    send = exchange.streamed if listens else exchange.whole
    return await send(_server(toolset), {**request.scope, "access": access}, request.body)


def _too_many(failure: Failure, request_id: object) -> HttpResponse:
    """A status for proxies to act on, in a body whose message MCP clients will show."""
    error = protocol_error(failure).error.model_dump()
    message = {**failure.reply(), "jsonrpc": "2.0", "id": request_id, "error": error}
    return JsonResponse(message, status=failure.http_status, headers=failure_headers(failure))
