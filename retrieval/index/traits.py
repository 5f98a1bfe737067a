"""What sort of thing a passage says, read once when it is indexed."""

import re
from enum import IntFlag

from memory.dates import MONTH_NAMES


class Trait(IntFlag):
    """Stored with each passage, so the numbers must stay as they are."""

    ASKS = 1
    ENDS_ASKING = 2
    FIRST_PERSON = 4
    OWN_EVENT = 8
    TIME = 16
    NUMBER = 32
    NAME = 64


_SIGNS = {
    Trait.ASKS: re.compile(r"[?？]"),
    Trait.ENDS_ASKING: re.compile(r"[?？]$"),
    Trait.FIRST_PERSON: re.compile(r"\b(?:i|my|me|mine|we|our)\b", re.IGNORECASE),
    Trait.OWN_EVENT: re.compile(
        r"\b(?:i|we)(?:['’]ve)? (?:\w+ )?"
        r"(?:\w+ed|went|got|had|took|made|saw|bought|met|won|found|did|was|been)\b",
        re.IGNORECASE,
    ),
    Trait.TIME: re.compile(
        r"\b(?:ago|last|next|recently|since|tomorrow|tonight|weekend|(?:week|month|year)s?|[a-z]+day"
        r"|(?:19|20)\d\d|\d\d?(?::\d\d| ?[ap]m)|(?-i:March|May)"
        rf"|{'|'.join(name for name in MONTH_NAMES if name not in ('march', 'may'))})\b",
        re.IGNORECASE,
    ),
    Trait.NUMBER: re.compile(
        r"\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|once|twice|couple|few)\b",
        re.IGNORECASE,
    ),
    # A capital in mid-sentence, or a quoted title.
    Trait.NAME: re.compile(r"[a-z] ['‘]?[A-Z][a-z]|[\"“]\w"),
}


def shows(trait: Trait, text: str) -> bool:
    return bool(_SIGNS[trait].search(text))


def traits_of(text: str) -> Trait:
    return Trait(sum(trait.value for trait, sign in _SIGNS.items() if sign.search(text)))
