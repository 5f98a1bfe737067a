"""Whose "I" a stored sentence has."""

import re
from typing import NamedTuple

from accounts.principal import Trust
from memory.models import Fact

_ABOUT_THE_USER = re.compile(r"(?:the )?user\b(?!s|[-_])", re.IGNORECASE)


class Voice(NamedTuple):
    speaker: str
    author: str


def voice_of(fact: Fact, *, is_pasted: bool = False) -> Voice:
    episode = fact.episode
    if is_pasted:
        return Voice("", f"pasted:{episode.public_id}")
    if is_document(fact):  # Its "I" is whoever wrote it, not whoever imported it.
        return Voice(episode.speaker, f"file:{episode.source.key}")
    # An agent's note that begins "User moved…" speaks for the user, whatever it calls itself.
    return Voice("" if _ABOUT_THE_USER.match(fact.text) else episode.speaker, episode.author)


def is_document(fact: Fact) -> bool:
    return fact.episode.is_file and fact.episode.source.trust == Trust.EXTERNAL
