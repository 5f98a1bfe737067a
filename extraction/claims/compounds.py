"""Reads a sentence of several clauses. Its parse shows which pieces are clauses, and whose."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

from extraction.claims.findings import Finding
from extraction.claims.frames import verbs
from extraction.claims.sentences import Piece, Sentence
from extraction.claims.syntax.phrases import ASIDES, NAME, POINTERS, PREPOSITIONS
from extraction.claims.values.normalising import statement
from memory.claims.statements import Stance, Statement

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

_LAST_NAME = re.compile(rf"{NAME}$")
_SCOPING = PREPOSITIONS - {"after"} | {"last", "next", "starting", "effective", "yesterday"}
_LIMITING = ("when", "while", "where")
_COORDINATING = ("", "and", "but", "while", "whereas")


def read_parsed(whole: Sentence, parse: "Doc") -> list[Statement]:
    claims: list[Statement] = []
    unread: list[Statement] = []
    subject = ""
    clauses = _clauses(whole, parse)
    for previous, clause, following in zip(
        [None, *clauses], clauses, [*clauses[1:], None], strict=False
    ):
        own, span, lent = _words(parse, clause), (clause.start, clause.end), ""
        if previous and (clause.link in ("who", "which") or _lacks_subject(own)):
            subject = lent = _lent_subject(clause.link, _words(parse, previous), own, subject)
            if not lent:
                continue
        text = whole.words(*span)
        led_in = previous and not lent and _may_set_a_scene(_words(parse, previous))
        hedged = bool(led_in or (following and following.link in _LIMITING))
        part = whole.after(clause.start, hedged=hedged)
        subject, found = part.read(f"{lent} {text}".strip(), span)
        subject = subject or lent
        if clause.link in ("when", "before", "after", "since"):  # These tell of earlier times.
            found = [c for c in found if c.stance == Stance.ENDS and clause.link != "before"]
        claims += found
        if not found and clause.link in _COORDINATING and _says_something(own):
            finding = Finding(lent or _subject_of(own) or text, "other", text, "many")
            unread.append(statement(finding, whole.said, span))
    # So that the sentence is not called outdated while its other clause still stands.
    return claims + unread if claims else []


def _words(parse: "Doc", piece: Piece) -> "Span":
    return parse.char_span(piece.start, piece.end, alignment_mode="expand") or parse[0:0]


def _clauses(whole: Sentence, parse: "Doc") -> list[Piece]:
    """The pieces, with each that has no verb joined to the clause that it belongs to."""
    clauses: list[Piece] = []
    opening: list[Piece] = []
    for piece in whole.pieces:
        if not _has_verb(_words(parse, piece)):
            if clauses:
                clauses[-1] = replace(clauses[-1], end=piece.end)
            else:
                opening.append(piece)
        elif clauses or not opening:
            clauses.append(piece)
        else:
            first = whole.words(opening[0].start, opening[0].end).casefold().partition(" ")[0]
            # "Ann and I moved" and "In staging, it is 5" are one clause; "Big news, I left" is two.
            if piece.link == "and" or (first in _SCOPING and not piece.link):
                clauses.append(replace(opening[0], end=piece.end))
            else:
                clauses += [replace(opening[0], end=opening[-1].end), piece]
    return clauses


def _has_verb(words: "Span") -> bool:
    if any(token.tag_ in ("VBZ", "VBD", "VBP", "MD") for token in words):
        return True
    # The tagger takes "lives" and "works" for nouns, and "joined" for a participle.
    plain = [token for token in words if token.pos_ != "ADV"]
    after_subject = (b for a, b in pairwise(plain[:-1]) if a.tag_ in ("NNP", "PRP"))
    forms = (verbs().get(token.lower_) for token in (*plain[:-1][:1], *after_subject))
    imperative = bool(plain) and plain[0].tag_ in ("VB", "VBN")
    return imperative or any(form and form[1] != "ongoing" for form in forms)


def _may_set_a_scene(words: "Span") -> bool:
    """An opening such as "At worst" may limit the next clause; "after the reorg" explains it."""
    return not _has_verb(words) and not re.match(rf"{ASIDES}|since|.*news", words.text.casefold())


def _lacks_subject(words: "Span") -> bool:
    plain = (t for t in words if t.pos_ != "ADV" and t.text not in ("no", "longer"))
    first = next(plain, words[0])
    return first.is_lower and (first.pos_ in ("VERB", "AUX") or first.text in verbs())


def _subject_of(words: "Span") -> str:
    """The last one: in "I'm glad that Ann came and moved in", it is Ann who moved."""
    heads = [token for token in words if token.dep_ in ("nsubj", "nsubjpass")]
    if not heads:
        return ""
    return words.doc[max(heads[-1].left_edge.i, words.start) : heads[-1].i + 1].text.strip()


def _lent_subject(link: str, previous: "Span", own: "Span", subject: str) -> str:
    """The subject that a clause without one takes from the words before it."""
    before = " ".join(previous.text.split())
    if not _has_verb(previous):
        return before.partition(", ")[0]
    if link in ("who", "which"):
        found = _LAST_NAME.search(before) if link == "who" else None
        return found[0] if found else ""
    # In "used to work there and live here", the second verb is as unasserted as the first.
    governed = any(token.tag_ in ("MD", "TO") or token.dep_ == "neg" for token in previous)
    if governed and link == "and" and own[0].text == own[0].lemma_ and own[0].pos_ != "ADV":
        return ""
    return subject or _subject_of(previous)


def _says_something(words: "Span") -> bool:
    """The clause "adore surfing" does; "love it" and "it's great" do not."""
    if _subject_of(words).casefold() in POINTERS or not _has_verb(words):
        return False
    objects = (token for token in words if token.dep_ in ("xcomp", "dobj"))
    return any(t.pos_ in ("NOUN", "PROPN") for t in words) or any(t.pos_ != "PRON" for t in objects)
