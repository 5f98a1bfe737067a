"""Text to search terms. Stored postings depend on this, so a change needs the index rebuilt."""

import hashlib
import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex
import Stemmer

from retrieval.index.inflections import BASE_FORMS

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}--\p{{Variation_Selector}}]"
_TOKEN = regex.compile(
    rf"(?P<unspaced>{_UNSPACED}+)"
    rf"|(?P<word>{_LETTER}+(?:[-_./'@]{_LETTER}+)*)"
    r"|\p{Regional_Indicator}{2}|\p{Extended_Pictographic}",
    regex.VERSION1,
)
_PLAIN_WORD = re.compile(r"[a-z0-9]+(?:[-_./'@][a-z0-9]+)*")
_JOINT = re.compile(r"[-_./'@]")
_CLITIC = re.compile(r"'(?:s|m|d|re|ve|ll)$")
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}])\p{Mn}+")

STOP_WORDS = frozenset(
    """
    a about after again all also am an and any are aren't as at be because been before being both
    but by can can't could couldn't did didn't do does doesn't doing don't during each for from had
    hadn't has hasn't have haven't having he her here hers herself him himself his how i if in into
    is isn't it its itself just me more most my myself no nor not of off on once only or other our
    ours ourselves out over same she should shouldn't so some such than that the their theirs them
    themselves then there these they this those through to too until up us very was wasn't we were
    weren't what when where which while who whom whose why will with won't would wouldn't you your
    yours yourself
    """.split()  # noqa: SIM905
)

_stemmer = Stemmer.Stemmer("english")
_stemming = threading.Lock()  # A stemmer keeps state between calls.


def terms_of(text: str) -> list[str]:
    """Stems, bigrams of unspaced scripts, and emoji. Stop words count only when alone."""
    tokens = list(_tokens(_fold(text)))
    return [_stem(token) for token in [t for t in tokens if t not in STOP_WORDS] or tokens]


def terms_in(*parts: str) -> list[str]:
    """Reads each part alone, so that one made only of stop words keeps them."""
    return [term for part in parts for term in terms_of(part)]


def stems_of(text: str) -> set[str]:
    """Of every word. "Will" and "not" say little to a search, and much to an exact match."""
    return set(map(_stem, _tokens(_fold(text))))


@lru_cache(maxsize=20_000)
def term_id(term: str) -> int:
    return int.from_bytes(hashlib.blake2b(term.encode(), digest_size=8).digest(), signed=True)


def _fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text.replace("’", "'")))
    return unicodedata.normalize("NFC", bare).casefold()


def _tokens(text: str) -> Iterator[str]:
    if text.isascii():  # Most text is, and then a far quicker pattern finds the same words.
        for word in _PLAIN_WORD.findall(text):
            if word.isalnum():
                yield word
            else:
                yield from _parts(word)
        return
    for found in _TOKEN.finditer(text):
        token = found[0]
        if found.lastgroup == "unspaced":
            yield from token
            yield from (token[at : at + 2] for at in range(len(token) - 1))
        elif found.lastgroup is None or token.isalnum():
            yield token
        else:
            yield from _parts(token)


def _parts(word: str) -> list[str]:
    if word in STOP_WORDS:
        return [word]
    word = _CLITIC.sub("", word)
    parts = _JOINT.split(word)
    # "K-17" and "7.2" are more than their parts.
    is_code = len(parts) > 1 and any(character.isdigit() for character in word)
    return [*parts, word] if is_code else parts


@lru_cache(maxsize=20_000)
def _stem(token: str) -> str:
    with _stemming:
        stem: str = _stemmer.stemWord(BASE_FORMS.get(token, token))
    return stem
