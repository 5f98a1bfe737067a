"""DATABASE_URL. The tests' own server stands as the external one."""

import secrets

import psycopg
import pytest
from django.conf import settings

from benchmarks.harness.processes import free_port
from memoryproject.datafolder.folder import Folder
from tests.support.installation import eventually

pytestmark = pytest.mark.drill

FOLDER = Folder(settings.DATA_DIR)


def url(role, name):
    return f"postgresql://{role}@/{name}?host={FOLDER.sockets}"


@pytest.fixture
def external(database, installation):
    installation.env |= {
        "SECRET_KEY": secrets.token_hex(32),
        "MEMORY_MCP_API_KEY_PEPPER": secrets.token_hex(32),
    }
    return installation


def test_a_provisioned_server_is_used_and_its_absence_is_unavailable(external):
    external.env["DATABASE_URL"] = url("team:hunter2", "team")
    external.reply("provision", "--admin-url", url("postgres", "postgres"))
    key = external.new_key()
    external.up()
    assert external.call(key, "ingest", content="The kiln is hot.")["status"] == "success"
    assert not external.folder.path.exists()

    with psycopg.connect(**FOLDER.address(), autocommit=True) as admin:
        admin.execute("ALTER DATABASE team ALLOW_CONNECTIONS false")
        admin.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'team'"
        )
        for path in ("/mcp", "/api/v1/ingest"):
            refused = external.post(path, key, json={"content": "The kiln is cold."})
            assert (refused.status_code, refused.json()["kind"]) == (503, "Unavailable")
        assert external.get("/health/ready").status_code == 503
        assert external.get("/health/live").status_code == 200
        admin.execute("ALTER DATABASE team ALLOW_CONNECTIONS true")

    found = eventually(lambda: external.call(key, "assemble_context", query="kiln").get("result"))
    assert [item["content"] for item in found] == ["The kiln is hot."]


def test_a_role_that_bypasses_the_policies_is_refused(external):
    report = external.failure("keys", "list", env={"DATABASE_URL": url("postgres", "memory")})
    assert "bypasses row-level security" in report["error"]


def test_a_command_reports_a_database_that_is_down(external):
    closed = {"DATABASE_URL": f"postgresql://app:hunter2@127.0.0.1:{free_port()}/app"}
    report = external.failure("ingest", "--content", "Hello.", env=closed)
    assert (report["kind"], report["retryable"], report["exit_code"]) == ("Unavailable", True, 1)
