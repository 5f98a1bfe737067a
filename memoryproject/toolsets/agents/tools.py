"""The tools of agent-memory: the operations in `operations.agents`, spelled in camelCase."""

import re
from functools import cached_property
from typing import Any

from pydantic import ConfigDict
from pydantic.alias_generators import to_camel

from accounts.error_reply import ErrorReply
from accounts.errors import Failure
from accounts.principal import Principal
from memoryproject.operations.framework.declaration import Operation
from memoryproject.operations.framework.schemas import Schema
from memoryproject.toolsets.agents import erasure, memories, progress, registry
from memoryproject.toolsets.agents.configuration import get_config
from memoryproject.toolsets.agents.provenance import get_memory_provenance
from memoryproject.toolsets.agents.remembering import remember
from memoryproject.toolsets.agents.tenancy import create_tenant
from memoryproject.toolsets.declaration import Channel, Tool, Toolset

INSTRUCTIONS = (
    "Long-term memory for agents. Call create_agent once, with an externalRef to get the same id "
    "again; then remember what happens, and recall before answering. tenantId may be left out."
)
# Each call of these, without a reference or key of the caller's, makes another record.
ADDING = (registry.create_agent, registry.create_thread, remember)
OTHERS = (
    memories.list_memories,
    memories.recall,
    get_memory_provenance,
    progress.list_projection_checkpoints,
    progress.list_projection_runs,
    progress.list_leases,
    get_config,
    erasure.export_tenant,
    erasure.delete_tenant,
)


class _InCamelCase(Operation[Any, Any]):
    """Declared fields are renamed. What is inside a payload or metadata is the caller's own."""

    def __call__(self, caller: Principal, raw: object) -> Any:
        return _renamed(super().__call__(caller, raw), self._declared.reply_schema)

    @cached_property
    def _declared(self) -> Operation[Any, Any]:
        return Operation(self.run, self.writes, self.destructive, self.per_user)

    @cached_property
    def arguments(self) -> type[Any]:
        declared = self._declared.arguments
        config = ConfigDict(alias_generator=to_camel)
        return type(declared.__name__, (declared,), {"model_config": config})

    @cached_property
    def reply_schema(self) -> Schema:
        return _renamed_schema(self._declared.reply_schema)


def toolset(channel: Channel) -> Toolset:
    operations: list[Operation[Any, Any]] = [create_tenant, *ADDING, *OTHERS]
    return Toolset(
        name="agents",
        instructions=INSTRUCTIONS,
        tools=[
            Tool(
                _InCamelCase(each.run, each.writes, each.destructive, each.per_user),
                idempotent=each not in ADDING,
            )
            for each in operations
        ],
        refusal=_refusal,
    )


def _renamed(value: Any, schema: Schema) -> Any:
    if "items" in schema:
        return [_renamed(item, schema["items"]) for item in value]
    if fields := schema.get("properties"):
        return {to_camel(name): _renamed(item, fields[name]) for name, item in value.items()}
    return value


def _renamed_schema(schema: Schema) -> Schema:
    if "items" in schema:
        return schema | {"items": _renamed_schema(schema["items"])}
    if fields := schema.get("properties"):
        properties = {to_camel(name): _renamed_schema(field) for name, field in fields.items()}
        required = [*map(to_camel, schema.get("required", ()))]
        return schema | {"properties": properties, "required": required}
    return schema


def _refusal(failure: Failure) -> ErrorReply:
    """An error begins with the argument that it is about, unless that is the very mistake."""
    reply = failure.reply()
    reply["error"] = re.sub(
        r"^\w+(?=: (?!is not an argument))", lambda name: to_camel(name[0]), reply["error"]
    )
    return reply
