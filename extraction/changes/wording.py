"""What the wording alone says about whether anything has changed."""

import re

MAX_GREETING, MIN_EXPLANATION, MAX_READ = 200, 250, 4000  # characters of a reply

_DID = """(?:added|adjusted|applied|booked|built|bumped|cancell?ed|changed|closed|committed
    |configured|converted|created|cut|deleted|deployed|disabled|dropped|enabled|finished|fixed
    |implemented|installed|lowered|merged|migrated|moved|pinned|pushed|raised|ran|refactored
    |removed|renamed|replaced|rescheduled|reverted|rewr[io]t+en?|set|split|swapped|switched
    |updated|upgraded|wired|wrote)"""
_REPORTS_WORK = re.compile(
    rf"""\bi(?:['’]ve|[ ]have)?[ ](?:also[ ]|just[ ]|now[ ]|then[ ])?{_DID}\b
    | (?:^[-*\d. ]*|[.!][ ])(?=\w+ed\b){_DID}\**
      [ ](?:[`/]|an?\b|the\b|all\b|\S+[ ](?:to|with|from)\b)
    | ^\W*(?:all[ ])?done\b | \b(?:tests?|suite|checks|build)[ ](?:\w+[ ])?pass(?:es|ed|ing)?\b""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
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


def explains(reply: str) -> bool:
    """A long reply that reports no work: a recipe, a history lesson or a list of tips."""
    return len(reply) >= MIN_EXPLANATION and not _REPORTS_WORK.search(reply[:MAX_READ])


def greets(sentence: str, reply: str) -> bool:
    """Before it explains, a reply may take up the user's news: "Congratulations on your move"."""
    return sentence in reply[:MAX_GREETING] and bool(re.search(r"\b[Yy]our\b", sentence))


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
