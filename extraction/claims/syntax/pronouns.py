"""Who "she" or "he" is, when the episode leaves no doubt."""

import re

from extraction.claims.syntax.phrases import NAME, is_person
from extraction.claims.utterance import Utterance
from extraction.claims.vocabulary import has_word

_PRONOUN = re.compile(r"(?:(?P<person>s?he)|his|her)\b", re.IGNORECASE)
_NAMES = re.compile(rf"(?:(?P<before>\w+) )??(?P<name>{NAME})")
# After these words, a name is a place's or an organisation's.
_NOT_A_PERSON = ("at", "in", "to", "from", "of", "for", "the", "on", "joined", "left", "since")
_MET = re.compile(
    r"^(?:Update|News|Note) (?:on|about|from) "
    r"|^(?:I|We)(?: just)? (?:met|saw|called|ran into|heard from|(?:talked|spoke) (?:to|with)"
    r"|(?:met|caught up|had \w+) with) "
)
_NOT_A_NAME = re.compile(r"(?:The|An?|It|This|That|My|Our|We|They|There|Last|Then|But|In|On)\b")


def resolve(subject: str, said: Utterance) -> str:
    """The subject with a name in place of its pronoun. Empty if that could be several people."""
    if not (pronoun := _PRONOUN.match(subject)):
        return subject
    name = _only_person(said.before)
    return name and name + ("" if pronoun["person"] else "'s") + subject[pronoun.end() :]


def _only_person(before: tuple[str, ...]) -> str:
    for sentence in reversed(before):
        people = [
            found["name"].rstrip(".").removesuffix("'s")
            for found in _NAMES.finditer(sentence)
            if (found["before"] not in _NOT_A_PERSON or _MET.match(sentence))
            and not (_PRONOUN.match(found["name"]) or _NOT_A_NAME.match(found["name"]))
        ]
        if has_word(sentence, "people") or len(people) > 1:
            return ""
        if people:
            topic = _MET.sub("", sentence).startswith(people[0])
            return people[0] if topic and is_person(people[0]) else ""
    return ""
