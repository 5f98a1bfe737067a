"""What is claimed by giving an attribute a value, or by the form of a value alone."""

import re

from extraction.claims.findings import Finding, Holds
from extraction.claims.syntax.phrases import is_name, is_person, is_speaker, phrase_key
from extraction.claims.utterance import Utterance
from extraction.claims.values.attributes import Attribute, attribute_name
from extraction.claims.values.date_values import leading_date
from extraction.claims.values.quantities import quantity
from extraction.claims.vocabulary import (
    STATUSES,
    category,
)

_VERSION = re.compile(
    r"(?:(?P<product>(?!an? )[\w.+#-]+(?: [A-Z]\w+)?) )??(?P<word>version |release |v)?"
    r"(?P<number>\d+(?:\.[\dx]+)*(?:-?[a-z]+\d*)?(?: LTS)?)"
)
_REGION = re.compile(r"[a-z]{2,6}-[a-z]+-?\d")
_NUMBERED = re.compile(
    r"(?P<noun>port|room|floor|desk|gate|seat|branch|tier|level|priority|region) (?P<value>\S+)",
    re.I,
)
_PLAN = re.compile(r"the (?P<value>\S+) (?P<noun>plan|tier|floor|branch)")
_EMAIL = re.compile(r"[^\s@]+@[^\s@]+\.\w+")
_PHONE = re.compile(r"\+?\(?\d[\d ().-]{5,18}\d")
_IP = re.compile(r"\d+(?:\.\d+){3}")
_URL = re.compile(r"https?://\S+|[\w.-]*[a-z]:\d{2,5}")
_ROUGH_DAY = re.compile(
    r"(?:the )?(?:[A-Za-z]+(?<!days)(?<!ly)|Q[1-4]|(?:next|this) \w+)(?: \d{4})?"
)
_MEASURED = {
    "duration": "duration",
    "length": "length",
    "percent": "level",
    "fahrenheit": "temperature",
}


def how_many(subject: str) -> Holds:
    """This month's "the meeting" may well be another one than last month's."""
    vague = re.fullmatch(r"(?:[Tt]he|[Mm]y|[Oo]ur) [a-z]+|An? .*", subject)
    return "likely one" if vague else "one"


def scheduled(subject: str, name: str, day: str, time: str, holds: Holds) -> list[Finding]:
    """A new time of day leaves the day as it was, so each has its own slot."""
    if _ROUGH_DAY.fullmatch(day):
        holds = "likely one"  # "In March" and "on Monday" may both be "on 4 March".
    parts = {"deadline" if name == "deadline" else "schedule": day, "time": time}
    return [Finding(subject, part, value, holds) for part, value in parts.items() if value]


def assigned(attribute: Attribute, value: str, said: Utterance, holds: Holds) -> list[Finding]:
    """The findings for an attribute and its value, from prose, a label or a stated claim."""
    owner, name = attribute
    subject = owner or f"the {name}"
    day, time, rest = leading_date(value, said.said_at)
    if owner and name.endswith(" date"):  # "Tern's release date" is when the Tern release is.
        subject, name = f"{'my' if owner == 'I' else owner} {name[:-5]}", "schedule"
    if name in ("schedule", "time", "deadline") and (day or time) and not rest:
        return scheduled(subject, name, day, time, holds)
    if name in ("phone", "mobile") and _PHONE.fullmatch(value):
        name = "phone number"
    elif name == "address" and _EMAIL.fullmatch(value):
        name = "email"
    elif name == "manager" and not is_person(subject):
        name = "lead"
    elif name == "location" and is_speaker(subject):
        name = "home"
    findings = [Finding(subject, name, value, holds)]
    if name == category(phrase_key(value)) and owner:
        findings.append(Finding(subject, "uses", value, "many"))
    return findings


def implied_by(subject: str, value: str) -> Finding | None:
    """The finding that a value's form alone implies: "port 80", "v2.1", "40 bar"."""
    if found := _NUMBERED.fullmatch(value) or _PLAN.fullmatch(value):
        return Finding(subject, found["noun"].lower(), found["value"], "one")
    if (amount := quantity(value)) and amount.dimension:
        name = "price" if amount.is_money else _MEASURED.get(amount.dimension, amount.dimension)
        return Finding(subject, name, value, "one")
    if (found := _VERSION.fullmatch(value)) and not _IP.fullmatch(value):
        product, number = found["product"] or "", found["number"]
        named = product and (category(phrase_key(product)) or is_name(product) or "." in number)
        if named or found["word"] or (not product and "." in number):
            product = "" if product in ("version", "release") else product
            return Finding(subject, attribute_name(f"{product} version"), number, "one")
    for name, shape in (("url", _URL), ("region", _REGION)):
        if shape.fullmatch(value):
            return Finding(subject, name, value, "one")
    if value.casefold() in STATUSES:
        return Finding(subject, "status", value, "one")
    return None


def is_definite(value: str, said: Utterance) -> bool:
    """Whether it is an amount, a date or an address, of which an attribute has only one."""
    day, time, rest = leading_date(value, said.said_at)
    shaped = any(shape.fullmatch(value) for shape in (_EMAIL, _PHONE, _URL, _VERSION))
    return bool(
        shaped or quantity(value) or ((day or time) and not rest) or value in ("true", "false")
    )
