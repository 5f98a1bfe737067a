"""Finds payment card numbers."""

import re
from collections.abc import Iterator

from memory.redaction.credentials import Span

_NUMBER = re.compile(
    r"""(?: (?<![\w./=#+-]) (?<!\d[ ])
      | (?i: (?<=card=) | (?<=number=) | (?<=card[ ]\#) | (?<=no\.) ) ) (?=[2-6])
    (?: \d{14,19}
      | \d{4} (?P<gap>[ ]{2}|[ \xa0.\u2009\u202f–-])
        (?: \d{4}(?P=gap)\d{4}(?P=gap)\d{4} | \d{6}(?P=gap)\d{4,5} ) )
    (?! \w | [.,-]\d | [ ]\d{4}\b(?!/) )""",
    re.VERBOSE | re.ASCII,
)
_ISSUED = re.compile(
    r"""4\d{15}(?:\d{3})?                                # Visa
    | (?: 5[1-5] | 2[2-7] ) \d{14}                       # Mastercard, Mir
    | 3[47]\d{13}                                        # American Express
    | 3[0689]\d{12}                                      # Diners Club
    | (?: 35 | 5[06-8] | 6\d ) \d{14,17}                 # JCB, Maestro, Discover, UnionPay
    """,
    re.VERBOSE,
)
# One number in ten has a card's check digit by chance, so what it is called counts too.
_CARD = re.compile(r"card|visa|amex|credit|debit|karte|carte|tarjeta|cart[aã]|карт|卡|カード", re.I)
_OTHER = re.compile(
    r"(?:order|tracking|parcel|invoice|serial|ticket|ref|reference|imei|id)"
    r"(?:[ _](?:number|no|code))?(?: is)?\W{1,4}$",
    re.IGNORECASE,
)


def secrets_in(text: str) -> Iterator[Span]:
    numbers = [found for found in _NUMBER.finditer(text) if _is_card(re.sub(r"\D", "", found[0]))]
    is_about_cards = bool(numbers and _CARD.search(text))
    for found in numbers:
        before = text[max(found.start() - 30, 0) : found.start()]
        is_a_cell = before.rstrip().endswith("|") and not found["gap"]
        if not _OTHER.search(before) and (is_about_cards or not is_a_cell):
            yield found.span()


def _is_card(digits: str) -> bool:
    """By its issuer's prefix and length, and by Luhn's check digit."""
    weighted = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return bool(_ISSUED.fullmatch(digits)) and sum(n // 10 + n % 10 for n in weighted) % 10 == 0
