"""The toolset that is served unless another is asked for."""

from memoryproject.mcp import apps
from memoryproject.mcp.listings import LISTINGS
from memoryproject.mcp.toolsets import DEFAULT
from memoryproject.toolsets.declaration import APPS, TASKS, Channel, Tool, Toolset

INSTRUCTIONS = (
    "Long-term memory. Call assemble_context before answering anything that may depend on earlier "
    "conversations, and ingest what is worth keeping: decisions, preferences, facts and promises. "
    "When something changes or was wrong, ingest the new statement with `replaces`; the old one is "
    "kept as history. When told to forget something, invalidate it."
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
        Tool(
            operation,
            idempotent=name not in apps.TOOLS,
            meta=apps.VIEW if name in apps.TOOLS else None,
            listing=LISTINGS[name],
        )
        for name, operation in TOOLS.items()
    ]
