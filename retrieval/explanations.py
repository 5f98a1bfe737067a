"""Whether an assistant's reply reports work, or explains what anyone could look up."""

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


def explains(reply: str) -> bool:
    """A long reply that reports no work: a recipe, a history lesson or a list of tips."""
    return len(reply) >= MIN_EXPLANATION and not _REPORTS_WORK.search(reply[:MAX_READ])


def greets(sentence: str, reply: str) -> bool:
    """Before it explains, a reply may take up the user's news: "Congratulations on your move"."""
    return sentence in reply[:MAX_GREETING] and bool(re.search(r"\b[Yy]our\b", sentence))
