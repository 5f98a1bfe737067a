"""Listing and calling a toolset's tools."""

from functools import cached_property

import mcp_types as types
from mcp.shared.exceptions import MCPError

from accounts.errors import Failure
from memoryproject.mcp.access import AccessOf, Context
from memoryproject.operations.framework.replies import compact_json
from memoryproject.operations.framework.schemas import Schema, portable_schema
from memoryproject.toolsets.declaration import Answer, Tool, Toolset


class Tools:
    def __init__(self, toolset: Toolset, access_of: AccessOf) -> None:
        self._toolset, self._access_of = toolset, access_of

    @property
    def _tools(self) -> dict[str, Tool]:
        return self._toolset.by_name

    async def list(
        self, context: Context, params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        read_only = self._access_of(context).read_only
        return types.ListToolsResult(
            tools=[
                described
                for described in self._described
                if not (read_only and self._tools[described.name].operation.writes)
            ]
        )

    async def call(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if (tool := self._tools.get(params.name)) is None:
            names = ", ".join(self._tools)
            raise MCPError(types.INVALID_PARAMS, f"Unknown tool. The tools: {names}.")
        try:
            answer = await self._access_of(context).run(
                lambda caller: tool.operation(caller, params.arguments or {})
            )
        except Failure as failure:
            return tool_result(self._toolset.refusal(failure), is_error=True)
        return tool_result(answer, tool.text(answer))

    def input_schema(self, name: str) -> Schema | None:
        return self._tools[name].operation.input_schema if name in self._tools else None

    @cached_property
    def _described(self) -> tuple[types.Tool, ...]:
        refusal = portable_schema(self._toolset.refusal_type)
        return tuple(_describe(tool, refusal) for tool in self._tools.values())


def tool_result(answer: Answer, text: str = "", *, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(
        content=[types.TextContent(text=text or compact_json(answer))],
        structured_content=answer,
        is_error=is_error,
    )


def _describe(tool: Tool, refusal: Schema) -> types.Tool:
    operation = tool.operation
    # Some clients check an error against the output schema too, so it admits both shapes.
    either = operation.reply_schema.get("properties", {}) | refusal["properties"]
    return types.Tool(
        name=operation.name,
        title=operation.name.replace("_", " ").capitalize(),
        description=tool.description,
        input_schema=tool.input_schema,
        output_schema={"type": "object", "properties": either},
        annotations=types.ToolAnnotations(
            read_only_hint=not (operation.writes or operation.destructive),
            destructive_hint=operation.destructive,
            idempotent_hint=tool.idempotent,
            open_world_hint=False,
        ),
        _meta=dict(tool.meta) if tool.meta else None,
    )
