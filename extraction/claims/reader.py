"""Reads what facts claim: from prose, from `key: value` lines and from table rows."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from extraction.claims import compounds, labels, sentences
from extraction.claims.syntax.parsing import parser
from extraction.claims.utterance import Utterance
from extraction.claims.vocabulary import WORDS
from memory.claims.statements import Statement
from memory.models import Form

logger = logging.getLogger(__name__)
Read = TypeVar("Read")

# An assistant's advice and examples claim nothing. Its reports of what it changed do.
_REPORTS_CHANGE = re.compile(
    r"\b(?:now|no longer|(?:I|[Ww]e)(?:['’]ve| have)? (?:\w+ed|set)|(?:has|have) been \w+ed)\b"
)
_SPEAKER = re.compile(r"([A-Z][a-z]+(?: [A-Z][a-z]+)?): (?=I\b|My )")


def read_claims(utterances: Sequence[Utterance]) -> list[list[Statement]]:
    """The claims of each. Raises ModelUnavailable if one needs the parser, and it fails."""
    claims: list[list[Statement]] = []
    compound: dict[int, sentences.Sentence] = {}
    for index, said in enumerate(utterances):
        read = _or_nothing(_read_unparsed, said)
        if isinstance(read, sentences.Sentence):
            compound[index] = read
        claims.append(read if isinstance(read, list) else [])
    if compound:
        parses = parser.get().pipe((whole.text for whole in compound.values()), batch_size=64)
        for (index, whole), parse in zip(compound.items(), parses, strict=True):
            claims[index] = _or_nothing(compounds.read_parsed, whole, parse)
    return claims


def _or_nothing(read: Callable[..., Read], *given: object) -> Read | list[Statement]:
    """A sentence that trips the rules goes without claims, so that its batch is still read."""
    try:
        return read(*given)
    except Exception:
        logger.exception("A sentence could not be read for claims.")
        return []


def _as_quoted(said: Utterance) -> Utterance | None:
    """In a pasted line such as "Ann: I live in Bruges", the "I" is Ann."""
    found = _SPEAKER.match(said.text)
    if not found or found[1].casefold() in WORDS["openers"]:
        return None
    speaker = said.speaker if found[1] == "Me" else found[1]
    return replace(said, speaker=speaker, text=" " * found.end() + said.text[found.end() :])


def _read_unparsed(said: Utterance) -> list[Statement] | sentences.Sentence:
    """The utterance's claims, or its sentence if that has to be parsed first."""
    if said.form == Form.CODE:
        return []
    if said.by_assistant:
        if said.form == Form.ROW or not _REPORTS_CHANGE.search(said.text):
            return []
    elif said.form == Form.ROW:
        return labels.read_row(said)
    elif quoted := _as_quoted(said):
        return _read_unparsed(quoted)
    elif (labelled := labels.read_line(said)) is not None:
        return labelled
    if not (whole := sentences.sentence(said)):
        return []
    claims = sentences.read_unparsed(whole)
    return whole if claims is None else claims
