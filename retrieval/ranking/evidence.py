"""Says whether what was found is likely to answer the question.

A logistic model, fitted by benchmarks/tuning on questions that a memory can and cannot answer.
"""

from collections.abc import Mapping, Sequence
from typing import Literal

from retrieval.question import Question
from retrieval.ranking.hits import Hit

Evidence = Literal["found", "weak", "none"]

LEADING = 3
# Each embedding model has its own scale of cosines. With another, only the words are weighed.
WITH_MEANING = {
    "bias": -5.88,
    "coverage": 2.57,
    "context": 2.11,
    "date": 2.9,
    "cosine": 3.63,
    "meaning": 0.64,
}
BY_WORDS = {"bias": -2.93, "coverage": 2.63, "context": 3.14, "date": 2.33}


def judge(
    question: Question, hits: Sequence[Hit], rarity: Mapping[str, float], *, trust_cosines: bool
) -> Evidence:
    if not hits:
        return "none"
    has_meaning = trust_cosines and hits[0].cosine is not None
    seen = clues(question, hits, rarity)
    weights = WITH_MEANING if has_meaning else BY_WORDS
    return "found" if sum(seen[name] * weights[name] for name in weights) > 0 else "weak"


def clues(question: Question, hits: Sequence[Hit], rarity: Mapping[str, float]) -> dict[str, float]:
    leading, total = hits[:LEADING], sum(rarity[term] for term in question.terms) or 1
    asked = {*question.terms, *question.alias_terms}
    # Knowing a person is not knowing the answer: names count only beside some other word.
    topic = {*question.terms} - question.name_terms or asked

    def coverage(hit: Hit) -> float:
        if not topic & hit.terms:
            return 0
        return min(sum(rarity[term] for term in asked & hit.terms) / total, 1)

    def best(signal: str) -> float:
        return max(hit.measures.get(signal, 0) for hit in leading)

    covered = max(map(coverage, leading))
    return {
        "bias": 1.0,
        "coverage": covered,
        "context": best("context") if covered else 0,
        "date": best("date"),
        "cosine": max(hit.cosine or 0 for hit in leading),
        "meaning": best("meaning"),
    }
