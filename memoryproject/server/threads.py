"""The crossing from an event loop to the service layer, which blocks."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TypeVar

from django.conf import settings
from django.db import connection

from accounts import timeouts
from memoryproject.operations.framework.errors import translate_errors
from memoryproject.server import store

Result = TypeVar("Result")
# Threads are made as needed. With fewer, one tenant's waiting writers could take them all.
_threads = ThreadPoolExecutor(settings.REQUEST_LIMIT, thread_name_prefix="operation")


async def in_thread(work: Callable[[], Result]) -> Result:
    """Raises nothing but a `Failure`, and gives the database connection back."""

    own = timeouts.Call()  # Unless it is part of an HTTP request, with its call and deadline.

    def guarded() -> Result:
        timeouts.call.set(timeouts.call.get() or own)
        with translate_errors():
            try:
                store.open_store()
                return work()
            finally:
                connection.close()

    running = asyncio.get_running_loop().run_in_executor(_threads, copy_context().run, guarded)
    try:
        if timeouts.call.get() is None:
            await asyncio.wait([running], timeout=settings.REQUEST_DEADLINE_SECONDS)
            if not (running.done() or own.is_unhurried):
                raise timeouts.past_deadline()
        return await running
    finally:
        if running.cancel() or running.cancelled():
            own.abandon()
