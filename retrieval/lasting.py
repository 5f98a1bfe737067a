"""Whether an order or a promise says that it lasts."""

import re

_FOR_GOOD = re.compile(
    r"""\b(?:from[ ](?:now|here|today|then[ ]on)|starting[ ](?:now|today)|going[ ]forward
    | in[ ](?:the[ ])?future|as[ ]a[ ]rule|new[ ]rule|in[ ]general|by[ ]default
    | not[ ](?:just|only)|(?:every|each|any|next)[ ]?time|whenever|ever)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_RECURS = re.compile(
    r"(?i)\b(?:always|never|every\w*|any ?more|future)\b|(?:n['’]t|\bnot) .*\bagain\b"
)


def is_for_good(sentence: str) -> bool:
    """It says so outright, which outweighs any limit around it."""
    return bool(_FOR_GOOD.search(sentence))


def recurs(sentence: str) -> bool:
    """It is for more than once, if maybe within a limit: "For this PR, never add a dependency"."""
    return is_for_good(sentence) or bool(_RECURS.search(sentence))
