"""Takes one clause apart into its subject, its verb with tense and negation, and the rest.

This goes by word order and not by the parse, which stumbles over unusual names and over verbs
that are also nouns ("lives", "reports", "runs").
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from extraction.claims.syntax.phrases import AUXILIARIES, CONJUNCTIONS, POINTERS, words
from retrieval.index.inflections import PAST_FORMS

Tense = Literal["present", "ongoing", "perfect", "begun", "past", "former", "future"]
Verbs = Mapping[str, tuple[str, Tense]]
LONGEST_SUBJECT = 14  # words

_CONTRACTIONS = [
    (re.compile(pattern, re.IGNORECASE), spelled)
    for pattern, spelled in (
        (r"\bwon't\b", "will not"),
        (r"n't\b", " not"),
        (r"'m\b", " am"),
        (r"'re\b", " are"),
        (r"'ve\b", " have"),
        (r"'ll\b", " will"),
        (
            r"\b(s?he)'s(?= (?:just |now )?(?:been|moved|joined|left|taken|started|got|quit))",
            r"\1 has",
        ),
        (r"(\w)'s(?= (?:just |now )?(?:been|gone|moved|changed) )", r"\1 has"),
        (r"\b(s?he|it|that|there)'s\b", r"\1 is"),
        (r"(\w)'s(?= (?:now|on|at|in|not|no longer|an?|the) )", r"\1 is"),
    )
]


def _adverbs(choices: str) -> re.Pattern[str]:
    """Capitalised ones count only at the start: elsewhere they are parts of names."""
    return re.compile(rf"(?:^(?i:{choices})\b[,:]? ?|,? (?:{choices})(?=[ ,]|$),?)")


_MARKS = _adverbs(
    r"right now|from now on|(?:as of |for |by )?now|nowadays|these days|going forward|henceforth"
    r"|instead(?! of)|effective immediately|at last|in the end|after all"
)
_NO_LONGER = _adverbs(r"no longer|any ?more|any longer")
_ADDS = _adverbs(r"also|too$|as well$|additionally|in addition|on the side|part-time")
_FILLERS = _adverbs(
    r"just|recently|currently|presently|at present|at the moment|actually|officially|finally|still"
    r"|already|really|successfully|formally|eventually|then|happily|mostly|mainly|primarily|again"
    r"|permanently|definitely|absolutely|totally|since(?= \w+ed\b| left| been)|all|both|always"
    r"|lately|newly|later|subsequently|unfortunately|sadly|so far|by default|in total|further"
    r"|full time"
)
_NOT_IN_SUBJECTS = (
    AUXILIARIES | POINTERS | CONJUNCTIONS - {"and"} | words("i we to please let let's")
)
_UNFINISHED = words("to and the a an my our his her of for it that")
_STOPPED = ("stopped", "quit")
_PERSONAL = words("i we he she they")
_BE: dict[str, Tense] = dict.fromkeys(("am", "is", "are", "be", "been"), "present")
_BE |= {"was": "past", "were": "past"}


@dataclass(frozen=True)
class Clause:
    subject: str
    verb: str = ""
    rest: str = ""
    tense: Tense = "present"
    negated: bool = False
    marked: bool = False  # It says that something has changed.
    additive: bool = False


def spell_out(text: str) -> str:
    if "'" in text:
        for pattern, spelled in _CONTRACTIONS:
            text = pattern.sub(spelled, text)
    return text


def inflect(verbs: set[str]) -> Verbs:
    """Each form of these verbs, with the verb and the tense. Misspelt forms are harmless."""
    forms: dict[str, tuple[str, Tense]] = {}
    for verb in sorted(verbs):
        stems = {verb.removesuffix("e"), verb + verb[-1], re.sub("y$", "i", verb)}
        forms |= {f"{stem}ing": (verb, "ongoing") for stem in (*stems, verb)}
        forms |= {f"{stem}ed": (verb, "past") for stem in stems}
        forms |= dict.fromkeys((verb, f"{verb}s", *(f"{s}es" for s in stems)), (verb, "present"))
    for verb in verbs & PAST_FORMS.keys():
        forms |= dict.fromkeys(PAST_FORMS[verb], (verb, "past"))
    # These are as often present as past; a change frame accepts them either way.
    return (
        forms | {verb: (verb, "present") for verb in ("cost", "run")} | {"has": ("have", "present")}
    )


def ways_to_read(text: str, verbs: Verbs) -> Iterator[Clause]:
    """The ways to read the text as a clause, the shortest subject first."""
    text, marks = _MARKS.subn("", text)
    text, over = _NO_LONGER.subn("", text)
    text, adds = _ADDS.subn("", text)
    tokens = _FILLERS.sub("", _FILLERS.sub("", text)).split()
    for length in range(1, min(len(tokens), LONGEST_SUBJECT + 1)):
        last = tokens[length - 1]
        previous = tokens[length - 2]
        # "I" may also end "Ann and I", or "Charles I".
        ordinary = last.islower() or length == 1 or (last == "I" and previous.islower())
        if ordinary and last.lower() in _NOT_IN_SUBJECTS and (previous, last) != ("and", "I"):
            if length > 1 and last not in ("this", "to") and last not in POINTERS:
                return
            if length == 1 and last.lower() not in _PERSONAL | {"his", "this"} and last != "Will":
                return
        start = Clause(
            " ".join(tokens[:length]).rstrip(","),
            negated=bool(over),
            marked=bool(marks or over),
            additive=bool(adds),
        )
        if last.lower() not in _UNFINISHED and not last.endswith("'s"):
            yield from _verb_phrases(start, tokens[length:], verbs)
        if length == 1 and last.lower() in _PERSONAL and tokens[1] != "and":
            return


def _verb_phrases(clause: Clause, tokens: list[str], verbs: Verbs) -> Iterator[Clause]:
    """Reads auxiliaries off the front, and offers each verb that could be the main one."""
    if not tokens:
        return
    word, rest = tokens[0].rstrip(","), tokens[1:]
    if word in AUXILIARIES and rest[:1] == ["not"]:
        clause, rest = replace(clause, negated=True), rest[1:]
    if shifted := _auxiliary(clause, word, rest, verbs):
        yield from _verb_phrases(*shifted, verbs)
        if word not in _BE:  # "Is running" may be a state, but "has moved" is no having.
            return
    verb, tense = ("be", _BE[word]) if word in _BE else verbs.get(word, ("", "present"))
    # In "the weekly sync is on Monday", "sync" is no verb.
    is_noun = not clause.verb and word not in AUXILIARIES and rest[:1] and rest[0] in AUXILIARIES
    if verb and not is_noun and (clause.verb or tense != "ongoing"):
        tense = clause.tense if clause.verb else tense
        clause = replace(clause, verb=verb, rest="".join(f" {word}" for word in rest), tense=tense)
        yield clause
        if verb == "get" and re.match(r" (?:\w+ed|laid|let)\b", clause.rest):
            yield replace(clause, verb="be")


def _auxiliary(
    clause: Clause, word: str, rest: list[str], verbs: Verbs
) -> tuple[Clause, list[str]] | None:
    """If `word` only helps a later verb: the clause with what it adds, and that verb onwards."""
    following = rest[0] if rest else ""
    form = verbs.get(following, ("", ""))[1]

    def helped(tense: Tense, skip: int = 0, **changes: bool) -> tuple[Clause, list[str]]:
        settled = clause.tense if clause.tense in ("future", "former") else tense
        return replace(clause, verb=word, tense=settled, **changes), rest[skip:]  # type: ignore[arg-type]

    if word in ("will", "shall"):
        return helped("future")
    if word in ("do", "does", "did"):
        return helped("past" if word == "did" else "present")
    if word == "used" and following == "to":
        return helped("former", 1)
    if word in ("has", "have", "had") and (form == "past" or following in ("been", "run")):
        return helped("former" if word == "had" else "perfect")
    if word in _BE and rest[1:2] == ["to"] and following in ("going", "set", "due", "scheduled"):
        return helped("future", 2)
    if word in _BE and form == "ongoing":
        return helped("former" if _BE.get(word) == "past" else "ongoing")
    if form == "ongoing" and word == "finished":
        return helped("past")
    if form == "ongoing" and word in ("started", "began", "begun", *_STOPPED):
        return helped("begun", marked=True, negated=clause.negated != (word in _STOPPED))
    return None
