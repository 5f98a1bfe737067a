"""An agent is told that something is wrong, or to forget it; and a person undoes that."""

import json

import anyio
import httpx2
from jsonschema import validate

from memoryproject.toolsets.native import TOOLS
from tests.memoryproject.mcp.clients import connected, result_of


def test_an_agent_corrects_forgets_and_erases_and_rest_undoes_the_first_two(site, owner):
    key = owner.key()

    async def converse():
        async with connected(site, key) as mcp:

            async def call(tool, **arguments):
                return (await mcp.call_tool(tool, arguments)).structured_content

            async def recall(query):
                items = await result_of(mcp, "assemble_context", query=query, budget=2)
                return {item["content"]: item["status"] for item in items}

            async def undo(fact_id):
                asked = {"fact_id": fact_id, "reason": "That was a mistake."}
                async with httpx2.AsyncClient(trust_env=False, timeout=60) as http:
                    headers = {"Authorization": f"Bearer {key}"}
                    undone = await http.post(
                        f"{site}/api/v1/reinstate", json=asked, headers=headers
                    )
                assert undone.json()["result"] == "reinstated"

            old, new = "We test the shop with Jest.", "Swapped Jest for Vitest in the shop."
            await call("extract", content=old)
            stored = await call("ingest", content=new)
            (outdated,) = stored["similar"]
            linked = await call("ingest", content=new, replaces=[outdated["fact_id"]])
            assert (linked["result"], linked["replaced"]) == (stored["result"], [outdated])
            assert await recall("Jest") == {new: "current", old: "past"}
            await undo(outdated["fact_id"])
            await call("extract", episode_id=stored["result"])
            assert await recall("Jest") == {new: "current", old: "current"}

            news = "I'm pregnant! The baby is due in June."
            message = await result_of(mcp, "ingest", content=news, speaker="user")
            forgotten = await call("invalidate", fact_id=message, reason="Asked to forget it.")
            assert " ".join(fact["content"] for fact in forgotten["ended"]) == news
            assert "June" not in str(await recall("When is the baby due?"))
            await undo(message)
            assert (await recall("When is the baby due?"))[news] == "current"

            await call("ingest", content="Your baby is due in June, then.", speaker="assistant")
            preview = await call("invalidate", fact_id=message, erase=True)
            assert (preview["result"], preview["would_erase"]) == ("preview", forgotten["ended"])
            (copy,) = preview["near_copies"]
            assert news in await recall("When is the baby due?")
            for fact_id in (message, copy["fact_id"]):
                erased = await call("invalidate", fact_id=fact_id, erase=True, confirmed=True)
                assert erased["result"] == "erased"
            assert "June" not in str(await recall("When is the baby due?"))
            assert (await call("explain", context_items=[message]))["kind"] == "NotFound"

    anyio.run(converse)


def test_the_tool_list_is_short_and_bars_no_argument(site, owner):
    async def listed(key):
        async with connected(site, key) as mcp:
            return (await mcp.list_tools()).tools

    tools = {tool.name: tool for tool in anyio.run(listed, owner.key())}
    read = [
        {"name": name, "description": tool.description, "inputSchema": tool.input_schema}
        for name, tool in tools.items()
    ]
    assert len(json.dumps(read, separators=(",", ":"))) / 4 < 2200
    for name, tool in tools.items():
        required = TOOLS[name].input_schema.get("required", [])
        assert set(required) <= tool.input_schema["properties"].keys()
        assert "additionalProperties" not in tool.input_schema
    validate({"content": "Hi.", "claims": []}, tools["ingest"].input_schema)
