"""The memory that hooks talk to: a server if one is named, and otherwise the local store."""

import os
import re
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from accounts.errors import Failure, Misconfigured, Unavailable
from memoryproject.datafolder.spool import Memory, local_name, remote_name

if TYPE_CHECKING:
    import httpx2

    from accounts.principal import Principal

URL, KEY = "MEMORY_MCP_URL", "MEMORY_MCP_API_KEY"
REQUEST_SECONDS = 30
_starting_django = threading.Lock()


def chosen_memory(tenant: str) -> Memory:
    if not (url := server_url()):
        return LocalMemory(tenant)
    key = os.environ.get(KEY, "").strip()
    if not re.fullmatch(r"[!-~]+", key):
        raise Misconfigured(
            f"{KEY}: must hold a key, since {URL} is set.",
            guidance="Make one on the server with `memory_mcp keys create`.",
        )
    return RemoteMemory(url, key)


def server_url() -> str:
    url = os.environ.get(URL, "").strip().rstrip("/").removesuffix("/mcp").removesuffix("/api/v1")
    if url and not re.fullmatch(r"https?://[^\s/@?#]+(?:/[^\s?#]*)?", url):
        raise Misconfigured(f"{URL}: must look like https://memory.example.com.")
    return url


@dataclass(frozen=True)
class RemoteMemory:
    url: str
    key: str = field(repr=False)

    @property
    def name(self) -> str:
        return remote_name(self.url, self.key)

    def call(self, tool: str, arguments: Mapping[str, Any]) -> Mapping[str, Any]:
        import httpx2

        try:
            response = self._client.post(f"{self.url}/api/v1/{tool}", json=arguments)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise Unavailable(
                f"{URL}: {self.url} does not answer: {error}.",
                guidance="Check the address, and that the server is running.",
            ) from error
        return self._reply(response)

    def finish(self) -> None:
        """The server has its own worker."""

    @cached_property
    def _client(self) -> "httpx2.Client":
        import httpx2

        headers = {"Authorization": f"Bearer {self.key}"}
        return httpx2.Client(headers=headers, timeout=REQUEST_SECONDS)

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
        caller = self._caller
        from memoryproject.toolsets.native import OPERATIONS

        reply: Mapping[str, Any] = OPERATIONS[tool](caller, arguments)
        return reply

    def finish(self) -> None:
        tenant_id = self._caller.tenant_id
        from memoryproject.operations.framework.errors import translate_errors
        from memoryproject.operations.jobs import runner

        with translate_errors():
            while runner.work(tenant_id):
                pass

    @cached_property
    def _caller(self) -> "Principal":
        start_django()
        from accounts.tenants import owner_of, principal_of
        from memoryproject.operations.framework.errors import translate_errors
        from memoryproject.operations.jobs import jobs
        from memoryproject.server import store

        jobs.keep_work_here(lambda tenant_id: None)
        with translate_errors():
            store.open_store()
            return principal_of(owner_of(self.tenant))


def start_django() -> None:
    import django
    from django.apps import apps

    with _starting_django:
        if not apps.ready:
            django.setup()
