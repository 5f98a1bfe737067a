"""Puts our server and hooks into a host's own files, and takes them out. Nothing else changes."""

import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal

import tomlkit

from accounts.errors import Invalid
from memoryproject.client.hosts import jsonc, snippets
from memoryproject.client.hosts.jsonc import Key
from memoryproject.client.hosts.snippets import NAME, Setup

Edit = Callable[[str], str]
_OUR_HOOK = re.compile(r"""(?:\bmemory_mcp['"]?|\bmemoryproject\.cli) hook\b""")
# Where a server's entry holds settings, to which people add their own.
_ENVIRONMENTS = ("env", "environment")


@dataclass(frozen=True)
class Change:
    path: Path
    state: Literal["created", "changed", "unchanged", "removed"]
    backup: Path | None = None


def connect(target: str, setup: Setup) -> list[Change]:
    server_file, hooks_file = _files(target)
    edits: list[tuple[Path, Edit]] = [
        (server_file, partial(_with_server, target, snippets.server_entry(target, setup)))
    ]
    if hooks_file:
        edits.append((hooks_file, partial(_with_hooks, snippets.hook_settings(target, setup))))
    return _apply(edits)


def disconnect(target: str) -> list[Change]:
    server_file, hooks_file = _files(target)
    edits: list[tuple[Path, Edit]] = [(server_file, partial(_with_server, target, None))]
    if hooks_file:
        edits.append((hooks_file, partial(_with_hooks, {"hooks": {}})))
    return _apply([(path, edit) for path, edit in edits if path.exists()])


def _files(target: str) -> tuple[Path, Path | None]:
    """Those of the server and of the hooks."""
    home = Path.home()
    config = _folder("XDG_CONFIG_HOME", home / ".config")
    match target:
        case "claude-code":
            own = _folder("CLAUDE_CONFIG_DIR", home / ".claude")
            return _folder("CLAUDE_CONFIG_DIR", home) / ".claude.json", own / "settings.json"
        case "codex":
            own = _folder("CODEX_HOME", home / ".codex")
            return own / "config.toml", own / "hooks.json"
        case "cursor":
            return home / ".cursor/mcp.json", home / ".cursor/hooks.json"
        case "gemini-cli":
            file = _folder("GEMINI_CLI_HOME", home) / ".gemini/settings.json"
            return file, file
        case "opencode":
            commented = config / "opencode/opencode.jsonc"
            return commented if commented.exists() else commented.with_suffix(".json"), None
        case "claude-desktop":
            own = home / "Library/Application Support" if sys.platform == "darwin" else config
            return own / "Claude/claude_desktop_config.json", None
        case "zed":
            return config / "zed/settings.json", None
        case "vscode":
            return Path.cwd() / ".vscode/mcp.json", None
    raise Invalid(f"--target: {target} has no file to change.", guidance="Paste what init prints.")


def _folder(setting: str, default: Path) -> Path:
    return Path(os.environ.get(setting, "").strip() or default).expanduser().absolute()


def _with_server(target: str, entry: dict[str, Any] | None, text: str) -> str:
    if target == "codex":
        return _with_toml_server(entry, text)
    text, path = text if text.strip() else "{}\n", snippets.server_path(target)
    if target == "opencode" and "servers" in _at(text, ["mcp"], dict):  # as its version 2 has it
        path = ["mcp", "servers", NAME]
    old = _at(text, path, dict)
    if entry is None:
        return _without(text, path) if old else text
    return text if (new := _merged(old, entry)) == old else jsonc.put(text, path, new)


def _with_toml_server(entry: dict[str, Any] | None, text: str) -> str:
    document = tomlkit.parse(text)
    servers = document.setdefault("mcp_servers", tomlkit.table(is_super_table=True))
    if not isinstance(servers, dict) or not isinstance(old := servers.get(NAME, {}), dict):
        raise ValueError("mcp_servers is not a table of tables")
    if (entry and _merged(old, entry)) == (old or None):
        return text
    if entry:
        servers[NAME] = _merged(old, entry)
    else:
        del servers[NAME]
    return tomlkit.dumps(document)


