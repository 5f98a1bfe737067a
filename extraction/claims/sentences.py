"""Finds the part of a sentence that is asserted, and reads it if that takes no parse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from extraction.claims.frames import verbs
from extraction.claims.prose import read_clause
from extraction.claims.syntax.grammar import spell_out
from extraction.claims.utterance import Utterance
from extraction.claims.vocabulary import WORDS
from memory.claims.statements import Stance, Statement

_UNASSERTED = re.compile(
    r"\?[\s\"')*!]*$"
    r"|(?<!wondering )(?<!know )(?<!see )(?<!ask )\b(?:if|unless|suppos(?:e|ing)|imagine|in case"
    r"|assum(?:e|ing)|provided that|hypothetical\w*|pretend|for example|for instance|e\.g"
    r"|let's say|just kidding|(?-i:rumou?rs?|rumou?red)|apparently|reportedly|allegedly|supposedly"
    r"|according to|word is|not true|as soon as)\b|^(?:once|when(?:ever)?|say|rumou?rs?) "
    r"|\b(?:then|but)(?: \w+){0,2} (?:reverted|undid|(?:\w+ )+back)\b"
    r"|^(?:please )?(?:translate|rewrite|rephrase|proofread|write|example|sample)\b"
    r"|, (?:i (?:think|guess|hear|heard|believe)|or so|right"
    r"|\w+ (?:says|said|claims|thinks|reckons))\W*$",
    re.IGNORECASE,
)
_QUOTATION = re.compile(r'[:,] ["“]\w+ \w+ ')
# Whatever follows one of these is only thought, wished or told.
_DOUBT = re.compile(
    r"\b(?:says?|said|heard|hears?|told|tells|claim(?:s|ed) that|thinks?|thought|believes?"
    r"|wish(?:es)?|hop(?:e|es|ing)|dream(?:s|t|ed|ing)?|(?:wants?|plans?|planning) to(?= [a-z])"
    r"|suggest(?:s|ed)|propos(?:es|ed)|(?i:maybe|perhaps|possibly|probably|hopefully|ideally)"
    r"|might|may(?! \d)|could|would|should|whether|doubt|(?:almost|nearly)(?! \S*\d)|considering"
    r"|denie[sd] that)\b"
)
_OPENER = re.compile(
    rf"\s*(?:(?:{'|'.join(sorted(WORDS['openers']))}|by the way|btw|oh|hey|hi|well|ok(?:ay)?|yes"
    r"|yeah|yep|no|wow|anyway|guess what|sorry|actually|also|for the record|to clarify"
    r"|scratch that|i(?:'ve| have)? changed my mind|i was wrong|my mistake|oops"
    r"|on second thoughts?|in fact|i mean) ?[,:!–—-] ?"
    r"|(?:i meant|turns out|so|and|but|fyi|btw|(?:please )?(?:note|remember) that"
    r"|just so you know,?"
    r"|(?:i'm |i am |we're )?(?:happy|excited|thrilled|pleased) to (?:announce|share|report)"
    r"(?: that)?|\w+ (?:announced|confirmed) that) )*",
    re.IGNORECASE,
)
_CORRECTS = re.compile(
    r"correction|update|actually|my m(?:ind|istake)|scratch|meant|wrong", re.IGNORECASE
)
_LINKS = "and|but|so|because|although|though|while|whereas|which|who|where|when|after|since|before"
_JOINT = re.compile(
    rf"(?:[,;:] | [-–—]+ |—)(?:(?P<after>{_LINKS}) )?(?!\d{{4}}\b)"
    rf"|(?<! has)(?<! have) (?P<link>{_LINKS}) (?!\d)"
)
_ENDING = re.compile(r"(?: ?\[[^\]]*\])?[^\w%)€£°+#/]*$")
_PLAIN = str.maketrans('’‘“”*`"', "''     ")
# Parsing is costly, so it is spent only on what can be replaced, and on these.
_WORTH_PARSING = ("uses", "prefers", "decided", "promised")


@dataclass(frozen=True)
class Piece:
    link: str  # the word that joins it to the piece before; empty after mere punctuation
    start: int
    end: int


@dataclass(frozen=True)
class Sentence:
    said: Utterance
    text: str  # as long as the utterance's, so that offsets hold
    pieces: list[Piece]
    corrects: bool

    def words(self, start: int, end: int) -> str:
        return spell_out(" ".join(self.text[start:end].split()))

    def after(self, start: int, *, hedged: bool) -> Self:
        """With its own earlier words as context, for a pronoun further on."""
        earlier = self.text[self.pieces[0].start : start].strip(" ,")
        said = replace(self.said, before=(*self.said.before, earlier), hedged=hedged)
        return replace(self, said=said)

    def read(self, clause: str, span: tuple[int, int]) -> tuple[str, list[Statement]]:
        subject, claims = read_clause(clause, self.said, span)
        sure = {Stance.UNSURE: Stance.HOLDS} if self.corrects else {}
        return subject, [replace(c, stance=sure.get(c.stance, c.stance)) for c in claims]


def sentence(said: Utterance) -> Sentence | None:
    """None if the text asserts nothing."""
    text = said.text.translate(_PLAIN)
    if _UNASSERTED.search(text) or _QUOTATION.search(said.text):
        return None
    opener, ending = _OPENER.match(text), _ENDING.search(text, max(len(text) - 200, 0))
    if not opener or not ending:
        return None
    joints = list(_JOINT.finditer(text, opener.end(), ending.start()))
    starts = [("", opener.end()), *((j["after"] or j["link"] or "", j.end()) for j in joints)]
    ends = [*(joint.start() for joint in joints), ending.start()]
    pieces = []
    for (link, start), end in zip(starts, ends, strict=True):
        if _DOUBT.search(text, start, end):
            break
        pieces.append(Piece(link, start, end))
    return Sentence(said, text, pieces, bool(_CORRECTS.search(opener[0]))) if pieces else None


def read_unparsed(whole: Sentence) -> list[Statement] | None:
    """The sentence's claims, or None if it takes the parser to tell where its clauses are."""
    span = whole.pieces[0].start, whole.pieces[-1].end
    claims = whole.read(whole.words(*span), span)[1]
    texts = [whole.words(piece.start, piece.end) for piece in whole.pieces]
    if len(texts) == 1 or (claims and _is_one_clause(whole, texts, claims)):
        return claims
    tried = (claim for text in _guesses(texts) for claim in whole.read(text, span)[1])
    return None if any(map(_matters, claims)) or any(map(_matters, tried)) else []


def _is_one_clause(whole: Sentence, texts: list[str], claims: list[Statement]) -> bool:
    """Commas that only set off a date, a title or an adverb join no clauses."""
    linked = any(piece.link not in ("", "since") for piece in whole.pieces)
    with_verb = [text for text in texts if any(map(_is_verb, text.split()))]
    chatty = len(re.findall(r"\b[a-z]+\b", texts[-1])) > 2 and texts[-1] not in with_verb
    odd_subject = any(re.search(r"[,:;] ", claim.subject) for claim in claims)
    return len(with_verb) <= 1 and not (linked or chatty or odd_subject)


def _is_verb(word: str) -> bool:
    return word in ("am", "is", "are", "were") or word in verbs()


def _guesses(texts: list[str]) -> Iterator[str]:
    """Each piece as a clause, and with a subject too if it may have left that out."""
    yield from texts
    for text in texts[1:]:
        if any(map(_is_verb, text.split()[:3])) and not text.startswith(("I ", "it ", "you ")):
            yield f"Ann {text}"


def _matters(claim: Statement) -> bool:
    wanted = claim.exclusive or claim.stance == Stance.ENDS or claim.predicate in _WORTH_PARSING
    return wanted and claim.stance != Stance.ASIDE
