"""Says what kind of thing a fact is, from its claims and the words that signal each kind."""

import re
from collections.abc import Sequence

from memory.claims.statements import ClaimKind, Statement
from memory.models import FactType

_CUES = {
    FactType.DECISION: r"(?<!n't )(?<!not )(?<!n’t )decided|^decision|decision (?:is|was)|chose"
    r"|agreed (?:to|on|that)|settled on|opted|(?:are|am|['’]re|['’]m) going with|ruled out"
    r"|(?:will|['’]ll) go with|voted (?:to|for|against)",
    FactType.PROMISE: r"promised?|commit(?:s|ted) to|pledged|todo|^to-do|action item|remind me to"
    r"|(?:i|we)(?: will|['’]ll)(?! (?:never|always|be|probably|miss|need)\b)"
    r"|will (?:send|deliver|follow up|get back|review|fix|prepare|share|finish)|owes?",
    FactType.EXPERIENCE: r"prefer(?:s|red)?|favou?rite|lessons? learn(?:ed|t)|^lessons?|next time"
    r"|learn(?:ed|t) (?:that|the hard way)|turn(?:s|ed) out|takeaway|gotcha"
    r"|i (?:really |don['’]t )?(?:like|love|hate|dislike|enjoy)",
    FactType.METRIC: r"\d[\d,.]{0,20} ?(?:percent|usd|eur|gbp|ms|million|billion|users|[kmgt]b)",
}
_PATTERNS = {kind: re.compile(rf"\b(?:{cue})\b", re.IGNORECASE) for kind, cue in _CUES.items()}
_AMOUNT = re.compile(r"[$€£¥]\s?\d|\d\s?[%€]")
_BY_PREDICATE = {
    "decided": FactType.DECISION,
    "promised": FactType.PROMISE,
    "prefers": FactType.EXPERIENCE,
    "likes": FactType.EXPERIENCE,
    "dislikes": FactType.EXPERIENCE,
}


def classify(text: str, statements: Sequence[Statement] = ()) -> FactType:
    if text.endswith("?"):
        return FactType.NOTE
    claimed = {_BY_PREDICATE.get(statement.predicate) for statement in statements}
    for kind, pattern in _PATTERNS.items():
        if kind in claimed or pattern.search(text):
            return kind
    measured = any(statement.kind == ClaimKind.QUANTITY for statement in statements)
    return FactType.METRIC if measured or _AMOUNT.search(text) else FactType.NOTE
