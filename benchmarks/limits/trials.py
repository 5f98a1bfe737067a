"""Each limit, and how to send something of a given size."""

import json
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from secrets import token_hex
from typing import Any

from benchmarks.harness.server import COMMAND, LARGEST_BODY, Response, Tenant, post, tool_call
from benchmarks.limits import inputs

MIB = 2**20


@dataclass(frozen=True)
class Outcome:
    reply: dict[str, Any]
    seconds: float
    worked: bool  # The call had its whole effect, whatever the reply says.


@dataclass(frozen=True)
class Trial:
    name: str
    limit: int
    attempt: Callable[[Tenant, int], Outcome]
    named_as: str | None  # in the refusal; None where there is to be no refusal


def _sentence() -> str:
    return f"The word of the day is zq{token_hex(6)}."


def _stored(tenant: Tenant, sentence: str, reply: dict[str, Any], seconds: float) -> Outcome:
    items = tenant.call("assemble_context", query=sentence.split()[-1])["result"]
    return Outcome(reply, seconds, any(sentence in item["content"] for item in items))


def _recalled(response: Response, items: int = 0) -> Outcome:
    reply = response.reply
    return Outcome(reply, response.seconds, "result" in reply and len(reply["result"]) >= items)


def _body(path: str, *, in_chunks: bool = False) -> Callable[[Tenant, int], Outcome]:
    def encoded(content: str) -> bytes:
        if path == "/mcp":
            return tool_call("ingest", content=content)
        return json.dumps({"content": content}).encode()

    def attempt(tenant: Tenant, size: int) -> Outcome:
        sentence = _sentence()
        body = encoded(sentence + " " * (size - len(encoded(sentence))))
        chunks = (body[at : at + MIB] for at in range(0, size, MIB))
        response = tenant.send(chunks if in_chunks else body, path)
        return _stored(tenant, sentence, response.reply, response.seconds)

    return attempt


def _content(tenant: Tenant, size: int) -> Outcome:
    sentence = _sentence()
    response = tenant.send(tool_call("ingest", content=inputs.prose(size, f"\n\n{sentence}")))
    return _stored(tenant, sentence, response.reply, response.seconds)


def _query(tenant: Tenant, size: int) -> Outcome:
    return _recalled(tenant.send(tool_call("assemble_context", query=inputs.prose(size, "?"))), 1)


def _budget(tenant: Tenant, size: int) -> Outcome:
    request = tool_call("assemble_context", query="order", budget=size, max_tokens=100_000)
    return _recalled(tenant.send(request), size)


def _depth(tenant: Tenant, size: int) -> Outcome:
    return _recalled(tenant.send(inputs.nested(size)))


def _depth_by_rest(tenant: Tenant, size: int) -> Outcome:
    """No argument nests that deeply, so getting as far as the arguments counts as working."""
    body = b'{"query": "x", "deep": %b}' % (b"[" * (size - 1) + b"]" * (size - 1))
    response = tenant.send(body, "/api/v1/assemble_context")
    was_read = response.reply.get("error", "").startswith("deep")
    return Outcome({} if was_read else response.reply, response.seconds, was_read)


def _upload(*, unpacked: bool) -> Callable[[Tenant, int], Outcome]:
    def attempt(tenant: Tenant, size: int) -> Outcome:
        sentence, headers = _sentence(), tenant.headers | {"Content-Type": inputs.FORM}
        form = inputs.form("large.docx", inputs.document(sentence, size, unpacked=unpacked))
        response = post(tenant.server.port, "/api/v1/import", form, headers, timeout=300)
        return _stored(tenant, sentence, response.reply, response.seconds)

    return attempt


def _import(*, unpacked: bool) -> Callable[[Tenant, int], Outcome]:
    def attempt(tenant: Tenant, size: int) -> Outcome:
        sentence, path = _sentence(), tenant.server.folder / "large.docx"
        path.write_bytes(inputs.document(sentence, size, unpacked=unpacked))
        command, began = [COMMAND, "import", path, "--tenant", tenant.slug], time.monotonic()
        done = subprocess.run(command, env=tenant.server.env, capture_output=True, timeout=300)
        last = (done.stderr if done.returncode else done.stdout).splitlines()[-1]
        return _stored(tenant, sentence, json.loads(last), time.monotonic() - began)

    return attempt


TRIALS = [
    Trial("body, MCP", LARGEST_BODY, _body("/mcp"), "8,388,608"),
    Trial("body, MCP in chunks", LARGEST_BODY, _body("/mcp", in_chunks=True), "8,388,608"),
    Trial("body, REST", LARGEST_BODY, _body("/api/v1/ingest"), "8,388,608"),
    Trial("content found at once", 2**16, _content, None),
    Trial("query", 8000, _query, "8000"),
    Trial("budget", 100, _budget, "100"),
    Trial("JSON depth, MCP", 64, _depth, "64"),
    Trial("JSON depth, REST", 64, _depth_by_rest, "64"),
    Trial("file, uploaded", 100 * MIB, _upload(unpacked=False), "100 MiB"),
    Trial("file, imported", 100 * MIB, _import(unpacked=False), "100 MiB"),
    Trial("unpacked, uploaded", 500 * MIB, _upload(unpacked=True), "500 MiB"),
    Trial("unpacked, imported", 500 * MIB, _import(unpacked=True), "500 MiB"),
]
