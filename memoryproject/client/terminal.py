"""A command's reply: text and tables for a person at a terminal, and JSON for anything else."""

import json
import os
import re
import shutil
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol

from rich.cells import cell_len, set_cell_size

from accounts.errors import Failure
from memory.redaction import printable

Record = Mapping[str, Any]
INDENT = "  "
WIDEST = 120
# These say nothing to a person that the result, the guidance and the warnings do not.
UNSHOWN = {
    "sections",
    "status",
    "result",
    "guidance",
    "warnings",
    "snapshot",
    "evidence",
    "view_mode",
}
STATES = {"ok": 32, "warning": 33, "failed": 31, "skipped": 2}  # with their ANSI styles
DIM, YELLOW, RED = 2, 33, 31
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d:\d\d):[\d.]+Z")


class Stream(Protocol):
    def write(self, text: str, /) -> object: ...

    def flush(self) -> object: ...

    def isatty(self) -> bool: ...


def print_reply(reply: Record, stream: Stream) -> None:
    text = "\n".join(_reply(reply)) if stream.isatty() else json.dumps(reply)
    stream.write(f"{text}\n")
    stream.flush()


def print_failure(failure: Failure, stream: Stream) -> None:
    if stream.isatty():
        lines = [*_prose(f"Error: {failure}", style=RED), *_prose(failure.guidance)]
        stream.write("\n".join(lines) + "\n")
    else:
        print_reply({**failure.reply(), "exit_code": failure.exit_code}, stream)


def _reply(reply: Record) -> Iterator[str]:
    if "result" not in reply:
        yield from _value(reply, "")
        return
    result = reply["result"]
    if "evidence" in reply and not result:
        yield "Nothing found."
    elif _all_have(result, "fact_id", "content", "t_valid"):
        yield from _facts(result)
    elif _all_have(result, "check", "state"):
        yield from _findings(result)
    else:
        yield from _value(result, "")
    yield from _value(
        {name: reply[name] for name in reply if name not in UNSHOWN and reply[name]}, ""
    )
    for warning in reply.get("warnings", ()):
        yield from _prose(f"Warning: {warning}", style=YELLOW)
    if reply.get("evidence") == "weak":  # The guidance for this is addressed to a model.
        yield from _prose("These are related, but probably do not answer.", style=YELLOW)
    elif reply.get("evidence") != "none" and reply.get("guidance"):
        yield from _prose(reply["guidance"])


def _all_have(value: object, *names: str) -> bool:
    if not (value and isinstance(value, list)):
        return False
    return all(isinstance(row, Mapping) and row.keys() >= {*names} for row in value)


def _facts(items: Sequence[Record]) -> Iterator[str]:
    section = None
    for number, item in enumerate(items, 1):
        if item.get("section") != section:
            section = item["section"]
            yield section.replace("_", " ").capitalize()
        status = item.get("status", "current")
        if status == "past" and item.get("t_invalid"):
            status = f"past since {item['t_invalid'][:10]}"
        elif item.get("maybe_superseded_by"):
            status = "probably replaced"
        about = (item["t_valid"][:10], item.get("speaker"), item.get("project"), item["fact_id"])
        lead = "" if status == "current" else f"[{status}] "
        first, *rest = _prose(lead + item["content"], indent=2 * INDENT)
        yield f"{number:>2}. {first.lstrip()}"
        yield from rest
        if exchange := item.get("exchange"):
            said = f"{exchange.get('speaker') or 'also'}: {exchange['content']}"
            yield from _prose(said, indent=3 * INDENT)
        yield from _prose(" · ".join(filter(None, about)), indent=2 * INDENT, style=DIM)
        if "quote" in item:  # The details were asked for.
            yield from _value({n: v for n, v in item.items() if n != "content"}, 2 * INDENT)


def _findings(findings: Sequence[Record]) -> Iterator[str]:
    width = max(len(finding["check"]) for finding in findings) + len(INDENT)
    indent = " " * (width + 9)
    for finding in findings:
        first, *rest = _prose(finding["detail"], indent=indent)
        state = _styled(f"{finding['state']:<9}", STATES[finding["state"]])
        yield f"{state}{finding['check']:<{width}}{first.lstrip()}"
        yield from rest
        if finding.get("mend"):
            yield from _prose(finding["mend"], indent=indent, style=DIM)


def _value(value: object, indent: str) -> Iterator[str]:
    if isinstance(value, Mapping):
        for name, inner in value.items():
            if inner is None:
                continue
            lead = indent + _styled(f"{_cell(name)}:", DIM)
            if _is_flat(inner):
                yield f"{lead} {_cell(inner)}"
            else:
                yield lead
                yield from _value(inner, indent + INDENT)
    elif _is_flat(value):
        yield indent + _cell(value)
    elif isinstance(value, str):
        yield from _prose(value, indent=indent)
    elif isinstance(value, list | tuple):
        yield from _table(value, indent) or _blocks(value, indent)


def _blocks(rows: Sequence[object], indent: str) -> Iterator[str]:
    for at, row in enumerate(rows):
        if at and isinstance(row, Mapping):
            yield ""
        yield from _value(row, indent)


def _table(rows: Sequence[Any], indent: str) -> list[str]:
    """Empty unless every row fits on a line, since an id that is cut in two cannot be copied."""
    if not all(isinstance(row, Mapping) and all(map(_is_flat, row.values())) for row in rows):
        return []
    names = list({name: 0 for row in rows for name in row if row[name] not in (None, "", [])})
    cells = [list(map(_cell, names)), *([_cell(row.get(name)) for name in names] for row in rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    lines = [indent + INDENT.join(map(set_cell_size, row, widths)).rstrip() for row in cells]
    if max(map(cell_len, lines)) > shutil.get_terminal_size().columns:
        return []
    return [_styled(lines[0], DIM), *lines[1:]]


def _is_flat(value: object) -> bool:
    if isinstance(value, list | tuple):
        return all(isinstance(item, str | int | float) and " " not in str(item) for item in value)
    return not isinstance(value, Mapping) and "\n" not in str(value)


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value)) or "none"
    if moment := _MOMENT.fullmatch(str(value)):
        return f"{moment[1]} {moment[2]}Z"
    return "-" if value is None else printable(str(value), one_line=True)


def _prose(text: str, *, indent: str = "", style: int = 0) -> list[str]:
    width = max(min(shutil.get_terminal_size().columns, WIDEST) - len(indent), 20)
    lines = [
        line
        for paragraph in printable(text).split("\n")
        for line in textwrap.wrap(paragraph, width, break_long_words=False, break_on_hyphens=False)
    ]
    return [indent + _styled(line, style) for line in lines or [""]]


def _styled(text: str, style: int) -> str:
    is_plain = not style or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return text if is_plain else f"\x1b[{style}m{text}\x1b[0m"
