"""Amounts, so that "$55k" and "55,000 dollars", or "2 minutes" and "120 s", are equal."""

import re
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from extraction.claims.syntax.phrases import singular
from extraction.claims.vocabulary import DATA


class Quantity(NamedTuple):
    size: Fraction  # in the dimension's base unit
    dimension: str  # such as "duration" or "usd"; empty for a bare number
    per: str

    @property
    def key(self) -> str:
        size = (Decimal(self.size.numerator) / self.size.denominator).normalize()
        return f"{size:f} {self.dimension}".strip() + (f" per {self.per}" if self.per else "")

    @property
    def is_money(self) -> bool:
        return self.dimension in DATA["currencies"]


_UNITS: dict[str, tuple[str, Fraction]] = {
    spelling: (dimension, Fraction(size))
    for dimension, sizes in DATA["units"].items()
    for size, spellings in sizes.items()
    for spelling in spellings.split(", ")
}
_CURRENCIES = {
    spelling: code
    for code, spellings in DATA["currencies"].items()
    for spelling in (code, *spellings.split())
}
_NUMBERS = {word: number for number, word in enumerate(DATA["numbers"]["units"].split())}
_NUMBERS |= {word: 10 * n for n, word in enumerate(DATA["numbers"]["tens"].split(), 2)}
_SCALES: dict[str, int] = DATA["numbers"]["scales"]
_RATES: dict[str, str] = DATA["numbers"]["rates"]


def _any_of(spellings: dict[str, object]) -> str:
    return "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))


_ROUGHLY = r"(?:(?:about|around|roughly|approximately|nearly|almost|over|under|only|exactly) |~)?"
_NUMBER = rf"[-−]?\d{{1,18}}(?:[,_]\d{{2,3}}){{0,6}}(?:\.\d{{1,18}})?|(?:{_any_of({**_NUMBERS})})\b"
_PARTS = (
    rf"{_ROUGHLY}(?:(?P<symbol>{_any_of({**_CURRENCIES})}) ?)?"
    rf"(?P<number>{_NUMBER})(?:-(?P<ones>{_any_of({**_NUMBERS})}))?"
    rf"(?: ?(?P<scale>{_any_of({**_SCALES})})\b)??"
    rf"(?:[ -]?(?P<unit>{_any_of({**_UNITS, **_CURRENCIES})}))?"
    rf"(?:(?: per | an? | each | every | ?/ ?)(?P<per>[a-z]+)| (?P<rate>{_any_of({**_RATES})}))?"
)
_QUANTITY = re.compile(_PARTS, re.IGNORECASE)
_STARTS = re.compile(
    rf"{_ROUGHLY}(?:(?:{_any_of({**_CURRENCIES})}) ?)?(?:{_NUMBER})", re.IGNORECASE
)
_IN_FIGURES = {f"a {unit}": f"1 {unit}" for unit in ("minute", "day", "week", "month", "year")}
_IN_FIGURES |= {"an hour": "1 hour", "half an hour": "30 minutes"}
_LONGEST = 7  # words
_PLAIN = str.maketrans("−", "-", ",_")


def quantity(text: str) -> Quantity | None:
    """The amount that `text` is, if it is nothing else."""
    if not (found := _QUANTITY.fullmatch(_IN_FIGURES.get(text, text))):
        return None
    number, scale, unit, symbol = found.group("number", "scale", "unit", "symbol")
    number = number.lower()
    if number in _NUMBERS:
        size = Fraction(_NUMBERS[number] + _NUMBERS.get((found["ones"] or "").lower(), 0))
    else:
        size = Fraction(re.sub(r"(?<=\d),(?=\d\d$)", ".", number).translate(_PLAIN))
    if unit == "M" or (symbol and unit == "m"):  # Millions, not metres.
        scale, unit = unit, None
    size *= _SCALES.get((scale or "").lower(), 1)
    dimension = _CURRENCIES.get((symbol or unit or "").lower(), "")
    if unit and not dimension:
        dimension, factor = _UNITS.get(unit.lower(), (unit, 1))
        size *= factor
    per = (found["per"] or found["rate"] or "").lower()
    return Quantity(size, dimension, _RATES.get(per) or singular(per))


def leading_amount(text: str) -> str:
    """The amount that `text` begins with, or nothing."""
    if text in _IN_FIGURES:
        return text
    if _STARTS.match(text):
        tokens = text.split(" ")[:_LONGEST]
        for length in range(len(tokens), 0, -1):
            if quantity(amount := " ".join(tokens[:length]).rstrip(",;")):
                return amount
    return ""
