"""Uploads to the real server, the inbox of the real `serve`, and an import that is killed."""

import http.client
import json
import subprocess

import pytest

from tests.support import documents
from tests.support.installation import eventually

UPLOAD = "/api/v1/import"


@pytest.fixture(scope="module")
def key(server):
    return server.new_key()


def announce(server, key, size):
    """The answer to an upload's headers, with none of its body sent."""
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=60)
    headers = {"Authorization": f"Bearer {key}", "Content-Length": str(size)}
    connection.request("POST", UPLOAD, headers=headers)
    with connection.getresponse() as response:
        answer = response.status, json.load(response)["kind"]
    connection.close()
    return answer


def test_an_upload_may_be_larger_than_other_requests(server, key):
    data = documents.pdf(["Otters hold hands."]) + b"\n" * 9 * 2**20
    data += data[data.rindex(b"startxref") :].strip()
    form = {"project": "zoo", "policy_tags": ["a", "b"], "t_ref": "2024-01-05"}
    reply = server.post(UPLOAD, key, files={"file": ("otters.pdf", data)}, data=form).json()
    assert (reply["status"], reply["result"]["facts"]) == ("success", 1)
    (item,) = server.call(key, "assemble_context", query="otters", project="zoo")["result"]
    assert (item["source_id"], item["t_valid"][:10]) == ("otters.pdf", "2024-01-05")
    (explained,) = server.call(key, "explain", context_items=[item])["result"]
    assert explained["source"]["policy_tags"] == ["a", "b"]


def test_an_upload_is_refused_before_it_is_read(server, key):
    assert announce(server, "wrong", 2**20) == (401, "Unauthenticated")
    assert announce(server, server.new_key("--read-only"), 2**20) == (403, "Forbidden")
    assert announce(server, key, 101 * 2**20) == (413, "TooLarge")


def test_a_bad_upload_is_told_why(server, key):
    def error(**request):
        response = server.post(UPLOAD, key, **request)
        assert response.status_code == 400
        return response.json()["error"]

    assert error(files={"file": ("a.pdf", documents.locked_pdf())}).startswith(
        "a.pdf: It is an enc"
    )
    assert error(files={"flie": ("a.txt", b"Hi.")}).startswith("file:")
    assert "`project`" in error(files={"file": ("a.txt", b"Hi.")}, data={"projet": "x"})
    described = server.get("/api/v1/schema").json()["paths"][UPLOAD]["post"]["requestBody"]
    assert described["content"]["multipart/form-data"]["schema"]["required"] == ["file"]


def test_serve_watches_the_inbox(server, tmp_path):
    key = server.reply("keys", "create", "--tenant", "inbox")["result"]["key"]
    (tmp_path / "note.txt").write_text("Lemurs sunbathe.")
    env = server.env | {"MEMORY_INGESTION_INBOX": str(tmp_path)}
    command = [server.command, "serve", "--tenant", "inbox"]
    with subprocess.Popen(command, env=env, stdin=subprocess.PIPE) as process:
        eventually(lambda: server.call(key, "assemble_context", query="lemurs")["result"])
    assert process.returncode == 0


@pytest.mark.drill
def test_a_killed_import_is_finished_by_the_next(server, tmp_path):
    key = server.reply("keys", "create", "--tenant", "killed")["result"]["key"]
    entries = ({"content": f"Crate {n}.", "source_id": f"bay {n % 200}"} for n in range(600))
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, entries)))
    arguments = ["import", str(tmp_path), "--tenant", "killed"]
    with subprocess.Popen([server.command, *arguments], env=server.env) as process:
        eventually(lambda: server.call(key, "assemble_context", query="crate")["result"])
        process.kill()
    result = server.reply(*arguments)["result"]
    assert result["duplicates"] in (256, 512, 600)
    assert result["episodes"] + result["duplicates"] == 600
    assert server.call(key, "assemble_context", query="crate")["pending"] == 0
