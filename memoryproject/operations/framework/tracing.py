"""What is learned about an HTTP request while it is served, for its log line and the metrics."""

import time
from contextvars import ContextVar
from dataclasses import dataclass, field

COUNTED = ("items", "facts", "entities", "claims")


@dataclass(slots=True)
class Call:
    """One run of an operation. `outcome` is `success` or a failure's kind."""

    operation: str
    outcome: str
    seconds: float
    results: dict[str, int]


@dataclass(slots=True)
class Trace:
    request_id: str
    tenant_id: int | None = None
    calls: list[Call] = field(default_factory=list)


# The threads that serve a request get a copy of its context, and so share its one `Trace`.
current: ContextVar[Trace | None] = ContextVar("trace", default=None)


def note(tenant_id: int, operation: str, outcome: str, began: float, result: object = None) -> None:
    if trace := current.get():
        lists = result if isinstance(result, dict) else {"items": result}
        sizes = {name: len(lists[name]) for name in COUNTED if isinstance(lists.get(name), list)}
        trace.tenant_id = tenant_id
        trace.calls.append(Call(operation, outcome, time.perf_counter() - began, sizes))
