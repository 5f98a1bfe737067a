"""The memory that hooks talk to: a server if one is named, and otherwise the local store."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any

from accounts.errors import Failure, Misconfigured, Unavailable
from accounts.loopback import is_this_machine
from memoryproject.client.hooks.address import URL, server_key, server_url
from memoryproject.datafolder.locations import local_name, remote_name

if TYPE_CHECKING:
    import httpx2

    from accounts.principal import Principal

REQUEST_SECONDS, CONNECT_SECONDS = 30, 3
AWAY_SECONDS = 120  # for which a server that was silent keeps no further prompt waiting
_starting_django = threading.Lock()


def chosen_memory(tenant: str) -> "RemoteMemory | LocalMemory":
    return RemoteMemory(url, server_key()) if (url := server_url()) else LocalMemory(tenant)


@dataclass
class RemoteMemory:
    url: str
    key: str = field(repr=False)
    _away_until: float = field(default=0, init=False)

    @property
    def name(self) -> str:
        return remote_name(self.url, self.key)

    def call(self, tool: str, arguments: Mapping[str, Any]) -> Mapping[str, Any]:
        import httpx2

        if time.monotonic() < self._away_until:
            raise self._no_answer("it timed out a moment ago")
        try:
            response = self._client.post(f"{self.url}/api/v1/{tool}", json=arguments)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            if isinstance(error, httpx2.TimeoutException):
                self._away_until = time.monotonic() + AWAY_SECONDS
            raise self._no_answer(error) from error
        return self._reply(response)

    def finish(self) -> None:
        """The server has its own worker."""

    def _no_answer(self, cause: object) -> Unavailable:
        return Unavailable(
            f"{URL}: {self.url} does not answer: {cause}.",
            guidance="Check the address, and that the server is running.",
        )

    @cached_property
    def _client(self) -> "httpx2.Client":
        import httpx2

        headers = {"Authorization": f"Bearer {self.key}"}
        # Given a transport, the client uses no proxy, which would be sent the key in the clear.
        direct = httpx2.HTTPTransport() if is_this_machine(self.url) else None
        timeout = httpx2.Timeout(REQUEST_SECONDS, connect=CONNECT_SECONDS)
        try:
            return httpx2.Client(headers=headers, timeout=timeout, transport=direct)
        except (ValueError, httpx2.InvalidURL) as error:
            raise Misconfigured(
                "A proxy in the environment must begin with http://, https:// or socks5://.",
                guidance="Check ALL_PROXY, HTTPS_PROXY and HTTP_PROXY, in either case.",
            ) from error

    def _reply(self, response: "httpx2.Response") -> Mapping[str, Any]:
        try:
            body = dict(response.json())
        except (TypeError, ValueError):
            body = {}
        if response.status_code == 200 and "result" in body:
            return body
        # A proxy's limit on the size of a request is as final as ours.
        said = body.get("kind") or ("TooLarge" if response.status_code == 413 else None)
        for kind in Failure.__subclasses__():
            if kind.kind == said:
                error = body.get("error", "The request is too large.")
                raise kind(str(error), guidance=str(body.get("guidance", "")))
        # A captive portal's page, for one, says 200 and has stored nothing.
        raise Unavailable(
            f"{URL}: {self.url} answered {response.status_code}, and not as Memory MCP does.",
            guidance="Check the address. Redirects are not followed.",
        )


@dataclass(frozen=True)
class LocalMemory:
    tenant: str

    @property
    def name(self) -> str:
        return local_name(self.tenant)

    def call(self, tool: str, arguments: Mapping[str, Any]) -> Mapping[str, Any]:
        with self._caller() as caller:
            from memoryproject.toolsets.native import OPERATIONS

            reply: Mapping[str, Any] = OPERATIONS[tool](caller, arguments)
        return reply

    def finish(self) -> None:
        """Processes what was stored, for a process that has no worker."""
        with self._caller() as caller:
            from memoryproject.operations.jobs import runner

            while runner.work(caller.tenant_id):
                pass

    @contextmanager
    def _caller(self) -> Iterator["Principal"]:
        """Each hook has a thread of its own, which gives its connection back."""
        start_django(pooled=True)
        from django.db import connection

        from accounts.tenants import owner_of, principal_of
        from memoryproject.operations.framework.errors import translate_errors
        from memoryproject.server import store

        with translate_errors(), closing(connection):
            store.open_store()
            yield replace(principal_of(owner_of(self.tenant)), is_local=True)


def start_django(*, pooled: bool = False) -> None:
    """In a server it has been started already. Any other process does its own jobs."""
    with _starting_django:
        import django
        from django.apps import apps

        if apps.ready:
            return
        django.setup()
        from memoryproject.operations.jobs import jobs
        from memoryproject.server import store

        jobs.keep_work_here(lambda tenant_id: None)
        if pooled:
            store.use_pool()
            # Under the lock, since threads that import the same modules get in each other's way.
            import_module("memoryproject.toolsets.native")
