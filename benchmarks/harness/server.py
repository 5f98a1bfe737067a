"""`memory_mcp up` on a throwaway data folder, used as a client would use it."""

import compileall
import http.client
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from benchmarks.harness import processes
from benchmarks.harness.scores import Answer
from memoryproject.datafolder.folder import Folder

COMMAND = str(Path(sys.executable).with_name("memory_mcp"))
PACKAGES = ("accounts", "extraction", "memory", "memoryproject", "retrieval")
REVISION = "2025-06-18"
LARGEST_BODY = 8 * 2**20
# Room for ten items, however long.
TEN_ITEMS = {"budget": 10, "max_tokens": 4000}


@dataclass(frozen=True)
class Response:
    status: int
    retry_after: str | None
    body: bytes
    seconds: float

    @property
    def reply(self) -> dict[str, Any]:
        """Our reply or error, out of its JSON-RPC message if it came in one."""
        try:
            answer = json.loads(self.body)
        except ValueError:
            return {"error": repr(self.body[:200])}
        if "jsonrpc" in answer and "result" in answer:
            return answer["result"]["structuredContent"]
        return answer


class Server:
    def __init__(self, folder: Path, program: str = COMMAND) -> None:
        self.folder, self.program = folder, program
        self.env = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
        self.env["MEMORY_DATA_DIR"] = str(folder / "data")
        self.port = processes.free_port()
        self._log = folder / "up.log"
        with self._log.open("w") as log:
            command = [program, "up", "--port", str(self.port)]
            # Gunicorn imports from its working folder, so another release must not start in ours.
            self.process = subprocess.Popen(
                command, cwd=folder, env=self.env, stdout=log, stderr=log
            )

    def wait_until_ready(self) -> None:
        while self.process.poll() is None:
            with suppress(OSError), closing(self.connect()) as connection:
                connection.request("GET", "/health/ready")
                response = connection.getresponse()
                if response.status == 200:
                    health = json.load(response)
                    if health["status"] != "success":
                        raise SystemExit(f"A model is missing: {health['result']}")
                    return
            time.sleep(0.2)
        raise SystemExit(f"The server stopped:\n{self._log.read_text()}")

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=300)

    def command(self, *arguments: str) -> processes.Finished:
        return processes.run([self.program, *arguments], self.env)

    def memory_mb(self) -> dict[str, float]:
        """The largest resident size among the web processes, and among the worker's."""
        sizes = {"web_mb": 0.0, "worker_mb": 0.0}  # An idle worker leaves.
        for child in psutil.Process(self.process.pid).children():
            family = [child, *child.children(recursive=True)]
            for role, word in (("web", "python:memoryproject.gunicorn"), ("worker", "worker")):
                if word in child.cmdline():
                    sizes[f"{role}_mb"] = max(processes.resident_mb(one.pid) for one in family)
        return sizes

    @contextmanager
    def peak_mb(self) -> Iterator[dict[str, float]]:
        """The most that `memory_mb` gives while the block runs."""
        peak, ended = self.memory_mb(), threading.Event()

        def watch() -> None:
            while not ended.wait(0.1):
                with suppress(psutil.NoSuchProcess):
                    for role, size in self.memory_mb().items():
                        peak[role] = max(peak[role], size)

        watcher = threading.Thread(target=watch)
        watcher.start()
        try:
            yield peak
        finally:
            ended.set()
            watcher.join()


class Tenant:
    def __init__(self, server: Server, slug: str) -> None:
        self.server, self.slug = server, slug
        made = server.command("keys", "create", "--tenant", slug)
        self.headers = mcp_headers(json.loads(made.output)["result"]["key"])

    def load(self, turns: Iterable[dict[str, str]], *flags: str) -> processes.Finished:
        """Times the whole `import` command, which returns when everything is processed."""
        path = self.server.folder / "turns.jsonl"
        path.write_text("".join(json.dumps(turn) + "\n" for turn in turns))
        finished = self.server.command("import", str(path), "--tenant", self.slug, *flags)
        if json.loads(finished.output)["status"] != "success":
            raise SystemExit(f"The import was not fully processed: {finished.output}")
        return finished

    def send(self, body: bytes | Iterable[bytes], path: str = "/mcp") -> Response:
        return post(self.server.port, path, body, self.headers, timeout=300)

    def call(self, tool: str, **arguments: Any) -> dict[str, Any]:
        return content_of(self.send(tool_call(tool, **arguments)).body.decode())

    def ask(self, **arguments: Any) -> Answer:
        started = time.perf_counter()
        reply = self.call("assemble_context", **TEN_ITEMS, **arguments)
        seconds = time.perf_counter() - started
        return Answer([item["source_id"] for item in reply["result"]], seconds)

    def floor(self, queries: list[str]) -> list[float]:
        """The seconds that each query cannot do without."""
        path = self.server.folder / "queries.json"
        path.write_text(json.dumps(queries))
        command = [sys.executable, "-m", "benchmarks.harness.floor", self.slug, str(path)]
        return json.loads(processes.run(command, self.server.env).output)


def post(
    port: int, path: str, body: bytes | Iterable[bytes], headers: dict[str, str], timeout: float
) -> Response:
    """On a new connection each time, as the least favourable client would."""
    started = time.perf_counter()
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=timeout)) as connection:
        connection.request("POST", path, body, headers)
        response = connection.getresponse()
        content = response.read()
    seconds = time.perf_counter() - started
    return Response(response.status, response.getheader("Retry-After"), content, seconds)


def mcp_headers(key: str) -> dict[str, str]:
    return {
        "Accept": "application/json, text/event-stream",
        "Authorization": f"Bearer {key}",
        "Content-Type": "application/json",
        "MCP-Protocol-Version": REVISION,
    }


def tool_call(tool: str, **arguments: Any) -> bytes:
    return message("tools/call", name=tool, arguments=arguments)


def message(method: str, /, **params: Any) -> bytes:
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()


def content_of(response: str) -> dict[str, Any]:
    result = json.loads(response).get("result", {"isError": True})
    if result.get("isError"):
        raise SystemExit(f"A call failed: {response}")
    return result["structuredContent"]


def compile_packages() -> None:
    """pip compiles what it installs, but a checkout may have no bytecode, and start slowly."""
    for package in PACKAGES:
        compileall.compile_dir(Path(__file__).parents[2] / package, quiet=1)


@contextmanager
def running(program: str = COMMAND) -> Iterator[Server]:
    compile_packages()
    folder = Path(tempfile.mkdtemp(prefix="memory-benchmark-")).resolve()
    folder.chmod(0o755)  # Under root, PostgreSQL runs as another user.
    server = Server(folder, program)
    try:
        server.wait_until_ready()
        yield server
    finally:
        server.process.terminate()
        server.process.wait()
        while Folder(folder / "data").is_held("watcher"):
            time.sleep(0.2)
        shutil.rmtree(folder)
