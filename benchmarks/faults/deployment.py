"""What the faults strike: replicas and worker clusters behind PgBouncer, or a laptop's `up`."""

import http.client
import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
import psycopg
from django.conf import settings

from benchmarks.faults.clients import TIMEOUT_SECONDS, Balancer
from benchmarks.faults.embeddings import Endpoint
from benchmarks.harness import processes
from benchmarks.harness.server import COMMAND
from memoryproject.datafolder.folder import DATABASE, ROLE, Folder
from memoryproject.server import postgres

BOUNCER = """
[databases]
{database} = host={sockets} user={role}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 20
max_client_conn = 500
server_login_retry = 1
log_connections = 0
log_disconnections = 0
"""


class Service:
    """A process group that is started again when it dies, as a platform would do."""

    def __init__(self, command: list[str], log: Path, **options: Any) -> None:
        self._command, self._log, self._options = command, log, options
        self.start()

    def start(self) -> None:
        self.suspended_until = 0.0
        with self._log.open("a") as log:
            self.process = subprocess.Popen(
                self._command, stdout=log, stderr=log, start_new_session=True, **self._options
            )

    def revive(self) -> None:
        if self.process.poll() is not None:
            self.kill()  # What it left behind.
            self.start()

    def send(self, number: int) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def kill(self) -> None:
        self.send(signal.SIGKILL)
        self.process.wait()

    def descendants(self) -> list[psutil.Process]:
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(self.process.pid).children(recursive=True)
        return []


class Deployment:
    """Two web replicas and two worker clusters on one PostgreSQL."""

    def __init__(self, path: Path, endpoint: Endpoint) -> None:
        self.path, self.endpoint = path, endpoint
        self.folder = Folder(path / "database")
        self.bouncer_port, *self.ports = processes.free_ports(3)
        self.env = os.environ | {
            "DATABASE_URL": f"postgresql://{ROLE}@127.0.0.1:{self.bouncer_port}/{DATABASE}",
            "SECRET_KEY": secrets.token_hex(32),
            "MEMORY_MCP_API_KEY_PEPPER": secrets.token_hex(32),
            "MEMORY_DATA_DIR": str(path / "unused"),
            "EMBEDDINGS_PROVIDER": "openai-compatible",
            "EMBEDDINGS_MODEL": "hashed-words",
            "EMBEDDINGS_BASE_URL": endpoint.url,
            "EMBEDDINGS_TIMEOUT_SECS": "2",
            # With one, the process that is struck is the one that has the calls.
            "WEB_CONCURRENCY": os.environ.get("WEB_CONCURRENCY", "1"),
        }
        self.balancer = Balancer(self.ports)
        self.longest_suspension = 2.0  # seconds
        self.troubles: list[str] = []  # that a fault saw for itself
        self.webs: list[Service] = []
        self.workers: list[Service] = []

    def start(self, stack: ExitStack) -> None:
        def service(name: str, command: list[str], **options: Any) -> Service:
            started = Service(command, self.path / f"{name}.log", **options)
            stack.callback(started.kill)
            return started

        self.folder.path.mkdir()
        postgres.attach(self.folder)  # Its watcher starts it again when it dies.
        stack.callback(postgres.detach, self.folder)
        names = {"database": DATABASE, "role": ROLE, "sockets": self.folder.sockets}
        (config := self.path / "pgbouncer.ini").write_text(
            BOUNCER.format(port=self.bouncer_port, **names)
        )
        config.chmod(0o644)
        program = processes.find_program("pgbouncer") or "pgbouncer"
        service("pgbouncer", [program, str(config)], **self.folder.process_options())
        self.command("migrate")
        gunicorn = [sys.executable, "-m", "gunicorn", "--config", "python:memoryproject.gunicorn"]
        for port in self.ports:
            web = [*gunicorn, "--bind", f"127.0.0.1:{port}"]
            self.webs.append(service("web", web, env=self.env))
            self.workers.append(service("worker", [COMMAND, "worker"], env=self.env))

    def revive(self) -> None:
        for service in (*self.webs, *self.workers):
            service.revive()

    def recovers(self) -> bool:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            self.revive()
            if self._is_ready():
                return True
            time.sleep(0.5)
        self.troubles.append(f"No replica was ready, with all its models, for {TIMEOUT_SECONDS} s.")
        return False

    def _is_ready(self) -> bool:
        """Whether any replica answers, and has all its models."""
        for port in self.ports:
            connection = http.client.HTTPConnection("127.0.0.1", port, timeout=1)
            with suppress(OSError, http.client.HTTPException), closing(connection):
                connection.request("GET", "/health/ready")
                if json.load(connection.getresponse()).get("status") == "success":
                    return True
        return False

    def command(self, *arguments: str) -> str:
        return processes.run([COMMAND, *arguments], self.env).output

    def new_key(self, tenant: str) -> str:
        return json.loads(self.command("keys", "create", "--tenant", tenant))["result"]["key"]

    def as_superuser(self) -> psycopg.Connection:
        """Straight to the server, and past row-level security."""
        return psycopg.connect(**self.folder.address(dbname=DATABASE), autocommit=True)


class Laptop(Deployment):
    """`up` with its own PostgreSQL and models, and a copy of the cache that may be harmed."""

    def __init__(self, path: Path, endpoint: Endpoint) -> None:
        super().__init__(path, endpoint)
        self.cache, self.ports = path / "cache", self.ports[:1]
        self.balancer = Balancer(self.ports)
        self.env = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
        self.env |= {"MEMORY_DATA_DIR": str(self.folder.path), "MEMORY_CACHE_DIR": str(self.cache)}

    def start(self, stack: ExitStack) -> None:
        shutil.copytree(settings.CACHE_DIR, self.cache, symlinks=True)
        stack.callback(postgres.detach, self.folder)
        command = [COMMAND, "up", "--port", str(self.ports[0])]
        self.up = Service(command, self.path / "web.log", env=self.env)
        stack.callback(self.up.kill)

    def revive(self) -> None:
        """As a person would, who ends nothing that the last `up` has left behind."""
        if self.up.process.poll() is not None:
            self.up.start()


@contextmanager
def deployed(logs: Path | None = None, kind: type[Deployment] = Deployment) -> Iterator[Deployment]:
    """Afterwards nothing is left but the logs, if `logs` names a folder for them."""
    with ExitStack() as stack:
        path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="memory-faults-")))
        path.chmod(0o755)  # Under root, PostgreSQL and PgBouncer run as another user.
        if logs:
            stack.callback(_keep_logs, path, logs)
        endpoint = stack.enter_context(Endpoint())
        threading.Thread(target=endpoint.serve_forever, daemon=True).start()
        stack.callback(endpoint.shutdown)
        deployment = kind(path.resolve(), endpoint)
        deployment.start(stack)
        yield deployment


def _keep_logs(path: Path, logs: Path) -> None:
    logs.mkdir(parents=True, exist_ok=True)
    for log in path.rglob("*.log"):
        shutil.copy(log, logs)
