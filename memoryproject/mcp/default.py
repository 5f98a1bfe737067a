"""The toolset that is served unless another is asked for."""

from memoryproject.mcp import apps
from memoryproject.mcp.toolsets import DEFAULT
from memoryproject.toolsets.declaration import APPS, TASKS, Channel, Tool, Toolset

INSTRUCTIONS = (
    "Long-term memory. Call assemble_context before answering anything that may depend on earlier "
    "conversations, and ingest what is worth keeping: decisions, preferences, facts and promises. "
    "When something changes, ingest the new statement; the old one is kept as history."
)


def toolset(channel: Channel) -> Toolset:
    return Toolset(
        name=DEFAULT,
        instructions=INSTRUCTIONS,
        tools=_tools,
        resources=apps.RESOURCES,
        extensions=[TASKS, APPS],
    )


def _tools() -> list[Tool]:
    from memoryproject.toolsets.native import TOOLS

    return [
        Tool(operation, idempotent=False, meta=apps.VIEW) if name in apps.TOOLS else Tool(operation)
        for name, operation in TOOLS.items()
    ]
