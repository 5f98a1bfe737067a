"""How soon `memory_mcp serve` answers a host that has just started it."""

import json
import subprocess
import time
from statistics import median

from benchmarks.harness.processes import resident_mb
from benchmarks.harness.server import COMMAND, REVISION, Tenant, content_of, message

STARTS = 3
INITIALIZED = json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}).encode()


def start_up(tenant: Tenant, query: str, note: str) -> dict[str, float]:
    runs = [_once(tenant, query, f"{note} ({number})") for number in range(STARTS)]
    return {name: median(run[name] for run in runs) for name in runs[0]}


def _once(tenant: Tenant, query: str, note: str) -> dict[str, float]:
    started = time.perf_counter()
    with subprocess.Popen(
        [COMMAND, "serve", "--tenant", tenant.slug],
        env=tenant.server.env,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:

        def exchange(*lines: bytes) -> str:
            process.stdin.write(b"\n".join(lines) + b"\n")
            process.stdin.flush()
            return process.stdout.readline().decode()

        client = {"name": "benchmark", "version": "1"}
        hello = message("initialize", protocolVersion=REVISION, capabilities={}, clientInfo=client)
        if "result" not in json.loads(exchange(hello)):
            raise SystemExit("The stdio handshake was refused.")
        figures = {"start_seconds": time.perf_counter() - started}
        recall = message("tools/call", name="assemble_context", arguments={"query": query})
        content_of(exchange(INITIALIZED, recall))
        figures["first_recall_seconds"] = time.perf_counter() - started
        # Memory is read once a write has been processed too, so that every model is loaded.
        content_of(exchange(message("tools/call", name="extract", arguments={"content": note})))
        return figures | {"stdio_mb": resident_mb(process.pid)}
