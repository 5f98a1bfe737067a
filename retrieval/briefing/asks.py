"""Questions, curt answers, essays and one-off orders: the tagger takes them for what they name."""

import re

from memory.kinds import Kind
from retrieval.briefing.candidates import Candidate
from retrieval.briefing.entries import MIN_WORDS
from retrieval.explanations import explains
from retrieval.lasting import recurs

_LEAD = r"^(?:(?:ok|okay|now|and|also|then|so|next|please|pls|can you|could you)\W+)*"
_QUESTION = re.compile(
    rf"{_LEAD}(?:(?:which|who|where|why|how)\b|what(?:['’]?s| is| are| do| does| did| was)\b)"
    r"|^(?:is|are|do|does|did) .*\?$",
    re.IGNORECASE,
)
# Not "use", "switch" or "move", with which things are decided.
_WORK = re.compile(
    rf"{_LEAD}(?:add|fix|implement|install|pull in|create|build|rename|refactor|generate)\b",
    re.IGNORECASE,
)
_QUALIFIED = re.compile(r"(?i)\b(?:each|any\w*|all|only|when\w*|before|after|instead|not)\b")
_PUT_OFF = re.compile(
    r"\b(?:to-?do|later|still|yet|remind\w*|remember|forget|note|list|backlog|next|eventually"
    r"|some ?(?:point|time|day|stage)|(?:one|another) day|tomorrow|owe|not (?:now|today)"
    r"|after\w*|before|once|when|should|ought)\b",
    re.IGNORECASE,
)
_PROMISE = re.compile(r"\b(?:I|[Ww]e)(?:['’]ll| will| won['’]t)\b")


def is_of_the_moment(said: Candidate) -> bool:
    """A question may still tell who asks it, and a rule may begin like an order."""
    if said.is_reply and explains(said.long_turn):
        return True  # Advice, or what anyone could look up.
    if said.is_reply:  # A bare "Done." still closes a task.
        return said.kind == Kind.STATE and len(said.text.split()) < MIN_WORDS
    if not said.thread or said.kind in (Kind.PROFILE, Kind.PLAN):
        return False
    if _QUESTION.search(said.text):
        return said.kind not in (Kind.RULE, Kind.GLOBAL_RULE)
    is_general = recurs(said.text) or _QUALIFIED.search(said.text)
    return bool(_WORK.search(said.text)) and not (is_general or is_put_off(said))


def is_put_off(said: Candidate) -> bool:
    """Whether it says that the work is for another time."""
    return bool(_PUT_OFF.search(said.text))


def promises_for_good(reply: Candidate) -> bool:
    """As "I'll ask first from now on" does. "I won't touch the tests" may be for this task."""
    return bool(_PROMISE.search(reply.text)) and recurs(reply.text)
