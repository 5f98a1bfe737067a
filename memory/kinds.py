"""What kind of thing a sentence says."""

from enum import StrEnum


class Kind(StrEnum):
    """In the order of the tagger's outputs."""

    RULE = "rule"  # a standing rule, convention or preference
    GLOBAL_RULE = "global_rule"  # the same, given for all of the speaker's projects
    PROFILE = "profile"  # a lasting fact about the speaker or their people
    STATE = "state"  # a lasting fact about a project, a thing or the world
    DECISION = "decision"
    TASK = "task"  # left open
    DONE = "done"  # a task or a plan, finished or dropped
    PLAN = "plan"  # with a date
    EVENT = "event"  # what happened, a root cause, a fix
    TEMPORARY = "temporary"
    UNREAL = "unreal"  # a wish, condition, guess or joke
    REQUEST = "request"  # a question, or a one-off order
    PASTED = "pasted"  # someone else's words, code or logs
    ADVICE = "advice"
    CHATTER = "chatter"


RULES = (Kind.RULE, Kind.GLOBAL_RULE)
# These hold until something replaces them.
LASTING = frozenset(
    {Kind.RULE, Kind.GLOBAL_RULE, Kind.PROFILE, Kind.STATE, Kind.DECISION, Kind.TASK, Kind.PLAN}
)
# These can replace them.
NEWS = LASTING | {Kind.DONE, Kind.EVENT}
