"""Other projects' client libraries, which may reach nothing but this machine."""

import sys

import pytest

from tests.support.programs import client_libraries


@pytest.fixture
def other_clients(monkeypatch, tmp_path):
    """Lets a test import them, with their telemetry off."""
    monkeypatch.setattr(sys, "path", [*sys.path, str(client_libraries())])
    monkeypatch.setenv("MEM0_TELEMETRY", "False")
    monkeypatch.setenv("MEM0_DIR", str(tmp_path))
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.setenv("no_proxy", "*")
