"""A toolset as an MCP server, whatever the transport."""

from importlib.metadata import version
from typing import Any

import mcp_types as types
from mcp.server import apply_extensions
from mcp.server.lowlevel import Server
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from memoryproject.mcp.access import AccessOf
from memoryproject.mcp.prompts import Prompts
from memoryproject.mcp.resources import Resources
from memoryproject.mcp.subscriptions import Subscriptions
from memoryproject.mcp.tasks import Tasks
from memoryproject.mcp.tools import Tools
from memoryproject.toolsets.declaration import APP_HTML, APPS, TASKS, Toolset


class _Server(Server[Any]):
    def get_capabilities(self, *args: Any, **kwargs: Any) -> types.ServerCapabilities:
        """The SDK would promise lists that change, and tasks to revisions that cannot have them."""
        capabilities = super().get_capabilities(*args, **kwargs)
        for listed in (capabilities.tools, capabilities.resources, capabilities.prompts):
            if listed:
                listed.list_changed = False
        if kwargs.get("protocol_version") not in MODERN_PROTOCOL_VERSIONS:
            offered = capabilities.extensions or {}
            capabilities.extensions = {key: offered[key] for key in offered if key != TASKS} or None
        return capabilities


def build_server(toolset: Toolset, access_of: AccessOf) -> Server[Any]:
    tools, resources = Tools(toolset, access_of), Resources(toolset, access_of)
    prompts = Prompts(toolset)
    server = _Server(
        "memory_mcp",
        title="Memory MCP",
        version=version("memory-mcp"),
        instructions=toolset.instructions,
        on_list_tools=tools.list,
        on_call_tool=tools.call,
        get_tool_input_schema=tools.input_schema,
        on_list_resources=resources.list,
        on_list_resource_templates=resources.list_templates,
        on_read_resource=resources.read,
        on_list_prompts=prompts.list,
        on_get_prompt=prompts.get,
        on_subscriptions_listen=Subscriptions(resources, access_of).listen,
    )
    if APPS in toolset.extensions:
        server.extensions[APPS] = {"mimeTypes": [APP_HTML]}
    if TASKS in toolset.extensions:
        apply_extensions(server, [Tasks(access_of)])
    return server
