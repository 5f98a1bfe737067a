"""Hands a tool call straight to the SDK's dispatcher.

For the revisions that have a handshake, the SDK's transport would first build streams and tasks
for a session that ends with this request. It skips those itself for later revisions.
"""

from dataclasses import dataclass, field
from typing import Any

import anyio
from django.http import HttpResponse
from mcp.server.connection import Connection
from mcp.server.lowlevel import Server
from mcp.server.runner import modern_error_data, serve_one
from mcp.shared.exceptions import NoBackChannelError
from mcp.shared.message import ServerMessageMetadata
from mcp.shared.transport_context import TransportContext
from mcp_types import JSONRPCError, JSONRPCRequest, JSONRPCResponse, RequestId
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from pydantic import ValidationError
from starlette.requests import Request

JSON = "application/json"
_TRANSPORT = TransportContext(kind="streamable-http", can_send_request=False)


@dataclass
class _Exchange:
    """The SDK's `DispatchContext`, for a reply that is one JSON value and has no stream."""

    request_id: RequestId | None
    message_metadata: ServerMessageMetadata
    transport: TransportContext = _TRANSPORT
    cancel_requested: anyio.Event = field(default_factory=anyio.Event)
    can_send_request: bool = False

    async def send_raw_request(self, method: str, *args: Any, **kwargs: Any) -> dict[str, Any]:
        raise NoBackChannelError(method)

    async def notify(self, *args: Any, **kwargs: Any) -> None: ...

    async def progress(self, *args: Any, **kwargs: Any) -> None: ...


async def answer(server: Server[Any], request: Request, body: bytes) -> HttpResponse | None:
    """None for anything but a well-formed tool call: the transport answers or refuses those."""
    if (call := _tool_call(request, body)) is None:
        return None
    exchange = _Exchange(call.id, ServerMessageMetadata(request_context=request))
    connection = Connection.from_envelope(request.headers["MCP-Protocol-Version"], None, None)
    message: JSONRPCResponse | JSONRPCError
    try:
        result = await serve_one(
            server, exchange, call.method, call.params, connection=connection, lifespan_state={}
        )
        message = JSONRPCResponse(jsonrpc="2.0", id=call.id, result=result)
    except Exception as error:
        message = JSONRPCError(jsonrpc="2.0", id=call.id, error=modern_error_data(error))
    content = message.model_dump_json(by_alias=True, exclude_unset=True)
    return HttpResponse(content, content_type=JSON)


def _tool_call(request: Request, body: bytes) -> JSONRPCRequest | None:
    headers = request.headers
    if not (
        request.method == "POST"
        and headers.get("Content-Type") == JSON
        and JSON in headers.get("Accept", "").replace(" ", "").split(",")
        and headers.get("MCP-Protocol-Version") in HANDSHAKE_PROTOCOL_VERSIONS
    ):
        return None
    try:
        call = JSONRPCRequest.model_validate_json(body)
    except ValidationError:
        return None
    return call if call.method == "tools/call" else None
