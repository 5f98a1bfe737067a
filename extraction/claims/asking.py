"""Which slots a question asks for, if it asks for one and nothing more."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import cache

from extraction.claims.syntax.phrases import subject_key
from extraction.claims.utterance import Utterance
from extraction.claims.vocabulary import DATA, NOUNS, noun_key
from memory.models import Form

LONGEST_QUESTION, LONGEST_NOUN = 120, 3  # in characters, and in words
_PARTS = {"X": "(?P<subject>.+?)", "IS": "(?:is|are|am)", "DOES": "(?:do|does)"}
_CONTRACTED = re.compile(r"^(wh\w+)'s\b", re.IGNORECASE)
_ABOUT_NOW = re.compile(r" (?:right now|now|current(?:ly)?|still|these days)\b", re.IGNORECASE)
_BY_NOUN = (
    "(what|who) IS the (?P<noun>.+?) (of|for) X",
    "(what|which) (?P<noun>.+?) DOES X (use|have)",
)


def slots_asked(query: str, author: str, asked_at: datetime) -> set[tuple[str, str]]:
    """Subject keys with predicates: "Where does Ann live?" gives ("ann", "home")."""
    if len(query) > LONGEST_QUESTION:
        return set()
    text = " ".join(query.replace("’", "'").split()).rstrip("?!. ")
    text = _ABOUT_NOW.sub("", _CONTRACTED.sub(r"\1 is", text))
    asker = Utterance(query, "", Form.SENTENCE, "", author, asked_at)
    return {
        (subject_key("I" if subject.casefold() == "my" else subject, asker), predicate)
        for subject, predicate in (*_by_wording(text), *_by_noun(text))
    }


def _by_wording(text: str) -> Iterator[tuple[str, str]]:
    for predicate, wordings in DATA["questions"].items():
        for wording in wordings:
            if found := _pattern(wording).fullmatch(text):
                yield found["subject"], predicate


def _by_noun(text: str) -> Iterator[tuple[str, str]]:
    pairs = [
        (found["subject"], found["noun"])
        for wording in _BY_NOUN
        if (found := _pattern(wording).fullmatch(text))
    ]
    # In "What is the Atlas launch date?" nothing shows where the subject ends.
    if found := _pattern("(what|who) IS X").fullmatch(text):
        words = found["subject"].split()
        ends = range(max(len(words) - LONGEST_NOUN, 1), len(words))
        pairs += [(" ".join(words[:end]), " ".join(words[end:])) for end in ends]
    for subject, noun in pairs:
        if predicate := NOUNS.get(noun_key(noun)):
            yield subject, predicate.name


@cache
def _pattern(wording: str) -> re.Pattern[str]:
    expanded = re.sub(r"\b(?:X|IS|DOES)\b", lambda part: _PARTS[part[0]], wording)
    return re.compile(expanded, re.IGNORECASE)
