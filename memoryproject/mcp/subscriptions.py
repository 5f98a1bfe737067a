"""`subscriptions/listen`: tells a client when a resource that it may read has changed.

Writes happen in other processes, and LISTEN does not pass through PgBouncer, so each stream polls.
It reads its resources as its caller and compares them, so a write that the caller may not see
makes no sound.
"""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import monotonic

import anyio
import mcp_types as types
from mcp.shared.subscriptions import (
    SUBSCRIPTION_ID_META_KEY,
    ResourceUpdated,
    event_to_notification,
)
from sse_starlette.sse import AppStatus

from accounts.errors import Failure, Forbidden, Invalid, NotFound, QuotaExceeded, TooLarge
from accounts.principal import Principal
from memoryproject.mcp.access import Access, AccessOf, Context, protocol_error
from memoryproject.mcp.resources import Resources
from memoryproject.mcp.tasks import require_declared
from memoryproject.operations.framework.change_token import change_token
from memoryproject.server.threads import in_thread

POLL_SECONDS = 1.0
RECHECK_SECONDS = 30.0
# A stream whose resources are slow to read rests this many times as long as it worked.
REST = 5
MAX_RESOURCES = 32
MAX_STREAMS, MAX_STREAMS_OF_A_TENANT = 128, 32

_streams: Counter[int] = Counter()  # this process's, by tenant


@dataclass
class _Watch:
    resources: Resources
    access: Access
    caller: Principal
    digests: dict[str, bytes] = field(default_factory=dict)
    change_token: object = None
    checked_at: float = 0.0

    def start(self, uris: Sequence[str]) -> None:
        self.change_token, self.checked_at = change_token(self.caller), monotonic()
        self.digests = self._read(uris)

    def changes(self) -> list[str]:
        """A resource that can no longer be read has changed for the last time."""
        now, began = change_token(self.caller), monotonic()
        if now == self.change_token and began < self.checked_at + RECHECK_SECONDS:
            return []
        self.caller = self.access.identify_again()
        before, self.digests = self.digests, self._read(list(self.digests))
        self.change_token, self.checked_at = now, began
        return [uri for uri, digest in before.items() if self.digests.get(uri) != digest]

    def _read(self, uris: Sequence[str]) -> dict[str, bytes]:
        digests = {}
        for uri in dict.fromkeys(uris):
            try:
                text = self.resources.contents(self.caller, uri)[-1].text
            except (NotFound, Forbidden, Invalid, TooLarge):
                continue
            digests[uri] = hashlib.sha256(text.encode()).digest()
        return digests


class Subscriptions:
    def __init__(self, resources: Resources, access_of: AccessOf) -> None:
        self._resources, self._access_of = resources, access_of

    async def listen(
        self, context: Context, params: types.SubscriptionsListenRequestParams
    ) -> types.SubscriptionsListenResult:
        if (context.params or {})["notifications"].get("taskIds"):
            require_declared(context)  # The specification asks this even of us, who only poll.
        access = self._access_of(context)
        uris = params.notifications.resource_subscriptions or []
        if len(uris) > MAX_RESOURCES:
            refusal = TooLarge(f"resourceSubscriptions: a stream takes {MAX_RESOURCES} at most.")
            raise protocol_error(refusal)
        watch = _Watch(self._resources, access, await access.answer(lambda caller: caller))
        meta = {SUBSCRIPTION_ID_META_KEY: context.request_id}

        async def send(notification: types.ServerNotification) -> None:
            await context.session.send_notification(notification, context.request_id)

        with _stream_of(watch.caller.root_id, access):
            await access.answer(lambda caller: watch.start(uris))
            honoured = types.SubscriptionFilter(resource_subscriptions=list(watch.digests) or None)
            agreed = types.SubscriptionsAcknowledgedNotificationParams(
                notifications=honoured, _meta=meta
            )
            await send(types.SubscriptionsAcknowledgedNotification(params=agreed))
            rest = POLL_SECONDS
            # The flag says that uvicorn was told to stop, and is waiting for its connections.
            while watch.digests and not AppStatus.should_exit:
                await anyio.sleep(rest)
                began = monotonic()
                for uri in await _changes(watch):
                    await send(event_to_notification(ResourceUpdated(uri), meta))
                rest = min(max(POLL_SECONDS, REST * (monotonic() - began)), 10 * POLL_SECONDS)
        return types.SubscriptionsListenResult(_meta=meta)


async def _changes(watch: _Watch) -> list[str]:
    try:
        return await in_thread(watch.changes)
    except Failure as failure:
        if failure.retryable:
            return []  # Nothing was sent and nothing forgotten, so a later poll makes up for it.
        raise protocol_error(failure) from None


@contextmanager
def _stream_of(tenant_id: int, access: Access) -> Iterator[None]:
    if _streams.total() >= MAX_STREAMS or _streams[tenant_id] >= MAX_STREAMS_OF_A_TENANT:
        refusal = QuotaExceeded(
            f"A process serves {MAX_STREAMS} streams, {MAX_STREAMS_OF_A_TENANT} for one tenant.",
            guidance="Close a stream, or watch several resources on one.",
        )
        access.failed(refusal)
        raise protocol_error(refusal)
    _streams[tenant_id] += 1
    try:
        yield
    finally:
        _streams[tenant_id] -= 1
        if not _streams[tenant_id]:
            del _streams[tenant_id]
