"""Finds what the writer put between <private> and </private>."""

import re
from collections.abc import Iterator

from memory.redaction.credentials import Span

# Alone between backticks, it is the tag that is being talked about.
_TAG = re.compile(r"(?!(?<=`)</?private>`)<(?P<closes>/)?private(?:\s[^<>]{0,100})?>", re.I)
# An opening that is never closed, unlike the mask in Apple's logs and the type in `List<Private>`.
_LEFT_OPEN = re.compile(r"(?m)(?:^|(?<!\w)(?=<[^>]+>\w))<")


def secrets_in(text: str) -> Iterator[Span]:
    """Tags may nest. One that is left open hides the rest of the text."""
    opened: list[int] = []
    for tag in _TAG.finditer(text):
        if not tag["closes"]:
            opened.append(tag.start())
        elif opened:
            yield opened.pop(), tag.end()
    yield from ((start, len(text)) for start in opened if _LEFT_OPEN.match(text, start))
