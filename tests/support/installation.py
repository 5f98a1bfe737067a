"""The real command, on a data folder of its own."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import httpx2

from benchmarks.harness.processes import free_port
from memoryproject.datafolder.folder import Folder

COMMAND = str(Path(sys.executable).with_name("memory_mcp"))


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.1)
    return outcome


class Installation:
    def __init__(self, command=COMMAND):
        self.command = command
        # Not pytest's folder: under root, PostgreSQL runs as a user who may not enter that.
        self.path = Path(tempfile.mkdtemp(prefix="memory-test-")).resolve()
        self.path.chmod(0o755)
        self.folder = Folder(self.path / "data")
        self.env = os.environ | {"MEMORY_DATA_DIR": str(self.folder.path)}
        self.log = self.path / "up.log"
        self.process = None

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder.path / "hooks", ignore_errors=True)  # Their process then leaves.
        if self.folder.path.exists():
            eventually(lambda: not self.folder.is_held("watcher"))
        shutil.rmtree(self.path)

    def run(self, *arguments, env=None, **options):
        return subprocess.run(
            [self.command, *map(str, arguments)],
            env=self.env | (env or {}),
            cwd=self.path,
            capture_output=True,
            text=True,
            timeout=300,
            **options,
        )

    def reply(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def failure(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert "Traceback" not in done.stderr
        report = json.loads(done.stderr.splitlines()[-1])
        assert report["exit_code"] == done.returncode != 0
        return report

    def python(self, code):
        """Runs code with Django set up on this store, and gives what it prints."""
        command = [sys.executable, "-c", f"import django; django.setup()\n{code}"]
        return subprocess.check_output(command, env=self.env, cwd=self.path, text=True)

    def new_key(self, *flags):
        """A key to a new tenant."""
        tenant = f"t{os.urandom(6).hex()}"
        return self.reply("keys", "create", "--tenant", tenant, *flags)["result"]["key"]

    def up(self):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [self.command, "up", "--port", str(port)],
                env=self.env,
                cwd=self.path,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        eventually(self._is_ready, seconds=300)

    def stop(self, how=signal.SIGTERM):
        if self.process and self.process.poll() is None:
            os.killpg(self.process.pid, how)
            return self.process.wait(60)
        return None

    def get(self, path):
        return httpx2.get(self.url + path, timeout=60, trust_env=False)

    def post(self, path, key, headers=None, **options):
        headers = {"Authorization": f"Bearer {key}"} | (headers or {})
        return httpx2.post(self.url + path, headers=headers, timeout=60, trust_env=False, **options)

    def call(self, key, tool, **arguments):
        return self.post(f"/api/v1/{tool}", key, json=arguments).json()

    def _is_ready(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(httpx2.TransportError):
            return self.get("/health/ready").status_code == 200
