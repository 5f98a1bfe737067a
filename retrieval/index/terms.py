"""Text to search terms. Stored postings depend on this, so a change needs `index` jobs queued."""

import hashlib
import re
import threading
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

import regex
import Stemmer

from retrieval.index.folding import unmarked
from retrieval.index.inflections import BASE_FORMS

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}--\p{{Variation_Selector}}]"
_TOKEN = regex.compile(
    rf"(?P<unspaced>{_UNSPACED}+)"
    rf"|(?P<word>{_LETTER}+(?:[-_./'@]{_LETTER}+)*)"
    r"|\p{Regional_Indicator}{2}|\p{Extended_Pictographic}",
    regex.VERSION1,
)
_PLAIN_WORD = re.compile(r"[a-zA-Z0-9]+(?:[-_./'@][a-zA-Z0-9]+)*")
_JOINT = re.compile(r"[-_./'@]")
_CLITIC = re.compile(r"'(?:s|m|d|re|ve|ll)$", re.IGNORECASE)
# Where camelCase and HTTPServer begin another word. "URLs" is one.
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})")
_FILE_NAME = re.compile(r"([^/\\#]+)\.[a-z]{2,8}(?=#|$)", re.IGNORECASE)
_SIGN_OF_CODE = re.compile(rf"_|\w\w\.\w|[a-zA-Z]-?\d|{_HUMP.pattern}")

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
    """Stems, bigrams of unspaced scripts, and emoji. Stop words count only when alone.

    A compound gives its parts, and itself without its joints, so that `max_rows`, `maxRows` and
    "max rows" all meet, and the first two meet best.
    """
    words = _words(text)
    terms = [*chain.from_iterable(map(_terms, words))]
    return terms or [_stem(token) for word in words for token in _tokens(word)]


def terms_in(*parts: str) -> list[str]:
    """Reads each part alone, so that one made only of stop words keeps them."""
    return [term for part in parts for term in terms_of(part)]


def terms_of_file(path: str) -> list[str]:
    """A note is also found by the name of its file, with or without the suffix."""
    names = _FILE_NAME.finditer(path)
    return [term for name in names for term in {*terms_of(name[1]), terms_of(name[0])[-1]}]


def stems_of(text: str) -> set[str]:
    """Of every word. "Will" and "not" say little to a search, and much to an exact match."""
    words = [_CLITIC.sub("", word).casefold() for word in _words(text)]
    parts = [part for word in words for part in _parts(word)]
    codes = [word for word in words if any(map(str.isdigit, word))]
    return set(map(_stem, parts + codes))


def compounds_of(text: str) -> dict[str, bool]:
    """The terms that stand for several words joined, and whether each is written as code is."""
    compounds: dict[str, bool] = {}
    for word in _words(text):
        if wholes := _wholes(_CLITIC.sub("", word)):
            compounds |= dict.fromkeys(map(_stem, wholes), bool(_SIGN_OF_CODE.search(word)))
    return compounds


@lru_cache(maxsize=20_000)
def term_id(term: str) -> int:
    return int.from_bytes(hashlib.blake2b(term.encode(), digest_size=8).digest(), signed=True)


def _words(text: str) -> list[str]:
    text = unmarked(text)
    # Most text is ASCII, and then a far quicker pattern finds the same words.
    return _PLAIN_WORD.findall(text) if text.isascii() else [*_words_in_any_script(text)]


def _words_in_any_script(text: str) -> Iterator[str]:
    for found in _TOKEN.finditer(text):
        if found.lastgroup == "unspaced":
            yield from found[0]
            yield from (found[0][at : at + 2] for at in range(len(found[0]) - 1))
        else:
            yield found[0]


@lru_cache(maxsize=20_000)
def _terms(word: str) -> tuple[str, ...]:
    return tuple(_stem(token) for token in _tokens(word) if token not in STOP_WORDS)


def _tokens(word: str) -> tuple[str, ...]:
    word = _CLITIC.sub("", word)
    humps = [hump.casefold() for part in _parts(word) for hump in _HUMP.split(part)]
    return *humps, *_wholes(word)


def _parts(word: str) -> list[str]:
    return [word] if word.casefold() in STOP_WORDS else _JOINT.split(word)


def _wholes(word: str) -> list[str]:
    """Of `src/rate_limit.py`, "ratelimit" and "rate_limit.py". "7.2" and "24/7" stay as written."""
    if not any(map(str.isalpha, word)):
        return [word] if _JOINT.search(word) else []
    humped = [part for part in _JOINT.split(word) if _HUMP.search(part)]
    names = [name for name in re.split(r"[./'@]", word) if _JOINT.search(name)]
    dotted = [step for step in word.split("/") if "." in step]
    return [whole.casefold() for whole in (*humped, *(_JOINT.sub("", n) for n in names), *dotted)]


@lru_cache(maxsize=20_000)
def _stem(token: str) -> str:
    with _stemming:
        stem: str = _stemmer.stemWord(BASE_FORMS.get(token, token))
    return stem
