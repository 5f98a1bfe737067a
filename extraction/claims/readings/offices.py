"""Who holds an office or is in charge. The slot is the office's, and the holder is its value."""

import re
from dataclasses import replace

from extraction.claims.findings import Finding, Holds, ending
from extraction.claims.frames import Fit
from extraction.claims.syntax.phrases import (
    NAME,
    can_act,
    is_name,
    is_person,
    is_speaker,
    phrase_key,
)
from extraction.claims.utterance import Utterance
from extraction.claims.values.attribute_values import assigned
from extraction.claims.values.attributes import Attribute, attribute_in, attribute_name, is_bygone
from extraction.claims.vocabulary import DATA, WORDS, predicate

_HOLDER = re.compile(rf"{NAME}(?:, {NAME})?|I|me")
_POST = re.compile(rf"^{DATA['macros']['post']} (?:the )?", re.IGNORECASE)
# "Is building a model of the ship" names no office.
_DOING = re.compile(r"\b[a-z]+ing (?:an?|the|my|our|his|her|some) ")
_GRADES = WORDS["ranks"] | WORDS["departments"] | {"vice", "deputy"}


def office(fit: Fit, said: Utterance) -> list[Finding]:
    phrase, who = fit.parts["office"], fit.parts.get("holder", fit.clause.subject)
    post = attribute_in(phrase)
    appoints = "holder" in fit.parts and fit.clause.verb not in ("be", "hand")
    if appoints and not post.owner and is_name(fit.clause.subject):
        post = post._replace(owner=fit.clause.subject)
    post = post._replace(owner=fit.parts.get("organisation", post.owner))
    if _DOING.search(phrase):
        return []
    if not _HOLDER.fullmatch(who) or not _has_one_holder(post, phrase, who, fit):
        return []
    holds: Holds = "one" if post.owner else "likely one"
    held = assigned(post, who, said, "perhaps one" if " next " in fit.clause.rest else holds)[0]
    before = fit.clause.subject if "holder" in fit.parts and not appoints else fit.old
    if fit.frame.sort == "ends":
        return [replace(held, ends=True), *_vacated(post, who)]
    findings = [held, *_vacated(post, before)]
    if post.owner and post.entry.office and not fit.clause.negated:
        findings.append(Finding(who, "office", post.name, "many"))
    if "organisation" in fit.parts or (" at " in phrase and is_name(post.owner)):
        findings.append(Finding(who, "employer", post.owner, "likely one"))
    elif is_name(post.owner) and post.name in WORDS["executives"]:
        findings.append(Finding(who, "employer", post.owner, "many"))  # To leave is to step down.
    if fit.clause.rest.startswith(" promoted"):
        findings.append(Finding(who, "title", phrase.partition(" at ")[0], "one"))
    return findings + ending(held.subject, held.predicate, before)


def _vacated(post: Attribute, who: str) -> list[Finding]:
    """Ends the person's office when no firm is named, as in "stepped down as CEO"."""
    return ending(who, "office", post.name) if who and not post.owner else []


def _has_one_holder(post: Attribute, phrase: str, who: str, fit: Fit) -> bool:
    rest, nouns = fit.clause.rest, post.name.split()
    indefinite = fit.clause.verb != "have" and re.search(r"^an? | an? new ", f"{phrase} {rest}")
    if not nouns or indefinite or f" a {phrase}" in rest or is_bygone(phrase) or post.is_shared:
        return False
    if post.name.startswith(("favourite ", "employer")):
        return bool(post.owner)
    lead_in = rest.partition(phrase)[0].split()[-2:]
    definite = " of " in phrase or "the" in (*lead_in, phrase.partition(" ")[0])
    # "Became team lead" and "is Senior Manager" give a job title, which others have too.
    if not definite and (phrase_key(post.owner) in _GRADES or not (post.owner or phrase.istitle())):
        return bool(fit.old) or (phrase.isupper() and post.entry.office) or fit.frame.sort == "ends"
    names = (post.name, nouns[-1], post.name.partition(" of ")[0])
    if any(predicate(attribute_name(name)).office for name in names):
        return True
    succeeds = fit.is_change and (fit.clause.verb != "make") and " of " in phrase
    titled = phrase[0].isupper() and " of " in phrase and is_person(who)
    return succeeds or titled or (" as " in rest and fit.is_change) or (definite and post.known)


def holder(fit: Fit, said: Utterance) -> list[Finding]:
    """The office is the subject: "the post of mayor of Ely passed to Ann"."""
    phrase = _POST.sub("", fit.subject)
    post = attribute_in(phrase)
    if phrase == fit.subject and not predicate(post.name).office:
        return []
    return assigned(post, fit.value, said, "one")


def handover(fit: Fit, said: Utterance) -> list[Finding]:
    """Claims both `owner` and `lead`, since the previous holder may have been given as either."""
    subject = re.sub(
        r"(?i)^(?:the )?(?:(?:owner|leader)ship of|responsibility for) ", "", fit.subject
    )
    moves = fit.clause.verb in ("move", "go") and subject == fit.subject
    if moves or not can_act(fit.value) or is_speaker(subject) or is_bygone(subject):
        return []
    return [Finding(subject, name, fit.value, "one") for name in ("owner", "lead")]
