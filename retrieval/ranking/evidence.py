"""Says whether what was found is likely to answer the question.

A logistic model, fitted by benchmarks/tuning on questions that a memory can and cannot answer.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from retrieval.language import is_foreign
from retrieval.question import Question
from retrieval.ranking.hits import Hit
from retrieval.ranking.timeliness import speaks_of

Evidence = Literal["found", "weak", "none"]

LEADING = 3
WITH_READER = {
    "bias": -3.37,
    "reader": 0.34,
    "score": 0.42,
    "margin": 0.04,
    "coverage": 0.22,
    "date": 1.84,
    "speaker": -1.15,
    "lacks_answer_kind": -0.52,
    "lacks_name": -0.68,
}
WITHOUT_READER = {"bias": -1.58, "coverage": 1.36, "context": 0.8, "date": 2.01, "cosine": 2.61}
# As logits. Without the reader it takes more, since a wrong `found` costs more than a missed one.
THRESHOLD, UNREAD_THRESHOLD = 0.0, 0.5
# The margin is the best hit's lead over the fifth, or `NO_RIVAL` if there is none.
RIVAL, NO_RIVAL, WIDEST_MARGIN = 4, 6, 8

_ABOUT_ONESELF = re.compile(r"^\W*(?:wh\w+|how)(?: \w+){0,3} (?:do|am|did|was) i\b", re.IGNORECASE)
_ABOUT_ANOTHER = re.compile(
    r"\b(?:my|our) (?:\w+ )?(?:friend|colleague|coworker|boss|neighbou?r|flatmate|roommate|partner"
    r"|wife|husband|girlfriend|boyfriend|m[ou]m|mother|dad|father|sister|brother|son|daughter"
    r"|cousin|aunt|uncle)(?:,? (?-i:[A-Z]\w+),?)? (?:\w+(?:s|ed)|is)\b",
    re.IGNORECASE,
)
_OF_AN_EVENT = re.compile(r"\W*did\b", re.IGNORECASE)
_ONESELF = re.compile(r"\b(?:i|im|ive|me|we|us)\b", re.IGNORECASE)


def judge(
    question: Question, hits: Sequence[Hit], rarity: Mapping[str, float], *, is_multilingual: bool
) -> Evidence:
    """`is_multilingual` says whether the cosines may hold for other languages than English."""
    if not hits:
        return "none"
    if not (seen := clues(question, hits, rarity, is_multilingual=is_multilingual)):
        return "weak"
    if question.is_keywords and seen["coverage"] > 0.99:
        return "found"
    weights = WITH_READER if "reader" in seen else WITHOUT_READER
    logit = sum(seen[name] * weights[name] for name in weights)
    return "found" if logit > (THRESHOLD if "reader" in seen else UNREAD_THRESHOLD) else "weak"


def clues(
    question: Question,
    hits: Sequence[Hit],
    rarity: Mapping[str, float],
    *,
    is_multilingual: bool = False,
) -> dict[str, float]:
    """Nothing, if none of the leading hits could answer."""
    if not (leading := [hit for hit in hits[:LEADING] if _could_answer(hit, question)]):
        return {}

    def best(signal: str) -> float:
        return max(hit.measures.get(signal, 0) for hit in leading)

    covered = max(_coverage(hit, question, rarity) for hit in leading)
    cosines = [hit.cosine for hit in leading if hit.cosine is not None]
    if question.is_foreign or is_foreign(hits[0].content):
        cosines *= is_multilingual
        covered = max([covered, *cosines])  # Two languages share no words.
    margin = hits[0].score - hits[RIVAL].score if len(hits) > RIVAL else NO_RIVAL
    seen = {
        "bias": 1.0,
        "score": max(hit.first_score for hit in leading),
        "margin": min(margin, WIDEST_MARGIN),
        "coverage": covered,
        "context": best("context") if covered else 0,
        "date": best("date"),
        "speaker": best("speaker"),  # It raises the score, though it answers nothing.
        "cosine": max(cosines, default=0.2 + 0.4 * covered),  # Words stand in for it.
        "lacks_answer_kind": bool(question.wants) - best("answer_kind"),
        "lacks_name": bool(question.name_terms.difference(*(hit.terms for hit in hits))),
    }
    if read := [hit.measures["reader"] for hit in leading if "reader" in hit.measures]:
        seen["reader"] = max(read)
    return seen


def _coverage(hit: Hit, question: Question, rarity: Mapping[str, float]) -> float:
    """The share of the question's words, by rarity, that it holds."""
    terms = hit.terms | (hit.exchange.terms if hit.exchange else set())
    asked = {*question.terms, *question.alias_terms}
    # Knowing a person is not knowing the answer: names count only beside some other word.
    if terms.isdisjoint({*question.terms} - question.name_terms or asked):
        return 0
    total = sum(rarity[term] for term in question.terms) or 1
    return min(sum(rarity[term] for term in asked & terms) / total, 1)


def _could_answer(hit: Hit, question: Question) -> bool:
    """However alike its words, what is about another time or another person does not."""
    of_an_event = bool(_OF_AN_EVENT.match(question.text))
    if question.is_pinned and not any(
        speaks_of(fact, period, of_an_event=of_an_event)
        for fact in hit.shown
        for period in question.periods
    ):
        return False
    text = hit.best.text
    is_anothers = _ABOUT_ANOTHER.search(text) and not _ONESELF.search(text)
    return not (is_anothers and _ABOUT_ONESELF.match(question.text))
