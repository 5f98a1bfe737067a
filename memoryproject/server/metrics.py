"""Prometheus metrics. No label names a tenant, or takes a value that a caller chose."""

import os
from collections.abc import Iterator

import prometheus_client as prometheus
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from accounts.errors import Failure
from memoryproject.operations.framework.errors import translate_errors
from memoryproject.operations.framework.tracing import Trace
from memoryproject.operations.jobs import backlog
from memoryproject.server import store

BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)

_own = prometheus.CollectorRegistry()
_requests = prometheus.Counter(
    "memory_http_requests", "Requests answered.", ["route", "method", "status"], registry=_own
)
_request_seconds = prometheus.Histogram(
    "memory_http_request_duration_seconds",
    "Time to the end of the reply.",
    ["route"],
    buckets=BUCKETS,
    registry=_own,
)
_calls = prometheus.Counter(
    "memory_operation_calls", "Operations run.", ["operation", "outcome"], registry=_own
)
_call_seconds = prometheus.Histogram(
    "memory_operation_duration_seconds",
    "Time that operations took.",
    ["operation", "outcome"],
    buckets=BUCKETS,
    registry=_own,
)
_results = prometheus.Counter(
    "memory_operation_results", "Things returned.", ["operation", "result"], registry=_own
)


def count(trace: Trace, *, route: str, method: str, status: int, seconds: float) -> None:
    _requests.labels(route, method, status).inc()
    _request_seconds.labels(route).observe(seconds)
    for call in trace.calls:
        outcome = "success" if call.outcome == "success" else "error"
        _calls.labels(call.operation, outcome).inc()
        _call_seconds.labels(call.operation, outcome).observe(call.seconds)
        for result, number in call.results.items():
            _results.labels(call.operation, result).inc(number)


class _Database(Collector):
    """Read when scraped, so these are the same from every replica, and cover the workers."""

    def collect(self) -> Iterator[GaugeMetricFamily]:
        try:
            with translate_errors():
                store.open_store()
                counts, overdue = backlog.counts(), backlog.longest_wait()
        except Failure:
            yield GaugeMetricFamily("memory_database_up", "Whether the database answers.", 0)
            return
        yield GaugeMetricFamily("memory_database_up", "Whether the database answers.", 1)
        jobs = GaugeMetricFamily("memory_jobs", "Jobs that are not done.", labels=["kind", "state"])
        for labels, number in counts.items():
            jobs.add_metric(labels, number)
        yield jobs
        yield GaugeMetricFamily(
            "memory_job_wait_seconds", "How long the most overdue job has waited.", overdue
        )


@require_safe
def scrape(request: HttpRequest) -> HttpResponse:
    """Under gunicorn each process keeps its numbers in a file, and any of them adds all up."""
    shared = "PROMETHEUS_MULTIPROC_DIR" in os.environ
    counted = MultiProcessCollector(None) if shared else _own  # type: ignore[no-untyped-call]
    text = b"".join(prometheus.generate_latest(source) for source in (counted, _Database()))
    return HttpResponse(text, content_type=prometheus.CONTENT_TYPE_PLAIN_0_0_4)
