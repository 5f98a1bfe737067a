"""Answers a request that has taken too long, and tells its queries when nobody is waiting."""

import asyncio

from django.conf import settings
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from accounts import timeouts
from memoryproject.web.body_limit import is_upload, refuse


def within_deadline(application: ASGIApp) -> ASGIApp:
    """The deadline is for the reply to begin, so it ends no stream or download."""

    async def timed(scope: Scope, receive: Receive, send: Send) -> None:
        call = timeouts.Call(reads=scope["method"] == "GET", is_unhurried=is_upload(scope))
        refusal: asyncio.Task[None] | None = None
        has_replied = False

        def expire() -> None:
            nonlocal refusal
            if not (has_replied or call.is_unhurried):
                call.abandon()
                refusal = asyncio.ensure_future(refuse(send, timeouts.past_deadline()))

        async def listening() -> Message:
            message = await receive()
            if message["type"] == "http.disconnect" and not has_replied:
                call.abandon()
            return message

        async def replying(message: Message) -> None:
            nonlocal has_replied
            if refusal is None:
                has_replied = True
                await send(message)

        timer = asyncio.get_running_loop().call_later(settings.REQUEST_DEADLINE_SECONDS, expire)
        token = timeouts.call.set(call)
        try:
            # Not cancelled at the deadline: Django would block the loop until its thread ended.
            await application(scope, listening, replying)
        finally:
            timeouts.call.reset(token)
            timer.cancel()
            if refusal:
                await refusal

    return timed
