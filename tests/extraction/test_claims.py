"""The claim reader, without a database."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from unittest import TestCase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extraction.claims import labels
from extraction.claims.reader import read_claims
from extraction.claims.stated import stated_claim
from extraction.claims.syntax.parsing import parser
from extraction.claims.utterance import Utterance
from extraction.claims.values.quantities import quantity
from extraction.fact_types import classify
from extraction.segmentation import split
from memory.claims.gazetteer import name_parts
from memory.claims.timeline import Entry, lay_out

JANUARY, JUNE = datetime(2026, 1, 12, 12, tzinfo=UTC), datetime(2026, 6, 9, 12, tzinfo=UTC)


def utterances(text, speaker="", said_at=JUNE):
    pieces = split(text)
    texts = tuple(piece.text for piece in pieces)
    return [
        Utterance(piece.text, piece.heading, piece.form, speaker, "owner", said_at, texts[:at])
        for at, piece in enumerate(pieces)
    ]


def read(text, **voice):
    return [claim for own in read_claims(utterances(text, **voice)) for claim in own]


def triples(text, **voice):
    return [(c.subject, c.predicate, c.value) for c in read(text, **voice) if c.stance != "aside"]


def slot(claim):
    return claim.subject_key, claim.predicate, claim.qualifiers


def entry(number, claim, said_at):
    words = name_parts(claim.predicate, claim.value_key)
    return Entry(
        **dict.fromkeys(("id", "turn"), number),
        **dict.fromkeys(("fact", "source", "thread"), said_at.month),
        name=str(number),
        slot=0,
        value=hash(claim.value_key),
        words=words if claim.kind == "relation" else frozenset(),
        exclusive=claim.exclusive,
        stance=claim.stance,
        trust=2,
        said_at=said_at,
        start=claim.valid_from or said_at,
        stated_end=claim.valid_to,
    )


def is_replaced(old, new, speaker):
    """Whether, told in January and in June, the first has ended by December."""
    older, newer = (
        [claim for claim in read(text, speaker=speaker, said_at=day) if claim.stance != "aside"]
        for text, day in ((old, JANUARY), (new, JUNE))
    )
    ends = []
    for claim in older:
        rivals = [entry(n, c, JUNE) for n, c in enumerate(newer, 1) if slot(c) == slot(claim)]
        ends.append(lay_out([entry(0, claim, JANUARY), *rivals]).outcomes[0].end)
    return any(end and end < JUNE.replace(month=12) for end in ends)


@pytest.mark.parametrize(("name", "replaces"), [("changes", True), ("non-changes", False)])
def test_only_a_change_replaces(name, replaces):
    """Each line is a speaker, what was said first and what was said later."""
    lines = (Path(__file__).parent / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    pairs = [[part.strip() for part in line.replace("\\n", "\n").split("||")] for line in lines]
    assert len(pairs) > 200
    assert [(a, b) for who, a, b in pairs if is_replaced(a, b, who) != replaces] == []


@pytest.mark.parametrize(
    ("text", "kind", "claim"),
    [
        ("Ann Lee works at Halden.", "relation", ("Ann Lee", "employer", "Halden")),
        ("The Heron budget is $55k.", "quantity", ("Heron", "budget", "$55k")),
        ("OPS-4 is blocked.", "attribute", ("OPS-4", "status", "blocked")),
        ("Bo promised to send the map.", "commitment", ("Bo", "promised", "send the map")),
        ("# Heron\nowner: Greta", "relation", ("Heron", "owner", "Greta")),
        ("| Name | Port |\n|---|---|\n| proxy | 80 |", "quantity", ("proxy", "port", "80")),
    ],
)
def test_kinds_and_forms(text, kind, claim):
    assert triples(text) == [claim]
    assert read(text)[0].kind == kind


def test_each_clause_has_its_own_span():
    text = "Ann left Halden and joined Birch."
    assert [(text[slice(*c.span)], c.value, c.stance) for c in read(text)] == [
        ("Ann left Halden", "Halden", "ends"),
        ("joined Birch", "Birch", "holds"),
    ]


def test_i_is_the_speaker_or_whoever_is_quoted():
    assert triples("I live in Ely.", speaker="Noor") == [("Noor", "home", "Ely")]
    assert triples("Piet: I live in Ely.", speaker="Noor") == [("Piet", "home", "Ely")]
    assert read("I live in Ely.", speaker="user")[0].subject_key == "author:owner"


def test_a_pronoun_resolves_only_when_there_is_one_person():
    assert triples("Ann Lee called. She lives in Ely.") == [("Ann Lee", "home", "Ely")]
    assert triples("Ann Lee called Bea. She lives in Ely.") == []


@pytest.mark.parametrize(
    ("text", "dates"),
    [
        ("Ann moved to Ely.", [None, None, None]),
        ("Ann moved to Ely last week.", ["2026-06-01", "2026-06-08", None]),
        ("Ann has lived in Ely since March 2024.", ["2024-03-01", "2024-04-01", None]),
        ("Ann will move to Ely on 2 August.", ["2026-08-02", None, None]),
        ("As of May, Ann lives in Ely.", ["2026-05-01", "2026-06-01", None]),
        ("As of July, Ann lives in Ely.", ["2026-07-01", None, None]),
        ("Ann lives in Ely until 2 August.", [None, None, "2026-08-02"]),
    ],
)
def test_dates_count_from_when_it_was_said(text, dates):
    (claim,) = read(text)
    found = claim.valid_from, claim.starts_by, claim.valid_to
    assert [moment and moment.date().isoformat() for moment in found] == dates


@pytest.mark.parametrize(
    ("one", "same", "other"),
    [
        ("$55k", "55,000 dollars", "€55k"),
        ("2 minutes", "120 s", "2 m"),
        ("an hour", "60 min", "a day"),
        ("1.5 GB", "1500 MB", "1.5 GiB"),
        ("twenty-one", "21", "21%"),
    ],
)
def test_amounts_are_compared_by_size(one, same, other):
    assert quantity(one).key == quantity(same).key != quantity(other).key


def test_an_assistant_claims_only_what_it_changed():
    assert triples("The Heron timeout is 30 seconds.", speaker="assistant") == []
    report = "I've raised the Heron timeout to 60 seconds."
    assert triples(report, speaker="assistant") == [("Heron", "timeout", "60 seconds")]


def test_a_label_that_only_names_a_topic_replaces_nothing():
    (claim,) = read("db: enable WAL mode")
    assert not claim.exclusive


def test_who_someone_lives_with_is_a_claim_of_its_own():
    assert ("Ann", "dogs", "Pico") in triples("Ann lives in Ely with her two dogs, Pico and Bean.")


def test_code_claims_nothing():
    assert read("```\ntimeout = 30\n```") == []


def test_a_stated_claim_meets_one_that_was_read():
    (utterance,), (prose,) = utterances("A note."), read("Ann Lee works at Halden Inc.")
    stated = stated_claim(
        {"subject": "ann lee", "predicate": "works_at", "value": "Halden"}, utterance
    )
    assert (slot(stated), stated.value_key, stated.exclusive) == (slot(prose), "halden", True)


def test_only_a_compound_sentence_that_may_claim_something_is_parsed(monkeypatch):
    monkeypatch.setattr(parser, "get", lambda: pytest.fail("The parser was asked for."))
    assert len(read("Wow, that sounds lovely and I'm so glad! Ann works at Halden.")) == 1
    with pytest.raises(pytest.fail.Exception):
        read("Ann left Halden and joined Birch.")


@pytest.mark.parametrize(
    ("text", "type"),
    [
        ("We decided to keep invoices in Postgres.", "decision"),
        ("I'll send the map on Friday.", "promise"),
        ("I prefer tabs.", "experience"),
        ("The Heron budget is $55k.", "metric"),
        ("Have we decided?", "note"),
    ],
)
def test_fact_types(text, type):
    assert classify(text, read(text)) == type


def test_a_sentence_that_trips_the_rules_spares_its_batch(monkeypatch):
    monkeypatch.setattr(labels, "read_row", lambda utterance: [][0])
    with TestCase().assertLogs("extraction.claims", "ERROR"):
        claims = triples("| A | B |\n|---|---|\n| 1 | 2 |\n\nAnn lives in Ely.")
    assert claims == [("Ann", "home", "Ely")]


FRAGMENTS = (
    "I|Ann|She|the|The|my|'s|new|current|budget|of|is|was|now|not|and|,|:|=|moved|to|from|in|at"
    "|May|2026|9999-12-31|0|$5|10:00|a|CEO|as|works|uses|has|runs|prefers|since|until|-|(|\\d|number"
)


@settings(max_examples=300)
@given(st.lists(st.sampled_from(FRAGMENTS.split("|")), min_size=1, max_size=9))
def test_any_jumble_of_words_is_read_without_error(words):
    (utterance, *_) = utterances("A note.")
    text = " ".join(words).replace(" 's", "'s").replace(" :", ":")
    with TestCase().assertNoLogs("extraction.claims"):
        (claims,) = read_claims([replace(utterance, text=text)])
    for claim in claims:
        assert claim.predicate
        assert 0 <= claim.span[0] < claim.span[1] <= len(text)


@pytest.mark.parametrize(
    "remark",
    [
        "I'm in awe of the crew.",
        "I'm on top of it all.",
        "I have a present for you.",
        "Happy you have a garden!",
        "You'd be a fine skipper.",
        "Gonna be a long night.",
        "We haven't sailed in a while.",
        "The rent went up again.",
    ],
)
def test_a_remark_claims_nothing(remark):
    assert triples(remark, speaker="Ann") == []
