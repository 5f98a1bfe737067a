"""The standing rules that bear on a task: "add zod" touches "always use pnpm"."""

import re
from collections import Counter
from collections.abc import Sequence
from math import inf

from memory.topics import unit_rows
from retrieval.briefing.candidates import topics_of
from retrieval.briefing.choice import Entry
from retrieval.index.terms import terms_of

# Nearness is the cosine of two topics, with more for a field or a rare word that the two share.
MIN_NEARNESS, NEAR_THE_BEST = 0.4, 0.2
SHARED_FIELD, SHARED_WORD = 0.4, 0.15

# What rules are most often about. A task seldom has its rule's words, and the tagger knows little
# of tools' names.
_FIELDS = {
    "dependencies": r"p?npm|yarn|bun|pip|uv|poetry|conda|cargo|bundler|composer|go get|lockfile"
    r"|dependenc(?:y|ies)|dep|package|librar(?:y|ies)|crate|install|upgrade|bump"
    # One bare name after such a verb is a package's.
    r"|(?:add|pull in|bring in) (?!(?:it|this|that|them|one|more|support|\w+(?:s|ing))\b)"
    r"[\w@][\w@/.-]+(?=\W*$| (?:and|as|for|so|to the (?:project|repo))\b)",
    "version control": r"git|commit|push|merge|rebase|squash|branch|pull request|pr",
    "tests": r"test|spec|coverage|mock|fixture|assertion|pytest|jest|vitest",
    "schema": r"migration|schema|column|database|sql|orm|quer(?:y|ies)",
    "releases": r"deploy|release|ship|publish|prod|production|changelog",
    "wording": r"button|banner|label|screen|page|dialog|user-facing|translat\w+|i18n|gettext",
    "styles": r"css|style|tailwind|colou?r|font|layout",
    "logs": r"log|logging|logger|debug|print",
    "errors": r"error|exception|panic|unwrap|retr(?:y|ies)",
    "money": r"money|price|amount|discount|refund|cent|currenc(?:y|ies)|cost|budget|invest",
    "times": r"timestamp|time ?zone|utc|date",
    "food": r"recipe|cook|bake|meal|dinner|lunch|breakfast|snack|food|restaurant|vegan|vegetarian"
    r"|meat|gluten|dairy|nut|allerg\w+",
    "writing": r"draft|e-?mail|letter|reply|tone|sign-?off",
}
_SIGNS = [re.compile(rf"\b(?:{words})(?:e?s)?\b", re.IGNORECASE) for words in _FIELDS.values()]


def touched(
    rules: Sequence[Entry], task: str, topics: Sequence[bytes]
) -> list[tuple[Entry, float]]:
    """Each with its nearness, the nearest first. `topics` are those of the task's sentences."""
    rules = [rule for rule in rules if rule.said.topic]
    if not rules or not topics:
        return []
    cosines = (topics_of([rule.said for rule in rules]) @ unit_rows(topics).T).max(axis=1)
    asked, signs = set(terms_of(task)), [sign for sign in _SIGNS if sign.search(task)]
    shared = [asked.intersection(terms_of(rule.said.text)) for rule in rules]
    counts = Counter(term for terms in shared for term in terms)
    nearness = [
        cosine
        + SHARED_FIELD * any(sign.search(rule.said.text) for sign in signs)
        + SHARED_WORD / min((counts[term] for term in terms), default=inf)
        for rule, cosine, terms in zip(rules, cosines.tolist(), shared, strict=True)
    ]
    least = max(MIN_NEARNESS, max(nearness) - NEAR_THE_BEST)
    ranked = sorted(zip(rules, nearness, strict=True), key=lambda pair: -pair[1])
    return [(rule, near) for rule, near in ranked if near >= least]
