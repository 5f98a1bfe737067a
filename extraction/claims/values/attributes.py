"""Whose attribute a noun phrase names."""

import re
from typing import NamedTuple

from extraction.claims.syntax.phrases import (
    ARTICLES,
    NOT_NEWS,
    POSSESSIVES,
    is_person,
    is_speaker,
    phrase_key,
)
from extraction.claims.syntax.timing import take_period
from extraction.claims.utterance import Utterance
from extraction.claims.vocabulary import (
    NOUNS,
    PREDICATES,
    WORDS,
    Predicate,
    category,
    has_word,
    noun_key,
    predicate,
)

_JOINT = re.compile(r"'s |(?<=s)' | (?:of|for|at|on|in) ")
_DATED = re.compile(
    r"\b(?:former|previous|old|ex|original|last|late|first|past|future|next|initial|outgoing"
    r"|proposed)\b"
)


class Attribute(NamedTuple):
    owner: str  # empty if the phrase names none
    name: str

    @property
    def known(self) -> bool:
        """Whether it is something that has one value at a time."""
        tokens = self.name.split()
        entry = PREDICATES.get(self.name) or NOUNS.get(tokens[-1] if tokens else "")
        return entry.holds != "many" if entry else not WORDS["singling"].isdisjoint(tokens)

    @property
    def entry(self) -> Predicate:
        """A "rate limit" is a kind of "limit"."""
        return PREDICATES.get(self.name) or predicate(attribute_name(self.name.rpartition(" ")[2]))

    @property
    def is_shared(self) -> bool:
        head = re.split(r" of ", self.name)[0].split()[-1:]
        return self.name.startswith("co ") or not WORDS["shared_roles"].isdisjoint(head)


def attribute_name(noun: str) -> str:
    key = re.sub(r"^(?:(?:the|new|current|ha|is) )+|\b(?:all time|absolute) ", "", noun_key(noun))
    if counted := re.fullmatch(r"(?:total )?(?:number of|num) (.+)", key):
        key = f"{counted[1]} count"
    return NOUNS[key].name if key in NOUNS else key


def attribute_in(phrase: str) -> Attribute:
    """Reads "Atlas's budget", "the budget for Atlas" and "the Atlas budget" alike."""
    first, _, rest = phrase.partition(" ")
    if (has_article := bool(rest) and first.casefold() in ARTICLES) or (
        first.casefold() == "our" and re.search(r" (?:at|for) [A-Z]", rest)
    ):
        phrase = rest
    joints = list(_JOINT.finditer(phrase))
    # The longest known noun wins: "head of state of Peru", "number of seats in the hall".
    for joint in reversed(joints):
        noun, owner = phrase[: joint.start()], phrase[joint.end() :]
        titled = re.fullmatch(r"(?i:head|vp|director|chief|secretary|minister|number) of \w+", noun)
        if "'" not in joint[0] and (titled or noun_key(noun) in NOUNS):
            return Attribute(owner, attribute_name(noun))
    if joints and "'" in joints[0][0]:
        joint = [joint for joint in joints if "'" in joint[0]][-1]
        return Attribute(phrase[: joint.start()], attribute_name(phrase[joint.end() :]))
    if first.casefold() in POSSESSIVES - {"our"} and rest:
        return Attribute("I" if first.casefold() == "my" else first, attribute_name(rest))
    if counted := re.fullmatch(r"number of \w+", phrase):
        return Attribute("", attribute_name(counted[0]))
    if joints:
        return Attribute(phrase[joints[0].end() :], attribute_name(phrase[: joints[0].start()]))
    return _split_compound(phrase.split(), has_article)


def _split_compound(tokens: list[str], has_article: bool) -> Attribute:
    """Only after an article does a capital show that "Cache" is a name."""
    tokens = [token for token in tokens if token not in NOT_NEWS] or tokens
    plain = 1 if has_article and not tokens[0].islower() else 0
    starts = range(max(len(tokens) - 3, 0), len(tokens))
    at = next((n for n in starts if noun_key(" ".join(tokens[n:])) in NOUNS), len(tokens) - 1)
    while at > 0 and (
        (noun_key(tokens[at - 1]) in WORDS["modifiers"] and at > plain)
        or (at > 1 and tokens[at] == "version" and category(phrase_key(tokens[at - 1])))
    ):
        at -= 1
    return Attribute(" ".join(tokens[:at]), attribute_name(" ".join(tokens[at:])))


def is_someone(subject: str) -> bool:
    """Ann, I, and "Ann's sister" may be; "our office" is not."""
    last = subject.rpartition(" ")[2]
    named = not last.islower() and "'s " not in subject and not subject.startswith(("My ", "my "))
    introduced = has_word(subject, "people")  # "My sister Ann"
    kin = last in WORDS["people"] or (introduced and not last.islower())
    return is_person(subject) and (is_speaker(subject) or named or kin)


def is_bygone(phrase: str) -> bool:
    """Whether it names another than the present one: "the former CEO", "my old address"."""
    return bool(_DATED.search(re.sub(r"last name|first name|next to", "", phrase)))


def of_period(phrase: str, said: Utterance) -> tuple[Attribute, dict[str, str]]:
    rest, qualifiers = take_period(phrase, said.said_at)
    attribute = attribute_in(rest)
    return (attribute, qualifiers) if attribute.known else (attribute_in(phrase), {})
