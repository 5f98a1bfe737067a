"""`init --write` and `--undo`, and the plugin that does the same for Claude Code."""

import json
import subprocess
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from accounts.errors import Invalid
from memoryproject.client.hosts import command, jsonc, snippets

CHECKOUT = Path(__file__).resolve().parents[3]
THEIR_HOOK = '{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}'
FILES = {
    "claude-code": {
        ".claude.json": '{\n  "numStartups": 4,\n  "mcpServers": {\n    "git": {}\n  }\n}',
        ".claude/settings.json": THEIR_HOOK,
    },
    "codex": {
        ".codex/config.toml": '# Mine.\nmodel = "o3"\n\n[mcp_servers.git]\ncommand = "git"\n',
        ".codex/hooks.json": THEIR_HOOK,
    },
    "cursor": {
        ".cursor/mcp.json": '\ufeff{\r\n\t"mcpServers": {\r\n\t\t"git": {}\r\n\t}\r\n}\r\n',
        ".cursor/hooks.json": '{"version": 1, "hooks": {"stop": [{"command": "say done"}]}}',
    },
    "gemini-cli": {".gemini/settings.json": '{\n  "theme": "Zoë" // mine\n}\n'},
    "opencode": {".config/opencode/opencode.jsonc": '{\n  /* mine */\n  "model": "a/b",\n}\n'},
    "zed": {".config/zed/settings.json": '// Zed\n{\n  "url": "https://a//b",\n  // end\n}\n'},
    "vscode": {".vscode/mcp.json": '{\n    "inputs": []\n}\n'},
}


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    for name in ("XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.fixture
def init(capsys):
    def init(target, *flags):
        command.main(["--target", target, *flags])
        return json.loads(capsys.readouterr().out)["result"]["files"]

    return init


def put(home, files):
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(text.encode())


def read(home, names):
    return {name: (home / name).read_bytes().decode() for name in names}


@pytest.mark.parametrize("target", FILES)
def test_it_merges_backs_up_repeats_and_undoes_to_the_byte(home, init, target):
    put(home, FILES[target])
    changes = init(target, "--write")
    assert [Path(c["backup"]).read_bytes().decode() for c in changes] == [*FILES[target].values()]
    written = read(home, FILES[target])
    parsed = [(tomllib if n.endswith("toml") else jsonc).loads(t) for n, t in written.items()]
    section, name = (
        ["mcp_servers", "memory_mcp"] if target == "codex" else snippets.server_path(target)
    )
    setup = snippets.current_setup("local")
    assert parsed[0][section][name] == snippets.server_entry(target, setup)
    if target in snippets.HOOK_PLACES:
        for event, (entry,) in snippets.hook_settings(target, setup)["hooks"].items():
            assert parsed[-1]["hooks"][event][-1] == entry
    assert {change["state"] for change in init(target, "--write")} == {"unchanged"}
    init(target, "--undo")
    undone = read(home, FILES[target])
    if target == "codex":
        undone[".codex/config.toml"] = undone[".codex/config.toml"].rstrip() + "\n"
    assert undone == FILES[target]


@pytest.mark.parametrize("target", [*FILES, "claude-desktop"])
def test_files_that_it_made_are_private_and_go_again(home, init, target):
    made = [Path(change["path"]) for change in init(target, "--write")]
    assert {path.stat().st_mode & 0o777 for path in made} == {0o600}
    init(target, "--undo")
    assert not any(path.exists() for path in made)


def test_an_undo_that_finds_nothing_does_not_pass_for_done(home, init, capsys):
    init("claude-code", "--write")
    command.main(["--undo"])
    assert "Nothing of ours is in the settings of vscode" in capsys.readouterr().out


def test_an_earlier_set_up_is_brought_up_to_date_and_keeps_what_was_added_to_it(home, init):
    old = {"command": "/old/memory_mcp", "args": [], "env": {"EMBEDDINGS_MODEL": "mine"}}
    handlers = [{"command": "'/o ld/memory_mcp' hook"}, {"command": "say done"}]
    hooks = {"Stop": [{"hooks": handlers}], "Notification": [{"hooks": handlers[:1]}]}
    files = {"dotfiles/claude.json": {"mcpServers": {"memory_mcp": old}}}
    files[".claude/settings.json"] = {"hooks": hooks}
    put(home, {name: json.dumps(value) for name, value in files.items()})
    (home / ".claude.json").symlink_to("dotfiles/claude.json")
    init("claude-code", "--write")
    server, settings = (json.loads(text) for text in read(home, files).values())
    assert server["mcpServers"]["memory_mcp"]["env"]["EMBEDDINGS_MODEL"] == "mine"
    assert "/old/" not in str(server)
    assert ("/o ld/" in str(settings), "Notification" in settings["hooks"]) == (False, False)
    assert settings["hooks"]["Stop"][0] == {"hooks": handlers[1:]}


@pytest.mark.parametrize("target", ["claude-code", "codex", "opencode"])
@pytest.mark.parametrize(
    "start",
    [
        ["/old/memory_mcp"],
        ["/old/memory_mcp", "serve", "--tenant", "work", "--folder=."],
        ["uvx", "--from", "git+https://example.com/memory_mcp", "memory_mcp"],
        ["uv", "run", "--project", "/src/memory_mcp", "memory_mcp", "serve"],
        ["uv", "run", "--project", "/src/memory_mcp", "memory_mcp"],
        ["python", "-m", "memoryproject.cli", "serve"],
    ],
)
def test_a_read_only_server_stays_read_only(home, init, target, start):
    flags = ["--read-only", "--project", "memory_mcp"]
    first, *rest = words = [*start, *flags]
    name = next(iter(FILES[target]))
    texts = {
        "claude-code": json.dumps({"mcpServers": {"memory_mcp": {"command": first, "args": rest}}}),
        "codex": f'[mcp_servers.memory_mcp]\ncommand = "{first}"\nargs = {json.dumps(rest)}\n',
        "opencode": json.dumps({"mcp": {"memory_mcp": {"command": words}}}),
    }
    put(home, {name: texts[target]})
    init(target, "--write")
    written = (tomllib if target == "codex" else jsonc).loads((home / name).read_text())
    (servers,) = written.values()
    key = "command" if target == "opencode" else "args"
    new = snippets.server_entry(target, snippets.current_setup("local"))
    assert servers["memory_mcp"][key] == [*new[key], *flags]
    assert {change["state"] for change in init(target, "--write")} == {"unchanged"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"a": 1 "b"}', "line 2"),
        ("{", "ends too soon"),
        ("[]", "object"),
        ('{"hooks": 1}', "hooks"),
    ],
)
def test_a_file_that_cannot_be_read_stops_all_writing(home, init, text, cause):
    put(home, {".claude/settings.json": text})
    with pytest.raises(Invalid, match=f"settings.json: .*{cause}"):
        init("claude-code", "--write")
    assert [path.name for path in home.rglob("*")] == [".claude", "settings.json"]


