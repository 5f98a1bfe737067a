"""MCP over standard input and output."""

import logging
from contextlib import ExitStack
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import anyio
from anyio import to_thread
from mcp.server.context import CallNext, HandlerResult
from mcp.server.stdio import stdio_server

from accounts.errors import Failure
from memoryproject.mcp.access import Access, Context
from memoryproject.mcp.server import build_server
from memoryproject.operations.framework.errors import translate_errors
from memoryproject.server import store
from memoryproject.toolsets.declaration import Identify, Toolset

logger = logging.getLogger(__name__)
EXIT_TIMEOUT = 10.0
HANDSHAKE = ("initialize", "notifications/initialized", "server/discover", "ping")


def serve(toolset: Toolset, identify: Identify, *, read_only: bool, inbox: Path | None) -> None:
    """Answers the handshake at once. Our own code, the database and the models load meanwhile."""
    access = Access(identify, read_only)
    server = build_server(toolset, lambda context: access)
    store.use_pool()

    def load() -> None:
        """In one thread, since several that import the same modules get in each other's way."""
        import_module("memoryproject.client.hooks.listener")
        import_module("memoryproject.server.inbox")
        import_module("memoryproject.server.background")
        _ = toolset.by_name

    def start(running: ExitStack) -> None:
        from extraction.claims.syntax.parsing import parser_files
        from memoryproject.client.hooks.listener import answering_hooks
        from memoryproject.server.background import BackgroundWorker
        from memoryproject.server.inbox import Inbox
        from retrieval.embedders import embedder

        worker = BackgroundWorker()
        worker.start()
        running.callback(worker.stop, EXIT_TIMEOUT)
        embedder.start()
        parser_files.start()
        running.enter_context(Inbox(inbox, lambda: replace(identify(), repository_project="")))
        if not read_only:
            running.enter_context(toolset.alongside(identify))
            running.enter_context(answering_hooks())

    async def run() -> None:
        started = anyio.Event()

        async def once_started(ctx: Context, call_next: CallNext) -> HandlerResult:
            if ctx.method not in HANDSHAKE:
                await started.wait()
            return await call_next(ctx)

        server.middleware.append(once_started)
        async with stdio_server() as (incoming, outgoing):
            # Only now does a library's stray output go to stderr, so only now may others run.
            with ExitStack() as running:
                async with anyio.create_task_group() as group:
                    options = server.create_initialization_options()
                    group.start_soon(server.run, incoming, outgoing, options)
                    try:
                        with translate_errors():
                            await to_thread.run_sync(load)
                            start(running)
                    except Failure as failure:
                        # Leaving would wait, in silence, for the client to close standard input.
                        logger.error("Background work did not start: %s", failure)
                    started.set()

    anyio.run(run)
