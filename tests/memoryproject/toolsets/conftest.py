"""The official MCP client, made blocking, on a server in this process or on the real command."""

from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

import pytest
from anyio.from_thread import BlockingPortal, start_blocking_portal
from django.test import override_settings
from mcp import Client

from memoryproject.mcp.access import Access
from memoryproject.mcp.server import build_server
from memoryproject.mcp.toolsets import load
from memoryproject.toolsets.declaration import Channel


@dataclass
class Session:
    portal: BlockingPortal
    client: Client

    def __call__(self, tool, **arguments):
        called = self.ask("call_tool", tool, arguments)
        assert not called.is_error, called.structured_content
        return called.structured_content

    def refusal(self, tool, **arguments):
        called = self.ask("call_tool", tool, arguments)
        assert called.is_error, called.structured_content
        return called.structured_content

    def ask(self, method, *arguments):
        return self.portal.call(partial(getattr(self.client, method), *arguments))


@pytest.fixture
def session_with():
    """Takes whatever the client can connect to."""
    with start_blocking_portal() as portal, ExitStack() as stack:

        def open_session(server):
            client = stack.enter_context(portal.wrap_async_context_manager(Client(server)))
            return Session(portal, client)

        yield open_session


@pytest.fixture
def connect(session_with):
    def open_toolset(name, caller):
        who = caller.principal
        access = Access(lambda: who, who.read_only)
        return session_with(build_server(load(name, Channel(stdio=who.is_local)), lambda _: access))

    return open_toolset


@pytest.fixture
def vault(tmp_path, owner):
    """A folder that is the vault of `owner.but(is_local=True)`."""
    root = tmp_path.resolve() / ".memory"
    (root / "memory").mkdir(parents=True)
    with override_settings(VAULT=str(root)):
        yield root
