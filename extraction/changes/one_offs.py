"""Whether an order is only for the work at hand. The tagger takes most orders for rules."""

import re
from collections.abc import Iterator, Sequence

from extraction.learned.inputs import Turn
from extraction.learned.tagger import Tag
from memory.kinds import RULES
from retrieval.lasting import is_for_good

_FLAGS = re.IGNORECASE | re.VERBOSE
_PASSING = r"""(?:one(?![ ](?:repo|project|client))|pr|mr|pull[ ]request|commit|branch|patch|diff
    |change|task|ticket|issue|bug|fix|hotfix|refactor\w*|migration|review|run|round|pass|step
    |release|sprint|session|chat|conversation|thread|answer|reply|response|message|question|e-?mail
    |letter|draft|essay|post|script|file|function|test|case|instance|exercise|example|experiment
    |spike|prototype|demo|trip|meal)\b"""
_DAY = r"(?:today|tonight|tomorrow|this[ ](?:morning|afternoon|evening|week|weekend))\b(?!['’])"
# These outweigh an "always" or a "never".
_LIMIT = rf"""(?:this[ ]once|just[ ]once|one[ ]time[ ]only|as[ ]an?[ ](?:exception|one-off)
    | temporarily | for[ ](?:just[ ])?(?:now|the[ ](?:moment|time[ ]being|demo)|{_DAY})
    | (?:for|during)[ ](?:just[ ]|the[ ](?:rest|purposes?|duration)[ ]of[ ])?
      this[ ](?:\w+[ ])??{_PASSING}
    | for[ ]the[ ]rest[ ]of[ ](?:the[ ])?(?:day|week|session|chat|today)
    | for[ ]the[ ]next[ ](?:\w+[ ])?(?:hour|day)s? | (?:for|in)[ ](?:your|the)[ ]next[ ]{_PASSING}
    | while[ ](?:we|i)(?:['’]re|['’]m|[ ]are|[ ]am)?[ ]\w+[ ](?:on[ ])?(?:this|that|it)
    | (?:until|till?)[ ](?:{_DAY}|\w+day|then|next[ ]\w+|i(?:['’]m|[ ]get|[ ]come)[ ]back))\b"""
# These may only tell why a rule is given: "Never force-push, it broke main today".
_HINT = rf"""(?:this[ ](?:time|session|chat|sprint)|right[ ]now|at[ ]the[ ]moment|yet|{_DAY}
    | (?:in|on|with)[ ]this[ ]{_PASSING}
    | until[ ](?:the|this|that|it)[ ](?:\w+[ ]){{0,2}}
      (?:is[ ](?:over|fixed|back)|settles|lands|ends))\b"""
_LIMITS, _HINTS = (re.compile(rf"\b{each}", _FLAGS) for each in (_LIMIT, _HINT))
_OPENS_WITH_LIMIT = re.compile(
    rf"\W*(?:(?:ok|okay|so|just|only|and|but)\W+)*(?:{_LIMIT}|{_HINT})", _FLAGS
)
_ALWAYS = re.compile(r"\b(?:always|never)\b", re.IGNORECASE)
_IS_GENERAL = re.compile(
    r"""\b(?:every\w*|anywhere|anything[ ]you|we|our|remember|again|stop|told|prefer|hate|here
    | btw|by[ ]the[ ]way|when|before|after|(?:this|the|my)[ ](?:repo\w*|project|code[ ]?base))\b""",
    _FLAGS,
)
_SETS_WORK = re.compile(
    r"""\W*(?:(?:ok|okay|now|so|next|please|pls|can[ ]you|could[ ]you)\W+)*
    (?: add|fix|implement|create|build|make|rename|refactor|generate|convert|update|change|upgrade
      | port|migrate|remove|clean[ ]up|debug|review|investigate|let['’]s[ ](?:do|try)
      | (?P<text>write|draft|plan|suggest|translate|summari[sz]e|(?:give|find|write)[ ]me|i[ ]need)
    )[ ](?:the|an?|this|that|these|my|some)\b""",
    _FLAGS,
)
_FORBIDS = re.compile(r"(?i)(?:,|\band|\bbut) (?:don['’]?t|do not)\b")


def for_now(turn: Turn, tags: Sequence[Tag]) -> Iterator[int]:
    """The places of the sentences that, if they are orders, end with the work at hand.

    A limit that opens an order covers those after it, and a task covers its own conditions.
    """
    is_under_limit, task = False, None
    for at, (text, tag) in enumerate(zip(turn.sentences, tags, strict=True)):
        if is_for_good(text):
            is_under_limit, task = False, None
            continue
        # "Write the tests first" is a rule, and "Fix the test, and don't skip it" is none.
        if not turn.is_assistant and (tag.kind not in RULES or _FORBIDS.search(text)):
            task = _SETS_WORK.match(text) or task
        # What is always to be done in a letter or a menu is still only for that one.
        is_condition = task and (task["text"] or not _ALWAYS.search(text))
        if _limits(text) or ((is_under_limit or is_condition) and not _IS_GENERAL.search(text)):
            yield at
        if _OPENS_WITH_LIMIT.match(text) and (tag.kind in RULES or text.endswith(":")):
            is_under_limit = True


def _limits(sentence: str) -> bool:
    """Whether it says itself that it is for now."""
    is_hinted = _HINTS.search(sentence.partition(", ")[0]) and not _ALWAYS.search(sentence)
    return bool(is_hinted or _LIMITS.search(sentence) or _OPENS_WITH_LIMIT.match(sentence))
