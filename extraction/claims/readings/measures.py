"""Settings, prices, metrics, counts, and any other attribute that is said to have a value."""

import re
from dataclasses import replace

from extraction.claims.findings import Finding, qualified, scoped
from extraction.claims.frames import Fit
from extraction.claims.syntax.phrases import (
    ASIDES,
    PHRASE,
    is_name,
    is_person,
    is_speaker,
    phrase_key,
    singular,
)
from extraction.claims.syntax.shapes import may_be_a_place
from extraction.claims.utterance import Utterance
from extraction.claims.values.attribute_values import assigned, how_many, implied_by, is_definite
from extraction.claims.values.attributes import (
    Attribute,
    attribute_in,
    attribute_name,
    is_bygone,
    of_period,
)
from extraction.claims.values.quantities import leading_amount, quantity
from extraction.claims.vocabulary import DATA, WORDS, category, has_word, predicate
from extraction.names.words import NATIONALITIES

_VALUE_END = re.compile(rf",? (?:\(|{ASIDES}|from |for |with )|[,;] ")
_PHRASE = re.compile(rf"(?!{ASIDES}){PHRASE}")
_COUNTED = re.compile(rf"(\S+(?: (?:thousand|million|billion))?) ({PHRASE})(.*)")
# "The food is expensive" and "the plan is working" give neither a value.
_DESCRIBES = re.compile(r"[a-z]+(?:ed|ly|ous|ful|less|[st]ive|able|where)\b|[a-z]+ing ")
# "My budget" is for a trip one day, and for a sofa the next.
_OF_THE_MOMENT = ("budget", "limit", "total", "price", "estimate", "score", "amount", "plan")
_PLACES = ("home", "location", "headquarters", "address", "desk", "seat")
_NAMED_THINGS = ("car", "phone", "laptop", "name", "email", "phone number", "address", "bank")
_NO_NAMES = NATIONALITIES | WORDS["placeholders"]
_SCOPE = re.compile(r"(?:[a-z]+ing|among|across|outside|between) ")  # "including VAT"
_SETTING_VERBS = re.compile(r"(?:change|set|update|rename)\b|be (?:changed|set|updated|renamed)")


def attribute_value(fit: Fit, said: Utterance) -> list[Finding]:
    value, measured, tail = _take_value(fit)
    subject = fit.subject
    attribute, qualifiers = of_period(subject, said)
    if "attribute" in fit.parts:
        attribute = Attribute(subject, attribute_name(fit.parts["attribute"]))
    if not attribute.name or is_bygone(subject) or not _PHRASE.match(value):
        return []
    if has_word(measured, "comparisons") or measured.endswith("ed") or value == "one":
        return []  # "$3,000 short" and "60% used" are not the amount itself.
    implied = (
        implied_by(subject, value) if attribute.known or "attribute" not in fit.parts else None
    )
    if implied and attribute.name.endswith(implied.predicate):
        value, implied = implied.value, None
    if attribute.known and _suits(attribute, value, implied, fit, said):
        vague = _is_vague(attribute, value) and "new " not in subject
        findings = assigned(attribute, value, said, "likely one" if vague else "one")
    elif implied:
        findings = qualified(_implied_by_value(implied, fit), {"of": measured} if measured else {})
    else:
        findings = [] if attribute.known else _unlisted(attribute, value, fit, said)
    tail = f"{measured} {tail}" if _SCOPE.match(measured) else tail
    return scoped(qualified(findings, qualifiers), tail, fit.is_change)


def _is_vague(attribute: Attribute, value: str) -> bool:
    """A lone "the limit" may be any limit, and "my gym is busy" names no gym."""
    if not is_speaker(attribute.owner):
        return not attribute.owner and " " not in attribute.name
    plain_words = re.fullmatch(r"[a-z ]+", value) and not attribute.name.startswith("favourite ")
    return attribute.name in _OF_THE_MOMENT or bool(plain_words) or value.startswith("the one")


def _take_value(fit: Fit) -> tuple[str, str, str]:
    """The value, what it measures if it is an amount ("2 m wide"), and the rest."""
    text = fit.value
    if fit.clause.verb == "listen" and text[:1].isdigit():
        text = f"port {text}"
    elif (before := re.fullmatch(r"(\D+ )[\d.]+", fit.old)) and text[:1].isdigit():
        text = before[1] + text  # "From Postgres 14 to 16".
    amount = leading_amount(text)
    rest = text[len(amount) :].strip()
    if amount and not re.match(r"[A-Z\d]", rest):
        measured = found[0] if (found := _PHRASE.match(rest)) else ""
        return amount, measured, rest[len(measured) :].strip()
    end = found.start() if (found := _VALUE_END.search(text)) else len(text)
    return text[:end], "", text[end:].strip()


