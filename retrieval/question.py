"""What a query asks for, as far as its wording shows."""

import re
from dataclasses import dataclass
from datetime import datetime

from memory.dates import Period, find_periods
from memory.kinds import Kind
from retrieval.index.terms import STOP_WORDS, compounds_of, terms_of
from retrieval.index.traits import Trait
from retrieval.language import is_foreign

_ABOUT_THE_ASSISTANT = re.compile(
    r"\b(?:you|assistant)(?:'ve|'d| had| have)? (?:\w+ )?"
    r"(?:said|say|told|tell|gave|give|wrote|write|made|(?:suggest|recommend|mention|list|explain"
    r"|answer)ed|(?:provid|describ|creat|shar|propos|advis)ed)\b(?<!you tell)(?<!you give)"
    r"|\bdid (?:you|the assistant)\b|\byour (?:\w+ )?(?:answer|reply|advice|suggestion|list)"
    r"|\b(?:our|the) (?:previous|last|earlier) (?:chat|conversation|discussion)",
    re.IGNORECASE,
)
_PAST_TENSE = re.compile(r"\b(?:did|was|were|had|happened|(?<!how )old)\b", re.IGNORECASE)
_LOOKS_BACK = re.compile(
    r"\b(?:used to|previous(?:ly)?|former(?:ly)?|earl(?:ier|iest)|original(?:ly)?"
    r"|initial(?:ly)?|at first|first time|(?:i|we|she|he|they) first|history)\b",
    re.IGNORECASE,
)
# "What do we run before we push?" is about today, and "my address before I moved" is not.
_BEFORE = re.compile(r"\bbefore\b", re.IGNORECASE)
_BEFORE_DOING = re.compile(
    r"\bbefore (?:\w+ing\b|(?:i|we|you|it|they|he|she) (?!\w+ed\b|left|got|went|met|took|became))",
    re.IGNORECASE,
)
_EARLIER = re.compile(
    r"\b(?:previous(?:ly)?|former(?:ly)?|original(?:ly)?|initial(?:ly)?|first|before|earliest"
    r"|used to|(?<!how )old)\b",
    re.IGNORECASE,
)
_ABOUT_NOW = re.compile(
    r"\b(?:now|current(?:ly)?|latest|most recent(?:ly)?|these days|still)\b", re.IGNORECASE
)
_ANCHORED = re.compile(r"\d{4}|ago|back|last|past|yesterday", re.IGNORECASE)
_RATE = re.compile(r"in an? \w+", re.IGNORECASE)  # "How much do I walk in a day?"
_OPEN_ENDED = re.compile(
    r"\b(?:before|after|since|until|till|by|as of|between|than|prior to)\b", re.IGNORECASE
)
_ONESELF = re.compile(r"\b(?:i|my)\b", re.IGNORECASE)
_PERFECT = re.compile(r"\b(?:has|have) (?:\w+ ){0,2}(?:\w+ed|been|done)\b", re.IGNORECASE)
_WANTS = {
    Trait.TIME: re.compile(
        r"^when\b|\bwhen (?:did|was|is|will|were|does)\b|\bhow long\b"
        r"|\b(?:what|which) (?:year|month|day|date|time)\b|\bhow many (?:day|week|month|year)s\b",
        re.IGNORECASE,
    ),
    Trait.NUMBER: re.compile(r"\bhow (?:many|much|long|old|often)\b", re.IGNORECASE),
    Trait.NAME: re.compile(r"\b(?:where|which|who|name)\b", re.IGNORECASE),
}
_LISTS = re.compile(
    r"^(?:please )?(?:list|name|count|enumerate)\b|\bhow many\b|\bin total\b|\border of\b"
    r"|\beverything\b"
    r"|\b(?:all|each) (?:of )?(?:the|my|our|his|her|their)\b|\bevery (?!day|week|month|year)"
    r"|\b(?:what|which|who) (?:are|were|else|all)\b(?! (?:we|you|they|there)\b)"
    r"|\b(?:what|which) (?:\w+ ){0,3}?(?:\w\w+[^\Wsui]s|people|children)(?<!does)(?<!was)(?<!has)"
    r" (?:are|were|do|does|did|have|has|had|am|is)\b",
    re.IGNORECASE,
)
# Such a question may share no word, and little meaning, with any of its answers.
_ASKS_FOR_KINDS = {
    (Kind.TASK,): re.compile(
        r"\b(?:to-?dos?|to do list|backlog|outstanding|unfinished|pending|loose ends|open (?:task"
        r"|item|job|work)s?|still open|left (?:open|to do)|remain(?:s|ing)|on my (?:list|plate)"
        r"|not (?:yet )?(?:done|finished)|put off|postponed?|deferred|(?:is|'s|whats) left)\b",
        re.IGNORECASE,
    ),
    (Kind.RULE, Kind.GLOBAL_RULE): re.compile(
        r"\b(?:rules|conventions|guidelines|preferences|standing instructions)\b", re.IGNORECASE
    ),
    (Kind.DECISION,): re.compile(
        r"\bdecisions\b|\bwhat (?:did|have) \w+ decided?\b", re.IGNORECASE
    ),
    (Kind.PLAN,): re.compile(r"\b(?:coming up|upcoming|appointments|deadlines)\b", re.IGNORECASE),
}
_CAPITALISED = re.compile(r"(?<=[\w,] )[A-Z][\w'’-]+")
# Words that frame a question, and that its answer has no need to repeat.
_FRAMING = frozenset(
    terms_of(
        "kind type sort thing way many much long often total mention say tell describe remind "
        "wondering likely recently currently"
    )
)
FRAMING_EMPHASIS = 0.3


