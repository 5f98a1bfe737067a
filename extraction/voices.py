"""Whose "I" a stored sentence has."""

import re
from typing import NamedTuple

from accounts.principal import Trust
from extraction.claims.frames import verbs
from extraction.claims.syntax.grammar import inflect
from extraction.claims.syntax.phrases import words
from memory.models import Fact

_USER = re.compile(
    r"""(?:the[ ])?user(?:(?P<plainly>['’]s\b|:)|
    (?:[ ](?:\w+ly|now|also|always|never|often|just|still|no[ ]longer))*[ ](?P<verb>[\w'’]+)
    # In "User reports are cached" the verb is still to come.
    (?![\w'’-]|[ ](?:are|were|have|must|should|can|will|do|go|get)\b))""",
    re.IGNORECASE | re.VERBOSE,
)
_AUXILIARY = re.compile(r"(?:is|was|has|had|does|did|will|[cw]ould|can|may|must|wo|ca)(?:n['’]t)?")
# Things that only a person does, and that no claim is read from.
_PERSONAL = inflect(
    {*words("want need ask say think believe plan hope intend wish mention enjoy feel know find")}
    | {*words("avoid dislike hate love like prefer eat drink teach train travel write read keep")}
)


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
    return Voice("" if is_about_the_user(fact.text) else episode.speaker, episode.author)


def is_about_the_user(text: str) -> bool:
    """Whether "user" is the subject, and not half of a name such as "the user table"."""
    found = _USER.match(text)
    if not found or found["plainly"]:
        return bool(found)
    word = found["verb"].casefold()
    verb, tense = verbs().get(word) or _PERSONAL.get(word) or (word, "")
    is_past = tense == "past" or bool(re.fullmatch(r"\w{2,}[^e]ed|agreed", word))
    return is_past or (tense == "present" and word != verb) or bool(_AUXILIARY.fullmatch(word))


def is_document(fact: Fact) -> bool:
    return fact.episode.is_file and fact.episode.source.trust == Trust.EXTERNAL
