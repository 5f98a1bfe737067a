"""What the wording alone says about whether anything has changed."""

import re

_TAKES_BACK = re.compile(
    r"""^\W*(?:(?:oh|ah|hm+|um|uh|er)\W+)?(?:actually|wait|no[,.]?[ ]wait|sorry|oops|correction)\b
    | \b(?:(?:scratch|strike|make)[ ]that|i[ ]meant?|on[ ]second[ ]thoughts?|never[ ]?mind)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_MARKS_CHANGE = re.compile(
    r"""\b(?:no[ ]longer|any[ ]?more|instead|rather[ ]than|these[ ]days|from[ ]now|forget
    | (?:up|down|back)[ ]to[ ]\W?\d+ | (?<!while[ ])(?<!right[ ])now(?![ ]that)
    | switch(?:ed)?|swap(?:ped)?|moved?|changed?|replaced?|renamed?|drop(?:ped)?|stop(?:ped)?|quit
    | sold|cancell?(?:ed)?|pushed|postponed|rescheduled|finished|done|fixed|wrong)\b
    | ,[ ]not\b | ^\W*no\b""",
    re.IGNORECASE | re.VERBOSE,
)
_MUSES = re.compile(
    r"""\bi(?:['’]m|[ ]am|[ ]was|['’]ve|[ ]have)[ ](?:(?:also|still|really|just|been)[ ])*
      (?:thinking|trying|hoping|wondering|meaning|wanting|struggling|finding|considering)\b
    | \bi[ ](?:think|find|feel|wonder|guess)\b | \bi['’]d[ ](?:like|love)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_NUMBER = re.compile(
    r"\d+|\b(?:twice|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|fifteen|twenty)\b"
)


def takes_back(sentence: str) -> bool:
    return bool(_TAKES_BACK.search(sentence))


def marks_change(sentence: str) -> bool:
    return takes_back(sentence) or bool(_MARKS_CHANGE.search(sentence))


def muses(sentence: str) -> bool:
    """An aim or a feeling, of which someone can have any number at once."""
    return bool(_MUSES.search(sentence))


def differ_in_number(earlier: str, later: str) -> bool:
    first, second = (set(_NUMBER.findall(each.casefold())) for each in (earlier, later))
    return bool(first - second and second - first)
