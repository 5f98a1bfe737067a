"""Whether a rule is given for all of its speaker's projects.

Such rules are too rare for the tagger to learn well, and people nearly always say it outright.
"""

import re

_PLACE = r"(?:project|repo|repositor(?:y|ie)|code ?base)s?\b"
_FOR_ALL = re.compile(
    rf"""
    \b(?:all|every|each|any|whatever|whichever|across|no[ ]matter[ ](?:what|which)|regardless[ ]of)
      (?:[ ](?:of|my|our|the|other|future|single|coding))*[ ]{_PLACE}
      # "All project files" are one project's.
      (?![ ](?:files?|folders?|settings?|members?|docs?|class(?:es)?|methods?|tests?)\b)
    | \b(?:for|on|to|in)[ ](?:any|every)thing[ ](?:you|we)(?:[ ]ever)?[ ](?:do|work[ ]on)\b
    | \bnot[ ](?:just|only)(?:[ ](?:in|for|on))?[ ]this[ ]{_PLACE}
    """,
    re.IGNORECASE | re.VERBOSE,
)
_CLAUSE = re.compile(
    rf"(?:\b(?:in|for|on|across)[ ])?(?:{_FOR_ALL.pattern})(?:[ ]of[ ](?:mine|ours))?[,:]?",
    _FOR_ALL.flags,
)
_LIMITED = re.compile(r"(?i)\b(?:in|of) this (?:mono ?repo|workspace|solution)\b")
_ONLY_POINTS_BACK = re.compile(
    r"(?i)(?:\W|\b(?:that|this|it|s|same|goes|go|applies|holds|is|true|and|oh|to|for|in|the|rule"
    r"|btw|by|way|too|also|as|well|please|actually|i|mean)\b)*"
)


def is_for_all_projects(rule: str) -> bool:
    return bool(_FOR_ALL.search(rule)) and not _LIMITED.search(rule)


def extends_to_all_projects(sentence: str) -> bool:
    """Whether it says nothing but that the rule before it is for all of them."""
    return is_for_all_projects(sentence) and bool(
        _ONLY_POINTS_BACK.fullmatch(without_reach(sentence))
    )


def without_reach(rule: str) -> str:
    """What is left is what the rule is about."""
    return " ".join(_CLAUSE.sub(" ", rule).split())
