"""The toolsets by name. Each is imported only when it is asked for."""

from functools import cache
from importlib import import_module

from accounts.errors import Invalid
from memoryproject.toolsets.declaration import Channel, Toolset

DEFAULT = "default"
# Each module has a function `toolset(channel: Channel) -> Toolset`.
MODULES = {
    DEFAULT: "memoryproject.mcp.default",
    "projects": "memoryproject.toolsets.projects",
    "agents": "memoryproject.toolsets.agents.tools",
    "notes": "memoryproject.toolsets.notes.tools",
}


@cache
def load(name: str, channel: Channel) -> Toolset:
    if name not in MODULES:
        raise Invalid(f"toolset: must be one of {', '.join(MODULES)}.")
    toolset: Toolset = import_module(MODULES[name]).toolset(channel)
    return toolset
