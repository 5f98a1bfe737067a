"""The shapes of names and noun phrases, and when two of them mean the same thing."""

import re

from extraction.claims.utterance import Utterance
from memory.entities.names import name_key


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARTICLES = words("a an the")
POSSESSIVES = words("my our his her")
PREPOSITIONS = words(
    "about after as at before by during for from in into near of off on over per since through "
    "to under until via with within without"
)
# Words that point at something else, and so identify nothing.
POINTERS = words(
    "it its that this these those they them their you your he him she there here one what which "
    "who whose where when why how all both each every any some no none nobody everyone someone "
    "anyone everything something nothing anything another other others such either neither most "
    "many much more me us whatever whichever whoever"
)
AUXILIARIES = words(
    "am is are was were be been being has have had do does did will shall would could should "
    "might may can must not never"
)
CONJUNCTIONS = words("and or but so because although though while if than then like")
# How a remark begins that leaves the value before it as it is: "$5, up from $4", "because …".
ASIDES = (
    r"(?:instead|rather than|not|(?:up |down )?from(?= \S*[\dA-Z])|due to|thanks|after|because|as"
    r"|following|having|replacing)\b"
)
_CONTRASTS = words("instead rather having")
_CLOSED = "|".join(
    sorted(PREPOSITIONS | POINTERS - {"one"} | AUXILIARIES | CONJUNCTIONS | _CONTRASTS)
)

_UPPER = r"[^\W\d_a-zß-ÿ]"
_CAPITALISED = rf"(?!I(?:[ ']|$))(?:[a-z]{{1,3}}['-]?|\d+)?{_UPPER}[\w&+#'./-]*"
_PARTICLE = "(?:of|the|de[lnr]?|della|d[aiou]s?|van|von|zu|l[ae]|ten|ter|[ae]l|bin|bint|ibn|y|&)"
NAME = rf"{_CAPITALISED}(?: (?:{_PARTICLE} ){{0,2}}{_CAPITALISED}| (?:\d[\w.]*|I)(?= |$)){{0,9}}"
WORD = rf"(?!(?:{_CLOSED})(?: |$))[^\s,;()]+"
PHRASE = rf"{WORD}(?: {WORD}){{0,6}}"

_NAME = re.compile(NAME)
_TOKEN = re.compile(r"[$€£¥~/.]?\w(?:[\w.@/:+#'-]*[\w+#])?")
_SELF = words("i me my myself user") | {"the user"}
# "The project uses Jest" is ended by "we replaced Jest".
_OURSELVES = words("project repo repository codebase team")
_GROUP = words("we us our")
# "Ticket OPS-412" is "OPS-412", and "the Atlas project" is "Atlas".
_TYPE_NOUNS = words("project ticket issue bug task incident service repo repository")
_COMPANY_FORMS = words("inc corp corporation ltd llc gmbh plc co")
NOT_NEWS = words("new current revised updated corrected")


def is_name(text: str) -> bool:
    return bool(_NAME.fullmatch(text))


def is_speaker(subject: str) -> bool:
    return subject.casefold() in _SELF | _GROUP


def can_act(subject: str) -> bool:
    return is_person(subject) or is_name(subject) or subject.endswith("team")


def is_person(subject: str) -> bool:
    """Whether it may be a person: a bare name, the speaker, or such as "Ann's sister"."""
    first, _, rest = subject.casefold().partition(" ")
    if is_speaker(subject) or (first in POSSESSIVES and rest):
        return True
    named = is_name(re.sub(r"'s( [a-z]+){1,2}$", "", subject))
    return named and first not in ARTICLES | _TYPE_NOUNS and not re.search(r"[\d_]", subject)


def singular(word: str) -> str:
    if len(word) < 4 or not word.isalpha() or word.endswith(("ss", "us", "is")):
        return word
    return re.sub(r"ies$", "y", word) if len(word) > 4 and word.endswith("ies") else _drop_s(word)


def _drop_s(word: str) -> str:
    return re.sub(r"(?:(?<=ss)|(?<=x)|(?<=[cs]h))es$|s$", "", word)


def phrase_key(text: str) -> str:
    """Ignores case, articles, possessives, punctuation between words, and "Inc"."""
    tokens = [token.removesuffix("'s") for token in _TOKEN.findall(name_key(text))]
    kept = [
        token for n, token in enumerate(tokens) if token != "the" and (n or token not in ARTICLES)
    ]
    if len(kept) > 1 and kept[-1] in _COMPANY_FORMS:
        kept.pop()
    return " ".join(kept) or name_key(text)


def self_key(said: Utterance) -> str:
    return subject_key(said.speaker, None) if said.by_name else f"author:{said.author}"


def subject_key(subject: str, said: Utterance | None) -> str:
    """Without `said`, no word stands for the speaker."""
    tokens = phrase_key(subject).split() or [""]
    owner = []
    if said:
        owned = len(tokens) > 1 and (tokens[0] == "my" or "user's " in subject.casefold())
        if subject.casefold() in _SELF or owned or (tokens[0] in _GROUP and said.by_name):
            owner, tokens = [self_key(said)], tokens[1:]
        elif tokens[0] in _GROUP:
            tokens = tokens[1:] or ["we"]
        if not owner and len(tokens) == 1 and tokens[0] in _OURSELVES:
            return "we"
    tokens = [t for t in tokens if t not in NOT_NEWS or t.title() in subject] or tokens
    for end in (0, -1):
        rest = tokens[1:] if end == 0 else tokens[:-1]
        # "Issue 7" keeps its noun, or it would be "ticket 7" too.
        if tokens and tokens[end] in _TYPE_NOUNS and re.search(r"[^\W\d]", "".join(rest)):
            tokens = rest
    return " ".join(owner + tokens)


def shown_subject(subject: str, said: Utterance) -> str:
    speaker = said.speaker if said.by_name else "the user"
    if subject.casefold() in _SELF or (subject.casefold() in _GROUP and said.by_name):
        return speaker
    first, _, rest = subject.partition(" ")
    if rest and first.casefold() == "my":
        return f"{speaker}'s {rest}"
    return rest if rest and first.casefold() == "the" else subject