def _suits(
    attribute: Attribute, value: str, implied: Finding | None, fit: Fit, said: Utterance
) -> bool:
    """Tells "my car is a Fiat" from "my car is broken" and "my car is in the shop"."""
    name, definite = attribute.name, is_definite(value, said)
    entry = attribute.entry
    equated = fit.clause.verb in ("be", "remain", "have", "default", "point") or fit.is_change
    placed = fit.parts.get("preposition", "to") != "to" and name not in _PLACES
    lone = not attribute.owner and not definite and (is_name(fit.subject) or name == "team")
    hosted = category(phrase_key(value)) == "host" and not name.endswith(("host", "provider"))
    if attribute.is_shared or lone or hosted or re.match(r"[a-z]+ed (?:on|in|at|by) ", value):
        return False
    if entry.kind == "quantity" or name.endswith(("time", "schedule", "deadline", "version")):
        return definite or bool(re.match(r"\S*\d|unlimited$", value))
    if entry.kind == "relation":
        named = is_name(re.sub(r"^the | team$", "", value)) or re.fullmatch(r"\S+\.\w+", value)
        return equated and not placed and bool(named) and value.casefold() not in _NO_NAMES
    if implied and implied.predicate not in ("url", "status"):
        # "The Atlas database is on port 5432" does not say which database Atlas has.
        sized = bool(quantity(value)) and implied.predicate != "price"
        return (sized and name not in DATA["categories"]) or name.endswith(
            ("version", "os", "runtime", "model", "release")
        )
    if name in _NAMED_THINGS or name == "title":
        fitting = bool(re.search(r"[A-Z@]|\d$", value)) or has_word(value, "occupations")
        return equated and not placed and fitting
    opinion = has_word(value, "opinions") or _DESCRIBES.match(value)
    return definite or (equated and not placed and not (opinion and value.islower()))


def _implied_by_value(implied: Finding, fit: Fit) -> list[Finding]:
    subject, name = implied.subject, implied.predicate
    if name == "version" and is_name(subject) and is_speaker(fit.clause.subject):
        # Having upgraded Postgres, we run that version of it.
        ours = attribute_name(f"{subject} version")
        return [implied, Finding(fit.clause.subject, ours, implied.value, "one")]
    if kind := category(product := name.removesuffix(" version")):
        return [
            implied,
            Finding(subject, kind, product, "likely one" if fit.clause.marked else "perhaps one"),
        ]
    if name.endswith(("port", "version", "region")):
        return [implied]
    if name == "status" or (is_speaker(subject) and name not in ("weight", "plan")):
        return []
    return [replace(implied, holds=how_many(subject))]


def _unlisted(attribute: Attribute, value: str, fit: Fit, said: Utterance) -> list[Finding]:
    """A noun that the vocabulary lacks has one value if that is a figure, or is said to change."""
    definite, subject = is_definite(value, said), fit.subject
    human = is_speaker(subject) or has_word(attribute.name, "people")
    if human or attribute.is_shared or (is_person(subject) and is_name(subject)):
        return []
    if "preposition" in fit.parts and not definite:
        named = re.match(r"the |[A-Z]", value) and may_be_a_place(value)
        placed = fit.parts["preposition"] in ("in", "at") and named
        return [Finding(subject, "location", value, "likely one")] if placed else []
    sets = _SETTING_VERBS.match(fit.wording)
    equated = fit.clause.verb in ("be", "remain", "have", "default") and not fit.is_change
    label = is_name(value) or re.fullmatch(r"\S*[_./\d]\S*", value)
    if not ((definite and (equated or fit.is_change)) or (label and (equated or sets))):
        return []
    return assigned(attribute, value, said, "one" if definite and attribute.owner else "likely one")


def count(fit: Fit, said: Utterance) -> list[Finding]:
    text = re.sub(r"^(?:about|around|over|nearly|almost|only|roughly) ", "", fit.value)
    found, amount = _COUNTED.fullmatch(text), quantity(leading_amount(text))
    if not found or not amount or amount.dimension or not quantity(found[1]):
        return []
    number, things, tail = found.groups()
    if (
        attribute_in(fit.subject).name != "team"
        and attribute_in(fit.subject).entry.kind == "quantity"
    ):
        return []  # "The limit rose to 200 requests" is of the limit.
    if has_word(singular(things.split()[-1]), "passing") or things.startswith("new "):
        return []
    if quantity(first := things.split()[0]) or first == "hundred":
        return []  # "Two hundred and twenty seats" is no count of hundreds.
    finding = Finding(fit.subject, attribute_name(f"{things} count"), number, how_many(fit.subject))
    return scoped([finding], tail.strip(), fit.is_change)


def payment(fit: Fit, said: Utterance) -> list[Finding]:
    name = attribute_name(fit.parts["purpose"])
    if predicate(name).kind == "quantity":
        return [Finding(fit.subject, name, fit.value, "one")]
    return [Finding(fit.subject, "price", fit.value, "one", qualifiers={"for": name})]