KEYS = st.text('a/"*,}é', max_size=3)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | KEYS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=5,
)


@given(st.dictionaries(KEYS, VALUES, max_size=3), KEYS, VALUES, st.sampled_from([None, 1]))
def test_an_edit_of_plain_json_is_plain_json(document, key, value, indent):
    text = jsonc.put(json.dumps(document, indent=indent), [key], value)
    assert json.loads(text) == document | {key: value}
    document.pop(key, None)
    assert json.loads(jsonc.remove(text, [key])) == document


def test_the_plugin_has_our_version_and_hooks_and_finds_the_installed_command(home):
    (listed,) = json.loads((CHECKOUT / ".claude-plugin/marketplace.json").read_text())["plugins"]
    plugin = CHECKOUT / listed["source"]
    version = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["version"]
    assert json.loads((plugin / ".claude-plugin/plugin.json").read_text())["version"] == version
    hooks = json.loads((plugin / "hooks/hooks.json").read_text())["hooks"]
    assert hooks.keys() == snippets.CLAUDE_EVENTS.keys()

    def run():
        env = {"HOME": str(home), "PATH": str(home), "CLAUDE_PLUGIN_ROOT": str(plugin)}
        typed = hooks["Stop"][0]["hooks"][0]["command"]
        return subprocess.run(typed, shell=True, env=env, capture_output=True, text=True)

    assert "not installed" in run().stderr
    put(home, {".local/bin/memory_mcp": '#!/bin/sh\necho "$@"'})
    (home / ".local/bin/memory_mcp").chmod(0o700)
    assert run().stdout == "hook\n"