@dataclass(frozen=True)
class Question:
    text: str
    terms: tuple[str, ...]
    periods: tuple[Period, ...]
    about_the_assistant: bool
    about_the_past: bool
    # It asks for an earlier state, which "What did I pay?" does not, for all its past tense.
    looks_back: bool = False
    wants_earlier: bool = False  # of two values, as "What was the original limit?" does
    wants: int = 0  # the traits that an answer would have
    name_terms: frozenset[str] = frozenset()
    date_terms: frozenset[str] = frozenset()
    alias_terms: tuple[str, ...] = ()  # of other names for what it names; none is in `terms`
    slots: frozenset[tuple[str, str]] = frozenset()  # subject keys, each with a predicate
    identifiers: frozenset[str] = frozenset()  # the terms of whole names in code
    hyphenated: frozenset[str] = frozenset()  # those of other compounds, which are often spaced
    lists: bool = False  # It lists or counts, so it has many answers.
    kinds: tuple[Kind, ...] = ()  # of sentence, if it asks for such by name
    about_oneself: bool = False
    is_pinned: bool = False  # It asks about its periods, not about what came before or after.
    is_keywords: bool = False  # It is words to look for, and no sentence.
    is_foreign: bool = False
    topic: bytes = b""  # where the tagger places it

    def emphasis(self, term: str) -> float:
        is_slight = term in _FRAMING or term in self.date_terms or term in self.hyphenated
        return FRAMING_EMPHASIS if is_slight else 1.0


def read_question(text: str, asked_at: datetime) -> Question:
    past_tense = bool(_PAST_TENSE.search(text))
    recalls = past_tense or _PERFECT.search(text)
    # "Who is in on Friday?" is not about last Friday, nor does "What shall I cook today?" ask
    # what was said today.
    periods = tuple(
        period
        for period in find_periods(text, asked_at)
        if recalls or period.start > asked_at or _ANCHORED.search(text, *period.at)
        if not _RATE.fullmatch(text, *period.at)
    )
    about_now = bool(_ABOUT_NOW.search(text))
    says_before = _BEFORE.search(text) and (past_tense or not _BEFORE_DOING.search(text))
    looks_back = bool(says_before or _LOOKS_BACK.search(text))
    looks_back |= any(p.end <= asked_at for p in periods)
    wants_earlier = (past_tense or "used to" in text) and _EARLIER.search(text)
    compounds = compounds_of(text)
    kinds = tuple(k for kinds, sign in _ASKS_FOR_KINDS.items() if sign.search(text) for k in kinds)
    return Question(
        text=text,
        terms=tuple(dict.fromkeys(terms_of(text))),
        periods=periods,
        about_the_assistant=bool(_ABOUT_THE_ASSISTANT.search(text)),
        about_the_past=(past_tense or looks_back) and not about_now,
        looks_back=looks_back and not about_now,
        wants_earlier=bool(wants_earlier) and not (about_now or periods),
        wants=sum(trait.value for trait, sign in _WANTS.items() if sign.search(text)),
        name_terms=frozenset(terms_of(" ".join(_CAPITALISED.findall(text)))),
        date_terms=frozenset(terms_of(" ".join(text[slice(*p.at)] for p in periods))),
        identifiers=frozenset(term for term, is_code in compounds.items() if is_code),
        hyphenated=frozenset(term for term, is_code in compounds.items() if not is_code),
        lists=bool(kinds or _LISTS.search(text)),
        kinds=kinds,
        about_oneself=bool(_ONESELF.search(text)),
        is_pinned=bool(periods) and not _OPEN_ENDED.search(text),
        is_keywords="?" not in text and STOP_WORDS.isdisjoint(text.lower().split()),
        is_foreign=is_foreign(text),
    )
