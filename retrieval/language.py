"""Tells other languages from English, which the default models and the stemmer read."""

import re

import regex

from retrieval.index.terms import STOP_WORDS

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}']*")
_PLAIN_WORD = re.compile(r"[a-z][a-z']*")
_OTHER_SCRIPT = regex.compile(r"(?=\p{L})\P{Latin}")
_ONLY_ENGLISH = STOP_WORDS - {"a", "am", "an", "do", "in", "me", "no", "on", "so", "was"}
# The commonest words of the larger languages in Latin letters that English lacks, a line for each.
_COMMON = frozenset(
    """
    der das und ist nicht ich wir ein eine mit auf den dem zu von mein meine wo wie wer wann
    muss kann habe haben sind auch aber oder noch jetzt ihr ihre bei nach
    le les des du et est une je nous vous pas dans pour sur avec au mon ma qui quel quelle
    el la los las de del que y en es un una por para con mi su se donde cual
    uma um meu minha na da onde qual
    il di che sono della nel mio mia non dove
    het een van ik niet mijn naar zijn voor waar
    och att det jag som av inte og jeg ikke er til
    nie na jest jak czy mam gdzie
    bir ve bu ile ben benim ne nerede
    dan yang saya tidak ini itu dengan
    ja ei olen minun
    """.split()  # noqa: SIM905
)


def is_foreign(text: str) -> bool:
    """Text that shows no language, such as code or a name, counts as English."""
    if text.isascii() and _COMMON.isdisjoint(_PLAIN_WORD.findall(text.lower())):
        return False  # As most text is, and this is far quicker.
    words = _WORD.findall(text)
    if 3 * len(_OTHER_SCRIPT.findall(text)) > sum(map(len, words)):
        return True
    english = sum(word.lower() in _ONLY_ENGLISH for word in words)
    # Names say nothing of the language around them.
    plain = [word.lower() for at, word in enumerate(words) if word.islower() or not at]
    other = sum(word in _COMMON or not word.isascii() for word in plain)
    return other > english and len(words) > 2


def shows_english(text: str) -> bool:
    """Whether it has a common word that only English has, and is not of another language."""
    return not _ONLY_ENGLISH.isdisjoint(_WORD.findall(text.lower())) and not is_foreign(text)
