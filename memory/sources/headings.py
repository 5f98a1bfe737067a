"""Tells a heading that was edited from sentences that were moved to another."""

import re
from collections import defaultdict, deque
from collections.abc import Collection, Sequence

from memory.sources.drafts import Piece

Wording = tuple[str, str]  # heading, text


def retitled(earlier: Collection[Wording], pieces: Sequence[Piece]) -> dict[Wording, Piece]:
    """The sentences whose heading has gone, and which now stand under one that is new."""
    now = {(piece.heading, piece.text): piece for piece in pieces}
    old_headings, new_headings = _headings(earlier), _headings(now)
    arrived: dict[str, deque[Piece]] = defaultdict(deque)
    for wording, piece in now.items():
        if wording not in earlier and piece.heading not in old_headings:
            arrived[piece.text].append(piece)
    moved = {}
    for heading, text in earlier:
        if (heading, text) not in now and heading not in new_headings and arrived[text]:
            moved[heading, text] = arrived[text].popleft()
    return moved


def read_alike(one: str, other: str) -> bool:
    """Apart from capitals, emphasis and a section's number."""
    return _words(one) == _words(other)


def _headings(wordings: Collection[Wording]) -> set[str]:
    """A heading with nothing under it is a sentence of its own. To have none is not to have one."""
    bare = (f"{heading} > {text}" if heading else text for heading, text in wordings)
    return {*bare, *(heading for heading, _ in wordings if heading)}


def _words(heading: str) -> list[str]:
    return re.sub(r"(?:^|(?<= > ))\d\d?(?:\.\d+)*[.)] |[*_`:]", "", heading).casefold().split()
