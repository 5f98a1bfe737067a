"""Connect a host: print what to paste into its settings, or with --write, merge it in."""

import sys
from dataclasses import asdict, dataclass
from typing import Any

from memoryproject.client import terminal
from memoryproject.client.hosts import settings_files, snippets
from memoryproject.client.hosts.snippets import HOOK_PLACES, PLACES, Setup
from memoryproject.client.standalone import Parser

AFTER_WRITING = (
    "Run `memory_mcp doctor --fix` to download what the first use needs, and restart the host."
)


@dataclass(frozen=True)
class Paste:
    place: str
    snippet: str


def main(arguments: list[str]) -> None:
    parser = Parser("init", __doc__)
    parser.add_argument("--target", choices=PLACES, default="vscode", help="By default, vscode.")
    change = parser.add_mutually_exclusive_group()
    change.add_argument(
        "--write", action="store_true", help="Change the host's files, keeping a backup of each."
    )
    change.add_argument(
        "--undo", action="store_true", help="Take the server and the hooks out of them again."
    )
    options = parser.parse_args(arguments)
    target, setup = options.target, snippets.current_setup(options.tenant)
    if options.undo:
        changes = settings_files.disconnect(target)
        guidance = "Restart the host. The memory itself is as it was."
        if all(change.state == "unchanged" for change in changes):
            guidance = f"Nothing of ours is in the settings of {target}. --target names the host."
        _print(_changed(target, changes), guidance, [])
    elif options.write:
        result = _changed(target, settings_files.connect(target, setup))
        approval = " Then approve the hooks with /hooks." if target == "codex" else ""
        _print(result, AFTER_WRITING + approval, snippets.warnings(target, setup))
    else:
        _print_snippets(target, setup)


def _changed(target: str, changes: list[settings_files.Change]) -> dict[str, Any]:
    files = [{name: str(value) for name, value in asdict(c).items() if value} for c in changes]
    return {"target": target, "files": files}


def _print_snippets(target: str, setup: Setup) -> None:
    pastes = [Paste(PLACES[target], snippets.server_snippet(target, setup))]
    result = {"target": target} | asdict(pastes[0])
    if target in HOOK_PLACES:
        pastes.append(Paste(HOOK_PLACES[target], snippets.hooks_snippet(target, setup)))
        result["hooks"] = asdict(pastes[1])
    guidance = "Paste each snippet into its place, restart the host, and run `memory_mcp doctor`."
    if target != "env":
        guidance += " With --write, init puts them there itself."
    is_read_by_a_person = sys.stdout.isatty() and sys.stderr.isatty()
    _print({} if is_read_by_a_person else result, guidance, snippets.warnings(target, setup))
    # Inside JSON a snippet is escaped, so people get it again as it is to be pasted.
    for paste in pastes:
        print(f"\nPaste into {paste.place}:\n\n{paste.snippet}", file=sys.stderr)


def _print(result: dict[str, Any], guidance: str, warnings: list[str]) -> None:
    reply = {"status": "success", "result": result, "guidance": guidance}
    terminal.print_reply(reply | {"warnings": warnings} if warnings else reply, sys.stdout)
