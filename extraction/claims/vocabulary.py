"""The predicates, and the words for them, from the TOML files in `data`."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from extraction.claims.findings import Holds
from extraction.claims.syntax.phrases import phrase_key, singular
from memory.claims.statements import ClaimKind
from memory.entities.names import name_key


def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((files("extraction.claims") / "data" / name).read_text("utf-8"))


DATA: dict[str, Any] = {}
for _file in ("predicates.toml", "frames.toml", "words.toml", "units.toml", "questions.toml"):
    DATA |= _read(_file)


@dataclass(frozen=True)
class Predicate:
    name: str
    holds: Holds = "many"
    kind: str = ClaimKind.ATTRIBUTE
    of_people: bool = False
    office: bool = False  # Its value is who holds it.
    nouns: str = ""


def listed(text: str) -> Iterator[str]:
    return filter(None, (item.strip() for item in text.split(",")))


def noun_key(noun: str) -> str:
    """One spelling for `maxRetries`, `MAX_RETRIES` and "maximum retries"."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|[_-]|(?<=[a-z]{2})\.(?=[a-z]{2})", " ", noun)
    tokens = (singular(token) for token in name_key(spaced).split())
    return " ".join(DATA["spellings"].get(token, token) for token in tokens)


PREDICATES = {name: Predicate(name, **entry) for name, entry in DATA["predicates"].items()}
for _group, _traits in DATA["noun_groups"].items():
    for _names in listed(_traits["names"]):
        _name, *_synonyms = (noun.strip() for noun in _names.split("="))
        PREDICATES[_name] = Predicate(
            _name, _traits["holds"], _traits["kind"], office=_group == "offices",
            nouns=",".join([_name, *_synonyms]),
        )  # fmt: skip
NOUNS = {noun_key(noun): p for p in PREDICATES.values() for noun in listed(p.nouns)}
WORDS = {name: frozenset(listed(text)) for name, text in DATA["words"].items()}
STATUSES = {
    spelling.strip(): names.split("=")[0].strip()
    for names in listed(DATA["statuses"])
    for spelling in names.split("=")
}
_CATEGORIES = {item: name for name, text in DATA["categories"].items() for item in listed(text)}


def category(value_key: str) -> str:
    """What sort of thing this is, if it is one of several that people choose between."""
    tokens = value_key.split()
    starts = (" ".join(tokens[:length]) for length in (len(tokens), 2, 1))
    return next(filter(None, map(_CATEGORIES.get, starts)), "")


def predicate(name: str) -> Predicate:
    return PREDICATES.get(name) or Predicate(name)


def has_word(text: str, kind: str) -> bool:
    return not WORDS[kind].isdisjoint(phrase_key(text).split())
