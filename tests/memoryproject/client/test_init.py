import json
import os
import shlex
import sys
import tomllib

import pytest

from accounts.errors import Invalid
from memoryproject.client.hosts import command, snippets
from memoryproject.datafolder import locations
from tests.support.installation import COMMAND


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Installed where careless quoting would show."""
    path = tmp_path / 'Zoë\'s "$HOME" 🧰' / "memory_mcp"
    path.parent.mkdir()
    path.touch()
    monkeypatch.setattr(sys, "argv", [str(path)])
    monkeypatch.setenv("MEMORY_DATA_DIR", str(path.parent / "data"))
    for name in [name for name in os.environ if name.startswith(snippets.SETTINGS)]:
        if name != "MEMORY_DATA_DIR":
            monkeypatch.delenv(name)
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    return path


def init(capsys, target, *flags):
    command.main(["--target", target, *flags])
    printed = capsys.readouterr()
    result = json.loads(printed.out)["result"]
    assert result["snippet"] in printed.err
    return result


def server_in(target, snippet):
    if target == "codex":
        return tomllib.loads(snippet)["mcp_servers"]["memory_mcp"]
    if target == "claude-code":
        return json.loads(shlex.split(snippet)[-1])
    if target == "gemini-cli":
        return json.loads(snippet)["mcpServers"]["memory-mcp"]
    sections = {"vscode": "servers", "zed": "context_servers", "opencode": "mcp"}
    return json.loads(snippet)[sections.get(target, "mcpServers")]["memory_mcp"]


@pytest.mark.parametrize("target", sorted(snippets.PLACES.keys() - {"env"}))
def test_a_snippet_starts_this_command_on_this_store(capsys, program, target):
    server = server_in(target, init(capsys, target, "--tenant", "team")["snippet"])
    words = server["command"] if target == "opencode" else [server["command"], *server["args"]]
    folder = ["--folder=."] if target in ("claude-code", "codex", "gemini-cli") else []
    folder += ["--folder=${workspaceFolder}"] if target == "cursor" else []
    assert words == [str(program), "serve", "--tenant=team", *folder]
    env = server["environment" if target == "opencode" else "env"]
    assert env == {"MEMORY_DATA_DIR": str(program.parent / "data")}


def test_shell_words_are_quoted(capsys, program):
    setting = f"MEMORY_DATA_DIR={program.parent / 'data'}"
    hooks = json.loads(init(capsys, "claude-code")["hooks"]["snippet"])["hooks"]
    assert set(hooks) == {"SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "SessionEnd"}
    typed = hooks["Stop"][0]["hooks"][0]["command"]
    assert shlex.split(typed) == ["env", setting, str(program), "hook"]
    assert shlex.split(init(capsys, "env")["snippet"])[:2] == ["export", setting]


def test_a_folder_that_only_this_shell_knows_of_is_written_out(capsys, program, monkeypatch):
    monkeypatch.delenv("MEMORY_DATA_DIR")
    monkeypatch.setenv("XDG_DATA_HOME", str(program.parent))
    server = server_in("cursor", init(capsys, "cursor")["snippet"])
    assert server["env"] == {"MEMORY_DATA_DIR": str(locations.data_dir())}


def test_codex_is_told_which_settings_to_pass_on_but_not_their_values(capsys, program, monkeypatch):
    names = {"DATABASE_URL", "SECRET_KEY", "MEMORY_MCP_API_KEY_PEPPER", "EMBEDDINGS_API_KEY"}
    for name in names:
        monkeypatch.setenv(name, "hush")
    result = init(capsys, "codex")
    assert names <= set(server_in("codex", result["snippet"])["env_vars"])
    assert "hush" not in json.dumps(result)


def test_codex_is_not_asked_for_more_time_than_it_allows(capsys, program):
    hooks = json.loads(init(capsys, "codex")["hooks"]["snippet"])["hooks"]
    assert [hooks[event][0]["hooks"][0]["timeout"] for event in ("Stop", "SessionEnd")] == [10, 3]


def test_with_a_server_the_snippets_point_there_and_hold_no_key(capsys, program, monkeypatch):
    monkeypatch.setenv("MEMORY_MCP_URL", "https://memory.example.com")
    monkeypatch.setenv("MEMORY_MCP_API_KEY", "hush")
    for target in ("vscode", "claude-code", "cursor", "codex", "zed", "opencode", "gemini-cli"):
        result = init(capsys, target)
        address = "httpUrl" if target == "gemini-cli" else "url"
        assert server_in(target, result["snippet"])[address] == "https://memory.example.com/mcp"
        assert "hush" not in json.dumps(result)
    with pytest.raises(Invalid, match="claude-desktop"):
        init(capsys, "claude-desktop")


def test_it_touches_nothing(installation):
    result = installation.reply("init")["result"]
    assert server_in(result["target"], result["snippet"])["command"] == COMMAND
    assert "claude-code" in installation.failure("init", "--target", "emacs")["error"]
    assert list(installation.path.iterdir()) == []


def test_help_lists_our_commands_with_a_line_each(installation):
    lines = installation.run("help").stdout.splitlines()
    listed = {line.split()[0]: line.split()[1:] for line in lines if line.startswith("  ")}
    assert {"assemble-context", "doctor", "hook", "import", "init", "serve"} <= set(listed)
    assert "sqlflush" not in listed
    assert all(len(words) > 2 for words in listed.values())
