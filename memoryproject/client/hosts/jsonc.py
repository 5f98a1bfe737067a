"""Edits JSON that may have comments and trailing commas, and leaves the rest of it as it was."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

Key = str | int
_TOKEN = re.compile(
    r'[\s\ufeff]+|//[^\n]*|/\*.*?\*/|(?P<token>"(?:[^"\\\n]|\\.)*"|[\w.+-]+|.)', re.DOTALL
)
_CLOSING = {"{": "}", "[": "]"}


@dataclass
class _Node:
    start: int
    value: Any = None
    end: int = 0
    opens: int = 0  # where its key does, if it has one
    comma: int = 0  # the one after it, if any
    children: dict[Key, "_Node"] = field(default_factory=dict)


def loads(text: str) -> Any:
    """Raises `json.JSONDecodeError`, which names the line."""
    return _parse(text).value


def put(text: str, path: Sequence[Key], value: object) -> str:
    """Missing objects on the way are made. The index after a list's last item appends."""
    node, depth = _parse(text), 0
    while depth < len(path) and path[depth] in node.children:
        node, depth = node.children[path[depth]], depth + 1
    if depth == len(path):
        shown = _written(value, _indent_at(text, node.start), text)
        return text[: node.start] + shown + text[node.end :]
    for key in reversed(path[depth + 1 :]):
        value = [value] if isinstance(key, int) else {key: value}
    return _appended(text, node, path[depth], value)


def remove(text: str, path: Sequence[Key]) -> str:
    parent = _parse(text)
    for key in path[:-1]:
        parent = parent.children[key]
    node = parent.children[path[-1]]
    before, after = text[: node.opens].rstrip(), text[node.end :]
    if node.comma:
        after = text[node.end : node.comma] + text[node.comma + 1 :]
    elif comma := max(sibling.comma for sibling in parent.children.values()):
        before = before[:comma] + before[comma + 1 :]
    if "//" in before.rpartition("\n")[2] and not re.match(r"[ \t]*\r?\n", after):
        before += _newline(text)  # Or a comment would swallow what follows.
    return before + after


def _appended(text: str, parent: _Node, key: Key, value: object) -> str:
    last = max(parent.children.values(), key=lambda child: child.start, default=None)
    outer, newline = _indent_at(text, parent.start), _newline(text)
    indent = outer + _indent_step(text)
    name = f"{json.dumps(key)}: " if isinstance(key, str) else ""
    member = f"{newline}{indent}{name}{_written(value, indent, text)}"
    before = text[: parent.end - 1].rstrip()
    after = text[len(before) :]
    if last and last.comma:
        member += ","
    elif last:
        before = f"{before[: last.end]},{before[last.end :]}"
    elif after[0] in "}]":
        after = newline + outer + after
    return before + member + after


def _written(value: object, indent: str, text: str) -> str:
    lines = json.dumps(value, indent=_indent_step(text), ensure_ascii=False)
    return lines.replace("\n", _newline(text) + indent)


def _newline(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _indent_step(text: str) -> str:
    found = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return found[1] if found else "  "


def _indent_at(text: str, offset: int) -> str:
    line = text[:offset].rpartition("\n")[2]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _parse(text: str) -> _Node:
    tokens = (found for found in _TOKEN.finditer(text) if found["token"])
    try:
        root = _node(next(tokens), tokens)
    except StopIteration:
        raise json.JSONDecodeError("It ends too soon", text, len(text)) from None
    if extra := next(tokens, None):
        raise _unexpected(extra)
    return root


def _node(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Node:
    if first[0] not in _CLOSING:
        try:
            return _Node(first.start(), json.loads(first[0]), first.end())
        except ValueError:
            raise _unexpected(first) from None
    node, is_object, token = _Node(first.start()), first[0] == "{", next(tokens)
    while token[0] != _CLOSING[first[0]]:
        opens, key = token.start(), _key(token, tokens) if is_object else len(node.children)
        child = node.children[key] = _node(next(tokens) if is_object else token, tokens)
        child.opens, token = opens, next(tokens)
        if token[0] == ",":
            child.comma, token = token.start(), next(tokens)
        elif token[0] != _CLOSING[first[0]]:
            raise _unexpected(token)
    values = {key: child.value for key, child in node.children.items()}
    node.value, node.end = values if is_object else list(values.values()), token.end()
    return node


def _key(token: re.Match[str], tokens: Iterator[re.Match[str]]) -> Key:
    if not token[0].startswith('"') or next(tokens)[0] != ":":
        raise _unexpected(token)
    return str(_node(token, tokens).value)


def _unexpected(token: re.Match[str]) -> json.JSONDecodeError:
    """The token is not quoted, since settings hold secrets."""
    return json.JSONDecodeError("It is not valid JSON", token.string, token.start())
