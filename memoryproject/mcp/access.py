"""Who is calling, whatever the transport."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError

from accounts.errors import Failure, Forbidden, QuotaExceeded, Unauthenticated
from accounts.principal import Principal
from memoryproject.server.threads import in_thread
from memoryproject.toolsets.declaration import Identify

Context = ServerRequestContext[Any]
Result = TypeVar("Result")


@dataclass(frozen=True)
class Access:
    """Finding out who calls may need the database, so it waits until there is work to do."""

    identify: Identify
    read_only: bool
    # Told of each failure, since over HTTP some are a status instead of a reply.
    failed: Callable[[Failure], None] = lambda failure: None
    # If `identify` remembers its answer, this asks anew.
    recheck: Identify | None = None

    def identify_again(self) -> Principal:
        return (self.recheck or self.identify)()

    async def run(self, work: Callable[[Principal], Result]) -> Result:
        try:
            return await in_thread(lambda: work(self.identify()))
        except Failure as failure:
            self.failed(failure)
            raise

    async def answer(self, work: Callable[[Principal], Result]) -> Result:
        """For requests other than a tool call, whose failures are JSON-RPC errors."""
        try:
            return await self.run(work)
        except Failure as failure:
            raise protocol_error(failure) from None


AccessOf = Callable[[Context], Access]


def protocol_error(failure: Failure) -> MCPError:
    """JSON-RPC has no code for a caller who is refused, so there the HTTP status serves."""
    code = types.INVALID_PARAMS if failure.http_status < 500 else types.INTERNAL_ERROR
    if isinstance(failure, Unauthenticated | Forbidden | QuotaExceeded):
        code = failure.http_status
    return MCPError(code, f"{failure} {failure.guidance}", failure.reply())
