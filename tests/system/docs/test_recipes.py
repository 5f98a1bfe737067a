"""The manual's Python, run with the real libraries. A scripted model stands in for the LLM."""

import asyncio
import inspect
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import ModuleType

import pytest

from tests.system.docs.manual import PAGES, ROOT, blocks
from tests.system.docs.reader import ADDRESS

TOLD, ASKED = "I am allergic to peanuts.", "What am I allergic to?"
APPLICATIONS, MEM0 = ROOT / "docs/applications.md", ROOT / "docs/mem0.md"


def programs(page):
    return [block.text for block in blocks(page) if block.language == "python"]


class ScriptedModel(BaseHTTPRequestHandler):
    """OpenAI's Responses API. It uses a tool if it has any, and then says what it was shown."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = {"id": "reply", "object": "response", "output": [self.output(request)]}
        body = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def output(self, request):
        if request.get("tools") and len(request["input"]) == 1:
            text = request["input"][0]["content"]
            tool, argument = (
                ("ingest", "content") if text == TOLD else ("assemble_context", "query")
            )
            call = {"name": tool, "arguments": json.dumps({argument: text}), "call_id": "call"}
            return {"type": "function_call", **call}
        text = "Peanuts." if TOLD in json.dumps(request) else "I do not know."
        content = [{"type": "output_text", "text": text, "annotations": []}]
        return {"type": "message", "id": "message", "role": "assistant", "content": content}

    def log_message(self, *arguments):
        pass


@pytest.fixture
def run(other_clients, owner, site, monkeypatch):
    def run(program):
        module = ModuleType("recipe")
        monkeypatch.setitem(sys.modules, "recipe", module)
        exec(program.replace(ADDRESS, site), vars(module))
        return module

    with HTTPServer(("127.0.0.1", 0), ScriptedModel) as model:
        threading.Thread(target=model.serve_forever, args=[0.02], daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{model.server_port}")
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        monkeypatch.setenv("KEY", owner.key())
        yield run
        model.shutdown()


@pytest.mark.parametrize("program", programs(APPLICATIONS), ids=["loop", "langgraph", "agents"])
def test_a_recipe_remembers_for_one_user_and_not_for_another(program, run):
    recipe = run(program)

    def chat(user_id, text):
        reply = recipe.chat(user_id, text)
        return asyncio.run(reply) if inspect.iscoroutine(reply) else reply

    chat("ann & co", TOLD)

    assert chat("ann & co", ASKED) == "Peanuts."
    assert chat("ann", ASKED) == "I do not know."


def test_the_example_for_mem0_and_that_no_other_python_goes_unrun(run):
    (program,) = programs(MEM0)
    assert run(program).found["results"]
    assert set(filter(programs, PAGES)) == {APPLICATIONS, MEM0}
