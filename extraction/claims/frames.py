"""Matches clauses against the wordings in data/frames.toml."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

from extraction.claims.syntax.grammar import Clause, Verbs, inflect
from extraction.claims.syntax.phrases import is_person, is_speaker
from extraction.claims.syntax.shapes import CHECKS, SHAPES
from extraction.claims.values.quantities import leading_amount
from extraction.claims.vocabulary import DATA
from retrieval.index.inflections import PAST_FORMS

Sort = Literal["states", "hints", "changes", "ends"]
_SORTS: tuple[Sort, ...] = ("ends", "changes", "states", "hints")


_PLACEHOLDER = re.compile(r"(?<!\?P)<(?:(?P<part>\w+):)?(?P<shape>\w+)>")


@dataclass(frozen=True)
class Frame:
    """One pattern of frames.toml."""

    sort: Sort
    predicate: str
    reader: str
    wording: str
    implied: str
    traits: frozenset[str]

    @cached_property
    def shapes(self) -> dict[str, str]:
        return {m["part"] or "value": m["shape"] for m in _PLACEHOLDER.finditer(self.wording)}

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Compiled when its verb is first met: compiling them all takes most of a second."""

        def group(found: re.Match[str]) -> str:
            # A part may stand in either of two places, and a group's name only in one.
            name = f"{found['part']}_{found.start()}" if found["part"] else "value"
            return f"(?P<{name}>{SHAPES[found['shape']]})"

        filled = _PLACEHOLDER.sub(group, self.wording)
        return re.compile(rf"{filled}(?P<tail>(?:[ ,;].*)?)")


@dataclass(frozen=True)
class Fit:
    """A clause that matches a frame, with the text of each `<part>`."""

    frame: Frame
    clause: Clause
    parts: dict[str, str]
    tail: str  # what the clause says after the pattern

    @property
    def subject(self) -> str:
        named = self.parts.get("subject", self.clause.subject)
        named = "I" if named == "me" else named
        owned = "subject" in self.parts and re.match(r"(?:its|their|his|her) ", named)
        if owned and not is_speaker(self.clause.subject):
            named = f"{self.clause.subject}'s {named[owned.end() :]}"
        return re.sub(r" (?:back|up|down|out|forward|upwards?|downwards?)$", "", named)

    @property
    def value(self) -> str:
        swapped = self.clause.subject if "subject" in self.parts else ""
        return self.frame.implied or self.parts.get("value", swapped)

    @property
    def whole_value(self) -> str:
        """For values of no fixed shape, which end only with the clause."""
        return f"{self.value} {self.tail}" if self.tail[:1].isalpha() else self.value

    @property
    def wording(self) -> str:
        """The clause from its verb on, which is uninflected: "be moved to Ely"."""
        return self.clause.verb + self.clause.rest

    @property
    def old(self) -> str:
        return self.parts.get("old", "")

    @property
    def is_change(self) -> bool:
        return self.frame.sort in ("changes", "ends")

    @property
    def tells_of_change(self) -> bool:
        """By its verb, or by a word such as "now" or "new"."""
        new = self.clause.rest.startswith(" the new ") or " new " in self.clause.subject
        return self.is_change or self.clause.marked or new


@cache
def _by_verb() -> dict[str, list[Frame]]:
    frames = defaultdict(list)
    for entry in DATA["frames"]:
        for sort in _SORTS:
            for line in entry.get(sort, ()):
                line = re.sub(r"\{([a-z]+)\}", lambda macro: DATA["macros"][macro[1]], line)
                line, *traits = line.split(" @")
                line, _, implied = line.partition(" => ")
                verbs, wording = re.split(r"(?=[^a-z|])", line, maxsplit=1)
                names = entry.get("predicate", ""), entry.get("reader", "")
                frame = Frame(sort, *names, wording, implied, frozenset(traits))
                for verb in verbs.split("|"):
                    frames[verb].append(frame)
    return dict(frames)


@cache
def verbs() -> Verbs:
    return inflect({*_by_verb(), *PAST_FORMS})


def fits(clause: Clause) -> Iterator[Fit]:
    for frame in _by_verb().get(clause.verb, ()):
        if not _suits(frame.traits, clause) or not (found := frame.pattern.fullmatch(clause.rest)):
            continue
        parts = {name.partition("_")[0]: text for name, text in found.groupdict().items() if text}
        tail = parts.pop("tail", "")
        if frame.shapes.get("value") in ("money", "amount"):
            whole = clause.rest[found.start("value") :]
            parts["value"] = leading_amount(whole)
            tail = tail if "purpose" in parts else whole[len(parts["value"]) :]
        checked = ((CHECKS.get(frame.shapes.get(name, "")), text) for name, text in parts.items())
        if all(check(text) for check, text in checked if check):
            yield Fit(frame, clause, parts, tail.strip())


def _suits(traits: frozenset[str], clause: Clause) -> bool:
    return not traits or not (
        ("marked" in traits and not clause.marked)
        or ("ongoing" in traits and clause.tense not in ("ongoing", "begun"))
        or ("people" in traits and not is_person(clause.subject))
        or ("things" in traits and clause.subject.casefold() in ("i", "we", "he", "she"))
    )
