import json

import pytest


@pytest.mark.slow
def test_one_shot_commands_finish_their_own_work(installation):
    flags = ["--source-id", "diary", "--policy-tags", "home", "pets"]
    installation.reply("ingest", "--content", "-", *flags, input="My puppy chewed the sofa.")
    context = installation.reply(
        "assemble-context", "--query", "dog furniture", "--compact", "false"
    )
    assert (context["status"], context["result"][0]["retrieval_tier"]) == ("success", "semantic")
    explained = installation.reply("explain", "--context-items", context["result"][0]["fact_id"])
    assert explained["result"][0]["source"]["policy_tags"] == ["home", "pets"]


@pytest.mark.parametrize(
    ("arguments", "env", "kind", "names"),
    [
        (["ingest", "--contnet", "x"], {}, "Validation", "--contnet"),
        (["digest"], {}, "Validation", "digest"),
        (["ingest", "--content", "x", "--tenant", "typo"], {}, "NotFound", "typo"),
        (["keys", "list"], {"ALLOWED_HOSTS": "*"}, "Config", "ALLOWED_HOSTS"),
        (["keys", "list"], {"DATABASE_URL": "postgresql:///x"}, "Config", "SECRET_KEY"),
    ],
)
def test_a_failure_is_json_on_stderr(server, arguments, env, kind, names):
    report = server.failure(*arguments, env=env)
    assert (report["kind"], report["exit_code"]) == (kind, 1 if kind == "Config" else 2)
    assert names in report["error"]


def test_keys_are_made_listed_and_revoked(server):
    flags = ["--tenant", "team", "--project", "web", "--allowed-tags", "a,b"]
    made = server.reply("keys", "create", *flags)["result"]
    assert server.call(made["key"], "assemble_context", query="x")["status"] == "success"
    server.reply("keys", "revoke", made["id"], "--tenant", "team")
    assert server.call(made.pop("key"), "assemble_context", query="x")["kind"] == "Unauthenticated"
    (listed,) = server.reply("keys", "list", "--tenant", "team")["result"]
    assert listed["state"] == "revoked"
    assert listed["revoked_at"] > listed["last_used_at"]
    assert listed | {"state": "active", "revoked_at": None, "last_used_at": None} == made
    assert (listed["projects"], listed["allowed_tags"]) == (["web"], ["a", "b"])


def test_import_stores_the_good_lines_and_reports_the_bad(server, tmp_path):
    (tmp_path / "notes.txt").write_text("Der Schlüssel liegt im Café.", encoding="cp1252")
    (tmp_path / "turns.jsonl").write_text('{"content": "Hello."}\n\n{oops\n{"content": "Bye."}\n')
    done = server.run("import", tmp_path)
    result = json.loads(done.stdout)["result"]
    assert (done.returncode, result["episodes"]) == (2, 3)
    assert "Line 3" in result["problems"][0]["error"]
    item = server.reply("assemble-context", "--query", "Schlüssel")["result"][0]
    assert (item["content"], item["trust"]) == ("Der Schlüssel liegt im Café.", "external")


def test_the_demo_recalls_what_it_stores(server):
    done = server.run("demo")
    assert "current  Alice now works at Globex." in done.stdout
    assert done.stdout.endswith("evidence: none\n")
