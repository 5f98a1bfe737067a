"""What may stand in a frame's `<shape>`."""

import re
from collections.abc import Callable, Iterable

from extraction.claims.syntax.phrases import NAME, PHRASE, WORD, phrase_key
from extraction.claims.values.quantities import leading_amount, quantity
from extraction.claims.vocabulary import STATUSES, WORDS, category, has_word
from extraction.names.words import NATIONALITIES, PLACES
from memory.claims import gazetteer


def _any_of(choices: Iterable[str]) -> str:
    return "(?i:{})".format("|".join(sorted(choices, key=lambda word: (-len(word), word))))


_HEAD_OF = rf"(?i:head|vp|director) of {WORD}(?: [A-Z]\w+)?"
_ROLE = rf"(?:{WORD} ){{0,3}}(?:{_HEAD_OF}|{_any_of(WORDS['occupations'])})"
_NAMED = rf"(?:the )?{NAME}"
_THING = rf"{PHRASE}(?: of {PHRASE})?"
_DEFINITE = rf"(?:(?:the|our|my) {_THING}|(?:\w+ )?(?:{NAME}|#\d+)(?: {PHRASE})?)"
SHAPES = {
    "anything": r".+",
    "rest": r".+",
    "date": r".+",
    "amount": r"\S*\d.*",
    "money": r".{0,16}?\d.*?",
    "counted": r"\S*(?:\d|[a-z]{3}).*",
    "few": r"\S+(?: \S+){0,4}?",
    "phrase": PHRASE,
    "thing": _THING,
    "liking": rf"(?:to )?{_THING}",
    "definite": rf"(?!an? ){_DEFINITE}",
    "spot": rf"(?:the |our )?{NAME}|(?:the|our) {PHRASE}|\S*\w[./]\w\S*",
    "undertaking": rf"(?:the|our) {_THING}|Project {NAME}",
    "attribute": rf"(?:its |their )?{_THING}(?: (?:for|on|in) {PHRASE})?",
    "indefinite": rf"an? {_THING}",
    "name": NAME,
    "holder": rf"{NAME}(?:, {NAME})?|me",
    "owner": rf"{NAME}(?: team)?|me|(?:the|our) {PHRASE}",
    "organisation": _NAMED,
    "workplace": _NAMED,
    "company": NAME,
    "firm": NAME,
    "place": _NAMED,
    "town": _NAMED,
    "school": _NAMED,
    "team": rf"the (?:{WORD} ){{1,3}}(?:team|squad|department)",
    "office": rf"{PHRASE}(?: (?:of|for|at|in) (?:{_NAMED}(?: {PHRASE})?|{PHRASE})){{0,3}}",
    "role": _ROLE,
    "ranked": rf"{_any_of(WORDS['ranks'])} {_ROLE}",
    "street": rf"\d+\w? {NAME}",
    "vehicle": rf"(?:\w+ ){{0,2}}?{NAME}",
    "car": rf"(?:\w+ ){{0,2}}?{NAME}",
    "tool": rf"(?!to ){PHRASE}",
    "gadget": PHRASE,
    "provider": PHRASE,
    "dose": r"\d[\d.,]* ?(?:mg|mcg|µg|ml|IU|units)",
    "labelled": rf"(?:{WORD} ){{0,3}}v?\d\S*",
    "status": _any_of(STATUSES),
    "diet": _any_of(("vegan", "vegetarian", "pescatarian", "omnivore")),
}
_NO_ROLE = re.compile(r"^(?:my|our|his|her) | an? ")


def _is_a_persons(name: str) -> bool:
    first, _, surname = phrase_key(name).partition(" ")
    firm = " " in surname or has_word(name, "organisations") or has_word(name, "schools")
    return first in WORDS["given_names"] and not firm and surname not in PLACES


def _may_be_a_workplace(name: str) -> bool:
    """Nobody works "at" a person, so John Deere is a firm there."""
    return not (phrase_key(name) in WORDS["departments"] or name.startswith("Building "))


def _may_be_a_firm(name: str) -> bool:
    return _may_be_a_workplace(name) and not _is_a_persons(name)


def may_be_a_place(name: str) -> bool:
    key = phrase_key(name)
    other = category(key) or _is_a_persons(name) or has_word(key, "venues")
    return gazetteer.is_place(key) or not (other or key in NATIONALITIES)


# What a shape's regular expression cannot tell.
CHECKS: dict[str, Callable[[str], bool]] = {
    "organisation": _may_be_a_firm,
    "workplace": _may_be_a_workplace,
    "company": lambda text: (
        _may_be_a_firm(text) and not has_word(text, "pastimes") and not has_word(text, "venues")
    ),
    "place": may_be_a_place,
    "town": lambda text: gazetteer.is_place(phrase_key(text)),
    "provider": lambda text: (
        not gazetteer.is_place(key := phrase_key(text)) and key not in WORDS["environments"]
    ),
    "firm": lambda text: has_word(text, "organisations"),
    "street": lambda text: not re.search(r" \d{4}$", text),
    "role": lambda text: not (_NO_ROLE.search(text) or has_word(text, "opinions")),
    "school": lambda text: has_word(text, "schools"),
    "gadget": lambda text: category(phrase_key(text)) in ("phone", "laptop"),
    "car": lambda text: any(category(word) == "car" for word in phrase_key(text).split()),
    "money": lambda text: bool((amount := quantity(text)) and amount.is_money),
    "amount": lambda text: bool(leading_amount(text)),
}
