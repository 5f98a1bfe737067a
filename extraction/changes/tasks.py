"""Tasks that are plain from their form: a TODO, and a report that puts one in the past tense."""

import re

from retrieval.index.inflections import BASE_FORMS
from retrieval.index.terms import terms_of

_MARKED = re.compile(r"\W*(?:TODO\b|(?i:to-?do):)")
_REPORT = re.compile(
    r"\W*(?:(?:i|we)(?:['’]ve| have)? )?(?:(?:also|just|finally|now) )*(?P<verb>\w+) (?P<rest>.+)"
)
_WHEN_OR_WHY = re.compile(
    r"[,;(]| (?:by|before|because|so|when|sometime|at some|soon|later|next|tomorrow)\b"
)
_FALLS_SHORT = re.compile(r"\?|n['’]t\b|\b(?:but|not|only|except|part\w*|half|some|yet)\b")


def is_marked(sentence: str) -> bool:
    return bool(_MARKED.match(sentence))


def carries_out(task: str, report: str) -> bool:
    """As "Renewed my passport today" does "I need to renew my passport".

    The judge takes a sentence that repeats another's words for no news, whatever its tense.
    """
    told = _REPORT.match(report.casefold())
    if not told or _FALLS_SHORT.search(told[0]):
        return False
    if not (told["verb"].endswith("ed") or told["verb"] in BASE_FORMS):
        return False
    action, *done = terms_of(told["verb"]) + terms_of(told["rest"])
    for word in re.finditer(r"\w+", task := task.casefold()):
        if word[0] != told["verb"] and terms_of(word[0]) == [action]:
            wanted = terms_of(_WHEN_OR_WHY.split(task[word.end() :])[0])
            return bool(wanted) and done[: len(wanted)] == wanted
    return False
