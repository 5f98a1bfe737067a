"""Answers a plain recall without the SDK, which would set up and tear down a session for it.

That is a fifth of a recall's time. Whatever is in the least unusual is left to the SDK.
"""

import json
from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS

from accounts.errors import Failure
from accounts.principal import Principal
from memoryproject.operations.framework.arguments import require_shallow
from memoryproject.operations.framework.replies import compact_json
from memoryproject.operations.recall.context import assemble_context

JSON = "application/json"
LONGEST_BODY = 20_000

Call = dict[str, Any]


def answer(call: Call, caller: Principal, failed: Callable[[Failure], None]) -> HttpResponse:
    """Blocks, so that one thread and one connection serve for the key and for the recall."""
    reply: Any
    try:
        reply, is_error = assemble_context(caller, call["params"]["arguments"]), False
    except Failure as failure:
        failed(failure)
        reply, is_error = failure.reply(), True
    content = [{"type": "text", "text": compact_json(reply)}]
    result = {"content": content, "structuredContent": reply, "isError": is_error}
    message = {"jsonrpc": "2.0", "id": call["id"], "result": result}
    return HttpResponse(compact_json(message), content_type=JSON)


def plain_recall(request: HttpRequest) -> Call | None:
    headers = request.headers
    if not (
        request.method == "POST"
        and headers.get("Content-Type") == JSON
        and JSON in headers.get("Accept", "").replace(" ", "").split(",")
        and headers.get("MCP-Protocol-Version") in HANDSHAKE_PROTOCOL_VERSIONS
        and len(request.body) <= LONGEST_BODY
    ):
        return None
    try:
        require_shallow(body := request.body.decode(), "The request body")
        call: Call = json.loads(body)
        compact_json(call).encode()  # Half of a surrogate pair could not be sent back.
    except (ValueError, Failure):
        return None
    match call:
        case {
            "jsonrpc": "2.0",
            "id": number,
            "method": "tools/call",
            "params": {"name": assemble_context.name, "arguments": dict(), **more},
            **rest,
        } if type(number) in (int, str) and _is_routine(more) and not rest:
            return call
    return None


def _is_routine(params: dict[Any, Any]) -> bool:
    """Hosts add a progress token and notes of their own, and a recall has no use for either."""
    meta = params.get("_meta", {})
    return (
        params.keys() <= {"_meta"}
        and isinstance(meta, dict)
        and type(meta.get("progressToken", 0)) in (int, str)
        and not any("modelcontextprotocol" in name for name in meta)
    )
