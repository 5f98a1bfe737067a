"""Finds a password that a sentence gives: "the password for staging is tulips"."""

import re
from collections.abc import Iterator
from functools import cache

from memory.redaction.credentials import Span, is_address, stands_in
from memory.redaction.languages import LANGUAGES, Language

ENGLISH = LANGUAGES["english"]
SHORTEST = 4
WORDS_IN_A_PHRASE = range(3, 8)

_QUOTED = r"""(?: \\?["'`“„‘«「『]|\*\* ) [ ]? (?P<quoted> [^\n]{1,100}? ) [ ]?
    (?: \\?["'`”“’»」』]|\*\* ) (?![A-Za-z\d])"""
# In a script with no spaces, the value ends where the Latin letters do.
_BARE = r"(?P<bare> [^\s\u0370-\U0010ffff]{1,100}+ )"
_VALUE = re.compile(rf"{_QUOTED} | {_BARE}", re.VERBOSE)
_PUNCTUATION = ".,;:?\"'`)"
_CLAUSE_ENDS = re.compile(
    r"[.,;!)]*[ \t]*(?:\r?\n|$)|[.,;!)]+\s|[ ]*[-–—(\u3000-\U0010ffff]"
    r"|[ ](?:and|but|so|if|for|on|now|btw|by the way|in case|right now|today|yesterday|when|until"
    r"|since|because|though|instead|please|pls|thanks|fyi|lol|don['’]?t|und|et|y|e|en)\b"
)
_IS_USED_FOR = re.compile(r" (?:to|at the|with|then|an|ein|zum|pour|para|per|om)\b")
_ONE_WORD = re.compile(r" ([^\W\d_]++)(?!\w)")
_ARROW = re.compile(r"[-=]>|→")
_LAST_WORD = re.compile(r"([^\W\d_]++)[ .\r]*$", re.MULTILINE)
# What follows these is the next step of a menu or a flow.
_STEP = re.compile(
    r"[-=]>|→|\b(?:forgot|change|reset|no|wrong|bad|weak|empty|missing|expired|invalid"
    r"|incorrect) $",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r" (?:is|was|has|times)\b")
_WORDS = re.compile(r"[^\W\d_]+(?: [^\W\d_]+)*")
_NO_WORD = re.compile(
    r"(?=.*\d)(?=.*[^\W\d_])|\d+$|.*[^\W_][!#$%^&*@?~+=_]+[^\W_]|.*[a-z][A-Z]|.*[^\W_][#$%^&*@]"
)
# A setting, an expression in code, a date or a file.
_NO_VALUE = re.compile(r"[A-Z]+(?:_[A-Z\d]+)+$|.*[(\[]|\w+=|\d+[-/.]\d+[-/.]\d+$|\w*\.[a-z_.]+$")

# English also gives one after a verb: "I changed my password to X".
_AFTER_A_VERB = r"""\b (?: (?P<sets> set ) | reset | changed? | updated? | rotated? )
    (?: [ ] [\w'’.-]{1,30} ){0,4}? [ ] pass(?:word|phrase|code)
    (?: [ ] (?:for|of|on|from) (?: [ ] \S{1,40} ){1,4}? )? [ ] (?(sets) (?:to|as) | to )
    [ ] (?P<at>)"""
# And before its name: "X is the wifi password".
_BEFORE_THE_NAME = r"""(?: \b (?<!never[ ]) (?<!not[ ]) (?<!n['’]t[ ]) (?<!avoid[ ])
        (?:use|using|try|enter) [ ] (?= (?P<used> [a-z]+ ) [ ]as[ ] ) )?
    (?<!\S) (?P<at>) \S{4,100}+ [ ] (?: is | as | was )
    [ ] (?: the | my | our | your | his | her | its ) (?: [ ] [\w-]{1,30} ){0,2}
    [ ] pass(?:word|phrase|code) (?= [.,;!] | [ ](?:for|to|on|and|now)\b | \s*$ )"""


def secrets_in(text: str) -> Iterator[Span]:
    lowered = text.lower()
    for name, language in LANGUAGES.items():
        if any(word in lowered for word in language.names + language.nicknames):
            for lead in _lead_up(name).finditer(text):
                yield from _after(lead, language)
    if "pass" in lowered:
        yield from _turned(text)


@cache
def _lead_up(name: str) -> re.Pattern[str]:
    """A name and all that may come before its value. It consumes the name only."""
    language = LANGUAGES[name]
    names, nicknames = (
        "|".join(map(re.escape, sorted(words, key=len, reverse=True))) or "(?!)"
        for words in (language.names, language.nicknames)
    )
    gap = r"[ ]" if language.is_latin else r"[ ]?"
    word = r"[^\s,;:!?]{1,40}+ (?<!\.)"
    return re.compile(
        rf"""(?: (?P<name> {names} ) | (?<![\w-]) (?: {nicknames} ) ) (?![a-z_]) (?:\*\*)?
        (?= (?: (?P<what> [ ] (?: {language.prepositions} ) (?: [ ] {word} ){{0,6}}?
                        | [ ] \( [^()\n]{{1,40}} \) )??
                (?: (?: {gap} | (?=['’,]) ) (?P<link> {language.links} )
                    (?: [ ]?[:：] \s{{0,8}} | {gap} )
                  | [ ]? (?P<sign> [:：] | [ ][-–—=→]>?[ ] ) (?:\*\*)? \s{{0,8}} )
              | (?P<unlinked> [ ] (?: {language.prepositions} ) (?: [ ] [^\x00-\x7f]+ ){{1,4}} )?
                {gap} ) (?P<at>) \S )""",
        re.VERBOSE | re.IGNORECASE,
    )


