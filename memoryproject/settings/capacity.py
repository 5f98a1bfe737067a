"""How much a process takes on, and the default plan's limits."""

from memoryproject.settings import environment, machine
from memoryproject.settings.core import EMBEDDED


def _limit(name: str, default: int) -> int:
    return environment.integer(name, default, least=0)


DEFAULT_PLAN = {
    "stored_bytes": _limit("MEMORY_MCP_HTTP_MAX_INGESTED_BYTES", 256 * 2**20),
    "episodes": _limit("MEMORY_MCP_HTTP_MAX_EPISODE_COUNT", 100_000),
    "ingests_per_minute": _limit("MEMORY_MCP_HTTP_INGEST_PER_MINUTE", 300),
    "concurrent_requests": _limit("MEMORY_MCP_HTTP_PER_TENANT_REQUEST_CONCURRENCY", 16),
    "concurrent_extractions": _limit("MEMORY_MCP_HTTP_EXTRACTION_CONCURRENCY", 4),
    "app_sessions": _limit("MEMORY_MCP_HTTP_MAX_OPEN_APP_SESSIONS", 32),
    "keys": _limit("MEMORY_MCP_HTTP_MAX_ACTIVE_API_KEYS", 10),
}

REQUEST_LIMIT = environment.integer("MEMORY_MCP_HTTP_GLOBAL_REQUEST_LIMIT", 256)
# On a laptop, memory matters more than throughput.
WEB_PROCESSES = environment.integer("WEB_CONCURRENCY", 1 if EMBEDDED else machine.web_processes())
POOL_SIZE = environment.integer("MEMORY_DATABASE_CONNECTIONS", max(8, 20 // WEB_PROCESSES), least=8)
SHUTDOWN_GRACE_SECONDS = environment.integer("MEMORY_MCP_HTTP_SHUTDOWN_GRACE_SECS", 30)
REQUEST_DEADLINE_SECONDS = environment.integer("MEMORY_MCP_HTTP_REQUEST_DEADLINE_SECS", 120)
DATABASE_TIMEOUT_SECONDS = environment.integer("MEMORY_DATABASE_TIMEOUT_SECS", 120)
