"""Listing and filling in a toolset's prompts."""

import mcp_types as types
from mcp.shared.exceptions import MCPError

from memoryproject.mcp.access import Context
from memoryproject.toolsets.declaration import Toolset


class Prompts:
    def __init__(self, toolset: Toolset) -> None:
        self._prompts = {prompt.name: prompt for prompt in toolset.prompts}

    async def list(
        self, context: Context, params: types.PaginatedRequestParams | None
    ) -> types.ListPromptsResult:
        return types.ListPromptsResult(
            prompts=[
                types.Prompt(
                    name=prompt.name,
                    description=prompt.description,
                    arguments=[
                        types.PromptArgument(name=name, required=required)
                        for name, required in prompt.arguments.items()
                    ],
                )
                for prompt in self._prompts.values()
            ]
        )

    async def get(
        self, context: Context, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        if (prompt := self._prompts.get(params.name)) is None:
            names = ", ".join(self._prompts) or "none"
            raise MCPError(types.INVALID_PARAMS, f"Unknown prompt. The prompts: {names}.")
        given = {name: value for name, value in (params.arguments or {}).items() if value.strip()}
        if given.keys() - prompt.arguments.keys():
            names = ", ".join(prompt.arguments) or "none"
            raise MCPError(types.INVALID_PARAMS, f"Unknown argument. The arguments: {names}.")
        for name, required in prompt.arguments.items():
            if required and name not in given:
                raise MCPError(types.INVALID_PARAMS, f"{name}: is required.")
        text = types.TextContent(text=prompt.write(**given))
        return types.GetPromptResult(
            description=prompt.description,
            messages=[types.PromptMessage(role="user", content=text)],
        )