def _merged(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """What the person added to our entry stays, unless it turns from local to remote or back."""
    if ("command" in old) != ("command" in new):
        return new
    shared = [name for name in _ENVIRONMENTS if name in new and isinstance(old.get(name), dict)]
    merged = {**old, **new} | {name: {**old[name], **new[name]} for name in shared}
    words = "args" if "args" in new else "command"
    if words in new and isinstance(old.get(words), list):
        merged[words] = [*new[words], *_added_flags(list(map(str, old[words])))]
    return merged


def _added_flags(words: list[str]) -> list[str]:
    """Those of `serve` that init never writes. `uv run` has a --project too, before our name."""
    for at, word in enumerate(words):
        if word in (NAME, "serve") and words[at - 1] != "--project":
            words = words[at:]
            break
    flags = []
    for at, word in enumerate(words):
        if word in ("--project", "--toolset"):
            flags += words[at : at + 2]
        elif word.startswith(("--project=", "--toolset=", "--read-only")):
            flags.append(word)
    return flags


def _with_hooks(settings: dict[str, Any], text: str) -> str:
    text = text if text.strip() else "{}\n"
    for name in settings.keys() - _at(text, [], dict).keys() - {"hooks"}:
        text = jsonc.put(text, [name], settings[name])
    wanted = settings["hooks"]
    for event, entries in _at(text, ["hooks"], dict).items():
        if isinstance(entries, list):
            for path in reversed(list(_outdated(entries, wanted.get(event, [])))):
                text = _without(text, ["hooks", event, *path])
    for event, (entry,) in wanted.items():
        if entry not in (entries := _at(text, ["hooks", event], list)):
            text = jsonc.put(text, ["hooks", event, len(entries)], entry)
    return text


def _outdated(entries: list[Any], wanted: list[Any]) -> Iterator[list[Key]]:
    """Where our hooks are in an event's list, which holds either handlers or groups of them."""
    for at, entry in enumerate(entries):
        if entry in wanted or not isinstance(entry, dict):
            continue
        if _OUR_HOOK.search(str(entry.get("command"))):
            yield [at]
        elif isinstance(handlers := entry.get("hooks"), list):
            ours = list(_outdated(handlers, []))
            if ours and len(ours) == len(handlers):
                yield [at]
            else:
                yield from ([at, "hooks", *path] for path in ours)


def _at(text: str, path: Sequence[str], kind: type[Any]) -> Any:
    """Empty if it is missing."""
    value = _checked(jsonc.loads(text), dict, "its content")
    for depth, key in enumerate(path, 1):
        wanted = kind if depth == len(path) else dict
        value = _checked(value.get(key, wanted()), wanted, ".".join(path[:depth]))
    return value


def _checked(value: Any, kind: type[Any], place: str) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"{place} is not {'a list' if kind is list else 'an object'}")
    return value


def _without(text: str, path: Sequence[Key]) -> str:
    """Takes along the objects and lists that held nothing else."""
    holders = [jsonc.loads(text)]
    for key in path[:-1]:
        holders.append(holders[-1][key])
    while len(holders) > 1 and len(holders[-1]) == 1:
        holders.pop()
    return jsonc.remove(text, path[: len(holders)])


def _apply(edits: list[tuple[Path, Edit]]) -> list[Change]:
    """No file is written unless all of them could be read."""
    before: dict[Path, str] = {}
    after: dict[Path, str] = {}
    try:
        for path, edit in edits:
            before[path] = path.read_bytes().decode() if path.exists() else ""
            after[path] = edit(after.get(path, before[path]))
        changes = []
        for path in after:
            changes.append(_save(path, before[path], after[path]))
    except (ValueError, RecursionError, tomlkit.exceptions.TOMLKitError) as error:
        raise Invalid(
            f"{path}: {error}.",
            guidance="Nothing was changed. Mend that file, or paste what init prints.",
        ) from error
    except OSError as error:
        mend = "Check its permissions, and run this again."
        raise Invalid(f"{path}: {error.strerror}.", guidance=mend) from error
    return changes


def _save(path: Path, before: str, after: str) -> Change:
    if after == before:
        return Change(path, "unchanged")
    real = path.resolve()  # It may be a link into a repository of dotfiles.
    real.parent.mkdir(parents=True, exist_ok=True)
    backup = None
    if real.exists():
        backup = _new_file(path, before, f"{path.name}.{time.strftime('%Y%m%d')}-", ".backup")
    if "".join(after.split()) in ("", "{}", '{"version":1}') and not path.is_symlink():
        path.unlink(missing_ok=True)
        return Change(path, "removed", backup)
    draft = _new_file(real, after, f".{real.name}.", "")
    if backup:
        shutil.copymode(real, draft)
    draft.replace(real)
    return Change(path, "changed" if backup else "created", backup)


def _new_file(beside: Path, text: str, prefix: str, suffix: str) -> Path:
    """Readable by its owner alone, since settings hold secrets."""
    descriptor, name = tempfile.mkstemp(suffix, prefix, beside.parent)
    with os.fdopen(descriptor, "wb") as file:
        file.write(text.encode())
        file.flush()
        os.fsync(descriptor)
    return Path(name)
