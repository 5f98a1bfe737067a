"""What holds for every toolset."""

import json

import anyio
import httpx2
import pytest
from jsonschema import Draft202012Validator
from mcp import Client
from mcp.shared.exceptions import MCPError

from memoryproject.mcp.access import Access
from memoryproject.mcp.server import build_server
from memoryproject.mcp.toolsets import MODULES, load
from memoryproject.toolsets.declaration import Channel, Prompt, Toolset
from tests.memoryproject.mcp.clients import connected

REFUSED_BY_CLIENTS = {"$ref", "$defs", "anyOf", "oneOf", "allOf"}


def talk(toolset, conversation, caller=None):
    access = Access(lambda: caller.principal, read_only=False)

    async def run():
        async with Client(build_server(toolset, lambda context: access)) as mcp:
            return await conversation(mcp)

    return anyio.run(run)


def faults_in(schema, place):
    if schema.keys() & REFUSED_BY_CLIENTS or schema.get("default", "") is None:
        yield f"{place}: {json.dumps(schema)}"
    elif not isinstance(schema.get("type"), str) or schema["type"] == "null":
        yield f"{place}: has not exactly one type"
    inner = schema.get("properties", {}) | {
        key: schema[key] for key in ("items", "additionalProperties") if schema.get(key)
    }
    for name, part in inner.items():
        if part is not True:
            yield from faults_in(part, f"{place}.{name}")


@pytest.mark.parametrize("stdio", [True, False])
@pytest.mark.parametrize("name", MODULES)
def test_schemas_are_portable(name, stdio):
    tools = talk(load(name, Channel(stdio)), lambda mcp: mcp.list_tools()).tools
    assert tools
    for tool in tools:
        for schema in (tool.input_schema, tool.output_schema):
            Draft202012Validator.check_schema(schema)
            assert list(faults_in(schema, tool.name)) == []


@pytest.mark.parametrize("form", [{"$ref": "#"}, {"type": ["string", "null"]}, {}])
def test_the_check_of_portability_can_fail(form):
    schema = {"type": "array", "items": {"type": "object", "properties": {"name": form}}}
    assert list(faults_in(schema, "tool"))


def test_the_default_is_the_eight_tools_and_another_is_chosen_by_address(site, owner):
    key = owner.key()

    async def names(toolset):
        async with connected(site, key, toolset) as mcp:
            return [tool.name for tool in (await mcp.list_tools()).tools]

    assert anyio.run(names, "") == [
        *("ingest", "extract", "resolve", "assemble_context", "explain", "invalidate"),
        *("open_app", "app_command"),
    ]
    assert "memory_search" in anyio.run(names, "notes")
    headers = {"Authorization": f"Bearer {key}"}
    refused = httpx2.post(f"{site}/mcp?toolset=nots", headers=headers, json={}, trust_env=False)
    assert (refused.status_code, "notes" in refused.json()["error"]) == (400, True)


def test_a_prompt_checks_its_arguments():
    def greet(name, manner="warmly"):
        """Greet someone."""
        return f"Greet {name} {manner}."

    async def conversation(mcp):
        (listed,) = (await mcp.list_prompts()).prompts
        assert [argument.required for argument in listed.arguments] == [True, False]
        filled = await mcp.get_prompt("greet", {"name": "Ada", "manner": ""})
        assert filled.messages[0].content.text == "Greet Ada warmly."
        for given, message in [({}, "name: is required"), ({"nmae": "Ada"}, "name, manner")]:
            with pytest.raises(MCPError, match=message):
                await mcp.get_prompt("greet", given)

    talk(Toolset(name="greeting", instructions="", tools=[], prompts=[Prompt(greet)]), conversation)
