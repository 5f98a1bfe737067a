"""When two spellings are one name, and when two words for a type are one type."""

import unicodedata
from itertools import groupby

import regex

# Shorter words that are one slip apart are too often two names: Kirsten and Kristen.
SHORTEST_MISSPELLING = 8

_WORD = regex.compile(r"\d+|[\p{L}\p{M}]+[+#]*|\p{S}")
_DIGITS = regex.compile(r"\d+")
_ACCENT = regex.compile(r"(?<=\p{Latin})\p{Mn}+")
_LEGAL_FORMS = {
    "inc",
    "incorporated",
    "corp",
    "corporation",
    "ltd",
    "limited",
    "llc",
    "plc",
    "gmbh",
}
_SAME_TYPE = {
    **dict.fromkeys(("per", "people", "human"), "person"),
    **dict.fromkeys(("org", "organisation", "organization"), "company"),
    **dict.fromkeys(("loc", "gpe", "place"), "location"),
}


def name_key(name: str) -> str:
    """Ignores case, spacing and compatibility forms, and nothing else."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def type_key(type: str) -> str:
    key = name_key(type)
    return _SAME_TYPE.get(key, key)


def shape(name: str) -> str:
    """Equal for names that may be `alike`: their numbers, and the letters that they use."""
    letters = "".join(_words(name))
    return " ".join([letters[:1], "".join(sorted(set(letters))), *_numbers(name)])


def alike(one: str, other: str) -> bool:
    """Whether the names differ only in accents, punctuation, a legal form or one slip of typing."""
    ones, others = _words(one), _words(other)
    if not ones or _numbers(one) != _numbers(other):
        return False
    if "".join(ones) == "".join(others):
        return True
    differing = [pair for pair in zip(ones, others, strict=False) if pair[0] != pair[1]]
    return len(ones) == len(others) and len(differing) == 1 and _is_slip(*differing[0])


def differ_in_a_digit(one: str, other: str) -> bool:
    """Whether they are numbered siblings, such as "Pump 7" and "Pump 8"."""
    ones, others = _numbers(one), _numbers(other)
    letters = {_DIGITS.sub("", "".join(_words(name))) for name in (one, other)}
    return bool(ones and others) and ones != others and len(letters) == 1


def _is_slip(one: str, other: str) -> bool:
    """Two letters swapped or one doubled, inside a long word. Another letter is another name."""
    from rapidfuzz.distance import OSA

    if min(len(one), len(other)) < SHORTEST_MISSPELLING or OSA.distance(one, other) != 1:
        return False
    same_ends = (one[0], one[-1]) == (other[0], other[-1])
    return same_ends and (sorted(one) == sorted(other) or _undoubled(one) == _undoubled(other))


def _undoubled(word: str) -> list[str]:
    return [letter for letter, _ in groupby(word)]


def _numbers(name: str) -> list[str]:
    return _DIGITS.findall(name_key(name))


def _words(name: str) -> list[str]:
    words = _WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFD", name_key(name))))
    if len(words) > 1 and words[-1] in _LEGAL_FORMS:
        words.pop()
    return words[1:] if len(words) > 1 and words[0] == "the" else words
