"""The tasks extension: a client that declares it gets a task from `extract`, and polls.

The operations are imported when they are called, so that the handshake does not wait for them.
"""

from collections.abc import Sequence
from typing import Any

import mcp_types as types
from mcp import Method
from mcp.server.context import CallNext, HandlerResult
from mcp.server.extension import Extension, MethodBinding
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from accounts.errors import Failure
from memoryproject.mcp.access import AccessOf, Context
from memoryproject.mcp.tools import tool_result
from memoryproject.operations.framework.declaration import Operation
from memoryproject.toolsets.declaration import TASKS, Answer

POLL_INTERVAL_MS = 500


class TaskParams(types.RequestParams):
    task_id: str


class UpdateParams(TaskParams):
    input_responses: dict[str, Any]


class Task(types.Result):
    """The SDK's own task types are those of revision 2025-11-25, which differ."""

    result_type: str = "complete"
    task_id: str
    status: str
    status_message: str
    created_at: str
    last_updated_at: str
    ttl_ms: int
    poll_interval_ms: int
    result: types.CallToolResult | None = None


GET = Method("tasks/get", TaskParams, Task, name_param="taskId")
UPDATE = Method("tasks/update", UpdateParams, types.Result, name_param="taskId")
CANCEL = Method("tasks/cancel", TaskParams, types.Result, name_param="taskId")


class Tasks(Extension):
    identifier = TASKS

    def __init__(self, access_of: AccessOf) -> None:
        self._access_of = access_of

    def methods(self) -> Sequence[MethodBinding]:
        modern = frozenset(MODERN_PROTOCOL_VERSIONS)
        return [
            GET.server_binding(self._get, protocol_versions=modern),
            UPDATE.server_binding(self._update, protocol_versions=modern),
            CANCEL.server_binding(self._cancel, protocol_versions=modern),
        ]

    async def intercept_tool_call(
        self, params: types.CallToolRequestParams, ctx: Context, call_next: CallNext
    ) -> HandlerResult:
        arguments = params.arguments or {}
        # Labels are looked for by the call that names them, and no job knows of them.
        if params.name != "extract" or arguments.get("zero_shot_labels") or not declares(ctx):
            return await call_next(ctx)
        from memoryproject.operations.write.extraction_tasks import start_extraction

        try:
            started = await self._access_of(ctx).run(
                lambda caller: start_extraction(caller, arguments)
            )
        except Failure as failure:
            return tool_result(failure.reply(), is_error=True)
        return _task(started).model_copy(update={"result_type": "task"})

    async def _get(self, context: Context, params: TaskParams) -> Task:
        from memoryproject.operations.write.extraction_tasks import poll_extraction

        return _task(await self._run(poll_extraction, context, params))

    async def _update(self, context: Context, params: UpdateParams) -> types.Result:
        """Our tasks ask for no input, and answers to what was not asked are ignored."""
        await self._get(context, params)
        return types.Result()

    async def _cancel(self, context: Context, params: TaskParams) -> types.Result:
        from memoryproject.operations.write.extraction_tasks import cancel_extraction

        await self._run(cancel_extraction, context, params)
        return types.Result()

    async def _run(self, action: Operation[Any, Any], context: Context, params: TaskParams) -> Any:
        require_declared(context)
        return await self._access_of(context).answer(
            lambda caller: action(caller, {"task_id": params.task_id})
        )


def declares(context: Context) -> bool:
    capabilities = context.session.client_capabilities
    declared = capabilities and TASKS in (capabilities.extensions or {})
    return bool(declared) and context.protocol_version in MODERN_PROTOCOL_VERSIONS


def require_declared(context: Context) -> None:
    if not declares(context):
        raise MCPError(
            types.MISSING_REQUIRED_CLIENT_CAPABILITY,
            f"Declare the extension {TASKS} to use tasks.",
            {"requiredCapabilities": {"extensions": {TASKS: {}}}},
        )


def _task(progress: Answer) -> Task:
    return Task(
        task_id=progress["task_id"],
        status=progress["status"],
        status_message=progress["message"],
        created_at=progress["created_at"],
        last_updated_at=progress["updated_at"],
        ttl_ms=progress["ttl_ms"],
        poll_interval_ms=POLL_INTERVAL_MS,
        result=tool_result(progress["reply"]) if "reply" in progress else None,
    )
