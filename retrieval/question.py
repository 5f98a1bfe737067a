"""What a query asks for, as far as its wording shows."""

import re
from dataclasses import dataclass
from datetime import datetime

from memory.dates import Period, find_periods
from retrieval.index.terms import terms_of
from retrieval.index.traits import Trait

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
    r"\b(?:used to|previous(?:ly)?|former(?:ly)?|before|earl(?:ier|iest)|original(?:ly)?"
    r"|initial(?:ly)?|at first|first time|(?:i|we|she|he|they) first|history)\b",
    re.IGNORECASE,
)
_ABOUT_NOW = re.compile(
    r"\b(?:now|current(?:ly)?|latest|most recent(?:ly)?|these days|still)\b", re.IGNORECASE
)
_ANCHORED = re.compile(r"\d{4}|ago|back|last|past|yesterday", re.IGNORECASE)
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
    wants: int = 0  # the traits that an answer would have
    name_terms: frozenset[str] = frozenset()
    date_terms: frozenset[str] = frozenset()
    alias_terms: tuple[str, ...] = ()  # of other names for what it names; none is in `terms`
    slots: frozenset[tuple[str, str]] = frozenset()  # subject keys, each with a predicate

    def emphasis(self, term: str) -> float:
        return FRAMING_EMPHASIS if term in _FRAMING or term in self.date_terms else 1.0


def read_question(text: str, asked_at: datetime) -> Question:
    past_tense = bool(_PAST_TENSE.search(text))
    recalls = past_tense or _PERFECT.search(text)
    # "Who is in on Friday?" is not about last Friday, nor does "What shall I cook today?" ask
    # what was said today.
    periods = tuple(
        period
        for period in find_periods(text, asked_at)
        if recalls or period.start > asked_at or _ANCHORED.search(text, *period.at)
    )
    about_now = bool(_ABOUT_NOW.search(text))
    looks_back = bool(_LOOKS_BACK.search(text)) or any(p.end <= asked_at for p in periods)
    return Question(
        text=text,
        terms=tuple(dict.fromkeys(terms_of(text))),
        periods=periods,
        about_the_assistant=bool(_ABOUT_THE_ASSISTANT.search(text)),
        about_the_past=(past_tense or looks_back) and not about_now,
        looks_back=looks_back and not about_now,
        wants=sum(trait.value for trait, sign in _WANTS.items() if sign.search(text)),
        name_terms=frozenset(terms_of(" ".join(_CAPITALISED.findall(text)))),
        date_terms=frozenset(terms_of(" ".join(text[slice(*p.at)] for p in periods))),
    )
