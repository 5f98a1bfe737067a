"""Someone who follows a page of the manual, and compares what happens with what it shows."""

import io
import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import anyio

from accounts.errors import Failure
from memoryproject import cli
from tests.memoryproject.mcp.clients import connected

ADDRESS = "http://127.0.0.1:8080"
PROGRAMS = re.compile(r"(MEMORY_DATA_DIR=[\w-]+ )?(memory_mcp|curl|echo) ")
# These act on a whole store or process, so they get a real one. The rest start in this process.
ON_THEIR_OWN = {"backup", "doctor"}


class Reader:
    def __init__(self, site, key, installation):
        self.site, self.key, self.installation = site, key, installation
        self.outputs = []

    def type(self, command, shown):
        code, output = self._run(re.sub(r"\b([a-z]+):…", self._latest_id, command))
        self.outputs.append(output)
        if shown.startswith("{"):
            expected = json.loads(shown)
            assert code == expected.get("exit_code", 0), f"{command}\n{output}"
            assert shows(expected, json.loads(output)), f"{command}\n{output}"
        else:
            assert code == 0, f"{command}\n{output}"
            assert not shown or shows(shown.strip(), output.strip()), f"{command}\n{output}"

    def call(self, name, arguments):
        async def send():
            async with connected(self.site, self.key) as mcp:
                return await mcp.call_tool(name, arguments)

        called = anyio.run(send)
        assert not called.is_error, called.structured_content
        return called.structured_content

    def _latest_id(self, wanted):
        printed = re.search(rf"{wanted[1]}:[0-9a-f]+", "\n".join(reversed(self.outputs)))
        assert printed, f"the page has not yet printed an id for {wanted[0]}"
        return printed[0]

    def _run(self, command):
        program, *arguments = shlex.split(command, comments=True)
        assert PROGRAMS.match(command), f"mark this block `<!-- not run: WHY -->`: {command}"
        if program == "memory_mcp" and arguments[0] not in ON_THEIR_OWN:
            return _in_process(*arguments)
        path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        done = subprocess.run(
            ["bash", "-c", command.replace(ADDRESS, self.site)],
            env=self.installation.env | {"PATH": path, "KEY": self.key, "no_proxy": "*"},
            capture_output=True,
            text=True,
            timeout=300,
        )
        return done.returncode, done.stderr if done.returncode else done.stdout


def _in_process(name, *arguments):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()):
        try:
            cli._run(name, list(arguments))
        except Failure as failure:
            return failure.exit_code, json.dumps(failure.reply() | {"exit_code": failure.exit_code})
    return 0, out.getvalue()


def shows(shown, real):
    """An object may leave fields out, a list no items, and `…` stands for any text."""
    match shown, real:
        case dict(), dict():
            return all(name in real and shows(shown[name], real[name]) for name in shown)
        case list(), list():
            return len(shown) == len(real) and all(map(shows, shown, real))
        case str(), str():
            return bool(re.fullmatch(".*".join(map(re.escape, shown.split("…"))), real, re.DOTALL))
    return type(shown) is type(real) and shown == real
