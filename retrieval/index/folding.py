"""Spellings that differ only in their marks, made the same."""

import re
import unicodedata
from functools import lru_cache

import regex

# In other scripts a mark makes another letter, or is a vowel that is always written.
_OPTIONAL_MARKS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}ـ])\p{Mn}+")
_MARKED_LETTER = re.compile(r"LATIN (SMALL|CAPITAL) LETTER (?:DOTLESS )?([A-Z])(?: WITH .*)?")
_VARIANTS = {
    "’": "'",
    "ß": "ss",
    "ẞ": "SS",
    "æ": "ae",
    "Æ": "AE",
    "œ": "oe",
    "Œ": "OE",
    "ð": "d",
    "Ð": "D",
    "þ": "th",
    "Þ": "TH",
    "ё": "е",
    "Ё": "Е",
    "ٱ": "ا",
    "ى": "ي",
    "ی": "ي",
    "ک": "ك",
    "ة": "ه",
    "ـ": "",
}


def unmarked(text: str) -> str:
    """Wrocław as Wroclaw, and Zürich as Zurich. Capitals stay, since they part identifiers."""
    if text.isascii():
        return text
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFKD", text))
    return "".join(map(_plain, unicodedata.normalize("NFC", bare)))


@lru_cache(maxsize=20_000)
def _plain(character: str) -> str:
    """A stroke or a hook is part of its letter, so only the letter's name tells of it."""
    if character.isdecimal():
        return str(int(character))
    if found := _MARKED_LETTER.fullmatch(unicodedata.name(character, "")):
        return found[2] if found[1] == "CAPITAL" else found[2].lower()
    return _VARIANTS.get(character, character)
