from contextlib import AbstractContextManager, ExitStack
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import connections

from accounts.members import address, links
from accounts.models import Membership
from accounts.tenants import principal_of
from memoryproject.management import base
from memoryproject.operations.accounts.keys import first_key
from memoryproject.server import store
from memoryproject.server.up import listen, supervise

WELCOME = """
Memory MCP is starting.

  MCP address  {url}/mcp
  Key          {key_line}
  Sign in      {link_line}

Try it:

  curl {url}/api/v1/ingest -H "Authorization: Bearer {key}" \\
    -H 'Content-Type: application/json' -d '{{"content": "The spare key is under the blue pot."}}'
"""


class Command(base.Command):
    help = "Run the database, the web server and a worker, until SIGTERM or Ctrl-C."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8080)
        base.add_tenant_flag(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        watchers = _watchers(options["tenant"])
        with listen(options["host"], options["port"]) as listener:
            store.migrate_apart()
            store.open_store()
            host, port = listener.getsockname()[:2]
            host = {"0.0.0.0": "127.0.0.1", "::": "[::1]", "::1": "[::1]"}.get(host, host)
            address.listening_at(f"http://{host}:{port}")
            self.stderr.write(_welcome(base.owner(options["tenant"], create=True)), str)
            connections.close_all()
            with ExitStack() as running:
                for watcher in watchers:
                    running.enter_context(watcher)
                supervise(listener)
        store.close_store()


def _watchers(tenant: str) -> list[AbstractContextManager[object]]:
    """Their code takes 20 MB, so it is imported only if there is a folder to watch."""
    if not (settings.INBOX or settings.VAULT):
        return []
    from memoryproject.operations.vault.watching import watching
    from memoryproject.server.inbox import Inbox, configured_folder

    return [
        Inbox(configured_folder(), lambda: base.caller(tenant)),
        # As a key would see it: the working folder is no concern of a web server's.
        watching(lambda: principal_of(base.owner(tenant))),
    ]


def _welcome(owner: Membership) -> str:
    url, key = address.public_url(), first_key(owner)
    link_line = f"{url}/account/login/"
    if settings.EMBEDDED:  # Elsewhere this text is likely to end up in a shared log.
        link_line = (
            f"{links.new_link(owner)}\n{'':15}(works once; `memory_mcp sign-in` prints another)"
        )
    key_line = f"{key} (shown only now)" if key else "`memory_mcp keys create` makes another"
    return WELCOME.format(url=url, key=key or "$KEY", key_line=key_line, link_line=link_line)
