"""What something does, with how much, how often, when or where.

The verb and the words around the figure make the slot, so no vocabulary is needed for them. Only
words that mark a change ("now") let a new figure replace the old.
"""

import re

from extraction.claims.findings import Finding
from extraction.claims.frames import Fit
from extraction.claims.readings.plain import third_person
from extraction.claims.syntax.phrases import PREPOSITIONS, is_person, phrase_key
from extraction.claims.utterance import Utterance
from extraction.claims.values.attribute_values import implied_by
from extraction.claims.values.date_values import leading_routine
from extraction.claims.values.quantities import leading_amount, quantity
from extraction.claims.vocabulary import noun_key

_LONGEST_LEAD = 5  # words between the verb and the figure
_ASIDE = re.compile(r"(?:, |\(|\b(?:instead|rather than|not|up from|down from|because)\b).*")


def routine(fit: Fit, said: Utterance) -> list[Finding]:
    if fit.clause.tense not in ("present", "begun"):
        return []
    words = _ASIDE.sub("", fit.value).split()
    for at in range(min(len(words), _LONGEST_LEAD + 1)):
        describes = at and words[at - 1] in ("a", "an")  # "Takes a 30-minute walk".
        if not describes and (figure := _figure(" ".join(words[at:]))):
            value, sort, rest = figure
            lead = (word for word in words[:at] if word not in PREPOSITIONS)
            name = f"{third_person(fit.clause.verb)} {phrase_key(' '.join(lead))}".strip()
            about = {"of": f"{sort} {noun_key(phrase_key(rest))}".strip()}
            return [Finding(fit.subject, name, value, "likely one", qualifiers=about)]
    return []


def _figure(text: str) -> tuple[str, str, str] | None:
    """The figure that `text` begins with, what sort it is, and the words after it."""
    day, time, rest = leading_routine(text)
    if day or time:
        return f"{day} {time}".strip(), "day" if day else "time", rest
    if (value := leading_amount(text)) and (amount := quantity(value)) and value != "one":
        return value, f"{amount.dimension or 'count'} {amount.per}".strip(), text[len(value) :]
    if " " in text and (implied := implied_by("", text)) and implied.predicate != "status":
        return implied.value, implied.predicate, ""
    return None


def dose(fit: Fit, said: Utterance) -> list[Finding]:
    drug = fit.parts["drug"]
    amount = Finding(fit.subject, noun_key(f"{drug} dose"), fit.value, "likely one")
    return [amount, Finding(fit.subject, "takes", drug, "many")]


def whereabouts(fit: Fit, said: Utterance) -> list[Finding]:
    """Where a thing is kept, or a group meets."""
    subject, verb = fit.subject, fit.clause.verb
    if "subject" not in fit.parts and is_person(subject) and verb != "be" and not _is_plural(fit):
        return []
    return [Finding(subject, "location", fit.value, "likely one")]


def _is_plural(fit: Fit) -> bool:
    """At the start of a sentence, "Backups" looks like a name."""
    return " " not in fit.subject and fit.subject.endswith("s")