def _after(lead: re.Match[str], language: Language) -> Iterator[Span]:
    text, at = lead.string, lead.start("at")
    if lead["sign"]:
        is_own = language is ENGLISH or lead[0].lower() not in ENGLISH.names  # Others borrow it.
        before = text[max(lead.start() - 100, 0) : lead.start()].rpartition("\n")[2]
        is_said = bool(lead["what"]) or len(before.split()) > 2 or not language.is_latin
        is_said &= is_own
        if not is_said and lead["name"] and text[lead.end() : at].strip(" \t") == ":":
            return  # A short label is a setting or a heading, which is for `credentials` to judge.
        if _ARROW.search(lead["sign"]):
            if _STEP.search(before):
                is_said = False
            elif lead["name"] and is_own and (last := _last_word(text, at, language)):
                yield last
    else:
        is_said = bool(lead["link"]) or not (language.is_latin or lead["unlinked"])
    is_said &= bool(lead["name"]) and "\n" not in text[lead.end() : at]
    if lead["name"] and not (lead["link"] or lead["sign"]) and (used := _used(lead, language)):
        yield used
    span = _value(text, at, language, is_said=is_said)
    if span and (lead["link"] or lead["sign"] or (lead["name"] and _stands_alone(text, span))):
        yield span


def _used(lead: re.Match[str], language: Language) -> Span | None:
    """A plain word that follows the name at once: "log in with the password tulips"."""
    text, start = lead.string, lead.start()
    found = _ONE_WORD.match(text, lead.end())
    if not (found and _uses(language.uses).search(text, max(start - 150, 0), start)):
        return None
    word, end = found[1], found.end()
    is_last = _CLAUSE_ENDS.match(text, end) or _IS_USED_FOR.match(text, end)
    is_value = _is_plain_password(word, language) and not language.is_compound(word)
    return found.span(1) if is_last and is_value and not text.startswith("-", end) else None


def _last_word(text: str, at: int, language: Language) -> Span | None:
    found = _LAST_WORD.match(text, at)
    is_value = found and _is_plain_password(found[1], language)
    return found.span(1) if found and is_value and not language.is_compound(found[1]) else None


@cache
def _uses(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b (?: {pattern} ) \Z", re.VERBOSE | re.IGNORECASE)


def _stands_alone(text: str, span: Span) -> bool:
    """Unlike what follows in "my password manager2000 is slow" and "the password resetFlow bug"."""
    value = text[span[0] : span[1]]
    is_identifier = value.isalpha() and not (value.islower() or value.istitle())
    return not is_identifier and not _GOES_ON.match(text, span[1])


def _turned(text: str) -> Iterator[Span]:
    for pattern, is_said in ((_AFTER_A_VERB, True), (_BEFORE_THE_NAME, False)):
        for found in re.finditer(pattern, text, re.VERBOSE | re.IGNORECASE):
            if span := _value(text, found.start("at"), ENGLISH, is_said=is_said):
                yield span
            elif (word := found.groupdict().get("used")) and _is_plain_password(word, ENGLISH):
                yield found.span("used")


def _value(text: str, at: int, language: Language, *, is_said: bool) -> Span | None:
    """Only where a sentence says that it is the password may the value be an ordinary word."""
    if not (found := _VALUE.match(text, at)):
        return None
    start, value = found.start(found.lastgroup or 0), found["quoted"]
    value = value or found["bare"].rstrip(_PUNCTUATION)
    if is_said and not found["quoted"] and (phrase := _phrase(text, at, language)):
        return phrase
    if not found["quoted"]:
        value = value.removesuffix("**")  # The end of a label in bold.
    if len(value) < SHORTEST or stands_in(value) or is_address(value) or _NO_VALUE.match(value):
        return None
    if found["quoted"]:
        is_given = is_said or _is_made_up(value)
    elif _is_made_up(value):
        is_given = True
    else:
        value = value.rstrip("!")
        is_given = is_said and _is_plain_password(value, language)
        is_given &= bool(_CLAUSE_ENDS.match(text, start + len(value))) or not language.is_latin
    return (start, start + len(value)) if is_given else None


def _is_made_up(value: str) -> bool:
    if _NO_WORD.match(value):  # In any language, "SHA-256" and "1Password" are descriptions.
        return " " not in value and not ENGLISH.describes(value)
    parts = value.split("-")
    is_joined = len(parts) > 2 and all(parts) and not any(map(ENGLISH.is_function_word, parts))
    return is_joined and not parts[-1].endswith("ed")


def _is_plain_password(word: str, language: Language) -> bool:
    if language.is_latin and not language.descriptions:
        return False
    parts = word.rstrip("!").split("-")
    is_ordinary = language.describes(word) or any(map(language.is_function_word, parts))
    return len(word) >= SHORTEST and word[0].isalpha() and not is_ordinary


def _phrase(text: str, at: int, language: Language) -> Span | None:
    """Several words with no grammar between them: "correct horse battery staple"."""
    if not (found := _WORDS.match(text, at, at + 100)) or language is not ENGLISH:
        return None
    words: list[str] = []
    for word in found[0].split():
        if language.is_function_word(word):
            break
        words.append(word)
    end = at + len(" ".join(words))
    if len(words) not in WORDS_IN_A_PHRASE or not _CLAUSE_ENDS.match(text, end):
        return None
    is_clause = (
        words[0].endswith(("ed", "ing", "ly", "en")) or sum(map(language.describes, words)) > 1
    )
    return None if is_clause else (at, end)
