"""What is used, preferred and liked. These add up, unless they are rivals for one purpose."""

import re
from collections.abc import Iterator
from dataclasses import replace

from extraction.claims.findings import Finding, Holds, ending, qualified
from extraction.claims.frames import Fit
from extraction.claims.syntax.phrases import is_name, is_person, phrase_key, singular, words
from extraction.claims.utterance import Utterance
from extraction.claims.values.attributes import attribute_in, attribute_name
from extraction.claims.vocabulary import DATA, PREDICATES, category, predicate

# With only two to choose from, the one rules out the other.
_EITHER_OR = ("indentation", "drink", "mode", "seat")
_BEFORE_A_ROLE = re.compile(r"^(?:its|their|our|my|an?|the) (?:primary |main )?")
_MIGRATED = re.compile(r"(?:be )?(?:migrate|port|switched|rebuil)")
_FOUNDED = re.compile(r"(?:run on|be (?:built|written|powered)) ")
_LOOSE_VERBS = words("go be live store keep move change drop remove deploy choose pick")


def uses(fit: Fit, said: Utterance) -> list[Finding]:
    subject, tool = fit.subject, fit.value
    kind = category(phrase_key(tool)) if _is_named(tool) or len(tool.split()) <= 2 else ""
    role = attribute_name(_BEFORE_A_ROLE.sub("", fit.parts.get("role", "")))
    if not (kind or _sounds_like_a_tool(fit)) or predicate(role).office:
        return []
    attribute = attribute_in(subject)
    is_role = attribute.name in DATA["categories"] and kind in (attribute.name, "")
    if is_role and attribute.owner and (kind or fit.is_change):
        subject, role = attribute
    use = Finding(subject, "uses", tool, "many", ends=fit.frame.sort == "ends")
    # To stop using it for one purpose leaves it in use for the others.
    for_one_purpose = "role" in fit.parts or fit.tail.startswith("for ")
    stays = (use.ends or fit.clause.negated) and for_one_purpose and fit.tail != "for good"
    findings = [*([] if stays else [use]), *_as_a_choice(use, kind, role, fit)]
    for name in ("uses", category(phrase_key(fit.old)) or "host"):
        findings += ending(subject, name, fit.old)
    if "decision" in fit.frame.traits:
        findings.append(Finding(subject, "decided", f"{tool} {role}".strip(), "many"))
    return findings


def _as_a_choice(use: Finding, kind: str, role: str, fit: Fit) -> Iterator[Finding]:
    """The slots in which the tool has rivals: by what it is for, or else by what it is."""
    migrated = _MIGRATED.match(fit.wording)
    if role in PREDICATES or role in DATA["categories"]:
        yield replace(use, predicate=role, holds="one")
    elif role:
        yield replace(use, holds="likely one", qualifiers={"for": role})
    elif kind in _EITHER_OR:
        yield replace(use, predicate="prefers", holds="likely one", qualifiers={"among": kind})
    elif (kind or migrated) and not fit.tail.startswith(("for", "to", "in", "on", "at", "when")):
        yield replace(use, predicate=kind or "host", holds="likely one")
    if not kind and not role and (migrated or _FOUNDED.match(fit.wording)):
        yield Finding(use.subject, "platform", use.value, "one" if migrated else "perhaps one")


def _is_named(tool: str) -> bool:
    return is_name(re.sub(r"^an? (?:new )?", "", tool))


def _sounds_like_a_tool(fit: Fit) -> bool:
    verb, named = fit.clause.verb, _is_named(fit.value)
    if fit.frame.sort == "ends":
        return named  # This can end only a use that was claimed.
    if verb in _LOOSE_VERBS and not (_MIGRATED.match(fit.wording) or _FOUNDED.match(fit.wording)):
        return named and bool(fit.old or "role" in fit.parts or verb in ("store", "keep"))
    return named or bool(fit.old) or (verb in ("use", "switch") and " " not in fit.value)


def preference(fit: Fit, said: Utterance) -> list[Finding]:
    """A preference is replaced by one among the same choices."""
    liked, other = (re.sub(r"^(?:to use|using|to) ", "", text) for text in (fit.value, fit.old))
    subject, key = fit.subject, phrase_key(liked)
    findings = [Finding(subject, "prefers", liked, "many")]
    if other:
        pair = " or ".join(sorted((key, phrase_key(other))))
        findings.append(Finding(subject, "prefers", liked, "one", qualifiers={"between": pair}))
        findings.append(Finding(subject, "prefers less", other, "many"))
    if fit.clause.marked:
        findings += ending(subject, "prefers", other) or ending(subject, "prefers less", liked)
    scoped = re.match(r"(?:for|in|on|at|when|with|during) ", fit.tail)
    head = singular(key.partition(" ")[2].rpartition(" ")[2])
    if among := category(key) or head or ("anything" if scoped else ""):
        holds: Holds = "one" if among in _EITHER_OR else "likely one"
        findings.append(Finding(subject, "prefers", liked, holds, qualifiers={"among": among}))
    return qualified(findings, {"for": phrase_key(fit.tail)} if scoped else {})


def feeling(fit: Fit, said: Utterance) -> list[Finding]:
    subject, value = fit.subject, fit.whole_value
    if not is_person(subject):
        return []
    if fit.clause.verb in ("hate", "dislike"):
        return [Finding(subject, "dislikes", value, "many"), *ending(subject, "likes", value)]
    return [Finding(subject, "likes", value, "many")]
