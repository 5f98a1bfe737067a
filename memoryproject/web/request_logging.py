"""Gives each request an id, a log line and a place in the metrics.

This wraps the ASGI application, since `POST /mcp` passes through no Django middleware.
"""

import logging
import re
import secrets
import time
from functools import lru_cache

from django.urls import Resolver404, resolve
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from memoryproject.operations.framework import tracing
from memoryproject.server import metrics
from memoryproject.web.tenant_prefix import without_prefix

logger = logging.getLogger("memoryproject.requests")
METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
ROUTINE = {"/health/live", "/health/ready", "/metrics", "/static/"}
ABANDONED = 499  # As nginx has it: the client left before the reply began.
_PROXYS_ID = re.compile(rb"[0-9a-fA-F-]{16,64}")


def observe(application: ASGIApp) -> ASGIApp:
    async def observed(scope: Scope, receive: Receive, send: Send) -> None:
        trace, began, status = tracing.Trace(_request_id(scope)), time.perf_counter(), ABANDONED
        token = tracing.current.set(trace)

        async def noting(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                named = (b"x-request-id", trace.request_id.encode())
                message["headers"] = [*message.get("headers", ()), named]
            await send(message)

        try:
            await application(scope, receive, noting)
        except Exception:
            status = 500
            raise
        finally:
            _report(scope, trace, status, time.perf_counter() - began)
            tracing.current.reset(token)

    return observed


def _request_id(scope: Scope) -> str:
    given: bytes = dict(scope["headers"]).get(b"x-request-id", b"")
    return given.decode() if _PROXYS_ID.fullmatch(given) else secrets.token_hex(12)


def _report(scope: Scope, trace: tracing.Trace, status: int, seconds: float) -> None:
    route = _route(scope["path"].removeprefix(scope.get("root_path", ""))[:500])
    method = scope["method"] if scope.get("method") in METHODS else "other"
    if route == "/mcp" and (b"mcp-method", b"subscriptions/listen") in scope["headers"]:
        route = "/mcp (listen)"  # How long a client stays says nothing of our speed.
    metrics.count(trace, route=route, method=method, status=status, seconds=seconds)
    if route in ROUTINE and status < 400:
        return
    fields = {"method": method, "route": route, "status": status, "ms": round(1000 * seconds, 1)}
    if trace.calls:
        last = trace.calls[-1]
        fields |= {"tenant": trace.tenant_id, "operation": last.operation, "outcome": last.outcome}
    logger.info("Request.", extra={"fields": fields})


@lru_cache(256)
def _route(path: str) -> str:
    """The pattern, since the path itself may hold a secret or a name."""
    if path.startswith("/static/"):
        return "/static/"
    try:
        return "/" + resolve(without_prefix(path)).route.removeprefix("^")
    except Resolver404:
        return "unknown"
