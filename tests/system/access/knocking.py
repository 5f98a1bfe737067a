"""Sends a request to a door, and says how it went, and all that was said."""

import gzip
import json

from django.core.files.uploadedfile import SimpleUploadedFile

from memoryproject.toolsets.declaration import TASKS

STATUSES = {400: "invalid", 401: "signed out", 403: "forbidden", 404: "not found", 500: "fault"}
KINDS = {"Validation": "invalid", "Forbidden": "forbidden", "NotFound": "not found"}
REVISION = "2026-07-28"
MODERN = {
    "io.modelcontextprotocol/protocolVersion": REVISION,
    "io.modelcontextprotocol/clientCapabilities": {"extensions": {TASKS: {}}},
}


def over_http(client, method, address, arguments, headers):
    options = {"headers": headers}
    if "file" in arguments:
        arguments = arguments | {"file": SimpleUploadedFile("gate.txt", arguments["file"])}
    elif address.startswith(("/api/", "/v1/", "/mem0/")) and method != "GET":
        options["content_type"] = "application/json"
    response = getattr(client, method.lower())(address, arguments, **options)
    said = b"".join(response) if response.streaming else response.content
    said = (gzip.decompress(said) if said.startswith(b"\x1f\x8b") else said).decode()
    status = response.status_code
    if response.get("Location", "").startswith("/account/login/"):
        status = 401
    return "ok" if status < 400 else STATUSES.get(status, status), said


def over_mcp(http, kind, toolset, name, arguments, headers):
    method, params = {
        "TOOL": ("tools/call", {"name": name, "arguments": arguments}),
        "RESOURCE": ("resources/read", {"uri": name}),
        "PROMPT": ("prompts/get", {"name": name, "arguments": arguments}),
        "TASK": (name, arguments),
        "LISTEN": ("subscriptions/listen", {"notifications": {"resourceSubscriptions": [name]}}),
    }[kind]
    if kind in ("TASK", "LISTEN"):  # The earlier revisions have neither.
        params = params | {"_meta": MODERN}
        headers = headers | {"MCP-Protocol-Version": REVISION, "Mcp-Method": method}
        headers |= {"Mcp-Name": params["taskId"]} if kind == "TASK" else {}
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    with http.stream("POST", f"/mcp?toolset={toolset}", json=message, headers=headers) as response:
        if response.headers["Content-Type"].startswith("text/event-stream"):
            events = (line for line in response.iter_lines() if line.startswith("data:"))
            said = next(events).removeprefix("data:")
        else:
            said = response.read().decode()
    return _outcome(response.status_code, json.loads(said)), said


def _outcome(status, body):
    if "jsonrpc" not in body:
        return STATUSES.get(status, str(body))
    if "error" in body:
        return KINDS.get(body["error"].get("data", {}).get("kind"), str(body))
    if "params" in body:  # A stream begins by saying which resources it will watch.
        return "ok" if body["params"]["notifications"] else "not found"
    if body["result"].get("isError"):
        return KINDS.get(body["result"]["structuredContent"]["kind"], str(body))
    return "ok"
