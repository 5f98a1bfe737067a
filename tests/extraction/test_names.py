import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from extraction.names import rules
from memory.entities.names import alike, shape

# Each name stands in braces.
MARKED = [
    "{Noor Haddad} joined {Halden Labs} in March.",
    "Yesterday {Piet} flew to {New York} with Dr. {Inga van der Berg}.",
    "On Monday {Priya} left the {Bank of England}.",
    "Ask {Tomas} about {Halden}'s {Berlin}-based team.",
    "{Postgres} is slower than {Redis}, {iOS} and {C++}.",
    "We upgraded {Python 3.12} on {db-01} and gave {Ann} 3 books.",
    "{Pump K-17} feeds {Room 12}.",
    "{Will} works with {J. R. Okafor} in the {U.S.} now.",
    "Hey {Mel}! Thanks, {Caroline}.",
    "Owner: {Noor} | Status: Done | Region: {Östergötland}",
    "Shift: Odd | Priority: Medium | Lead: {Jonas}",
    "Investor thinks so. Landlord wants {Mira} out. See the totals by Month.",
    "{Halden} CEO {Dana Wu} resigned.",
    "{Ahmed Saleh} is here. Visited {Oslo} today. {Jared} works hard.",
    "Wow, that's great! Thanks. Sounds fun.",
    "Painting helps me relax. Life is good. Family matters.",
    "Sorry I'm late. Don't worry, it's SO much better. OK?",
    "Went hiking last Friday with my French teacher.",
    "THIS IS THE BEST DAY EVER",
    "The key is [REDACTED], see https://example.com/Docs or Ann@example.com.",
    "",
]
KEPT_APART = [
    ("Pump K-17", "Pump K-18"),
    ("Release 1.10", "Release 11.0"),
    ("Unit 12", "Unit 21"),
    ("Python", "Python 3"),
    ("Austria", "Australia"),
    ("Christina Lee", "Christine Lee"),
    ("Daniel Holt", "Daniela Holt"),
    ("Kirsten", "Kristen"),
    ("C++", "C#"),
    ("---", "..."),
]
ONE_NAME = [
    ("Müller", "Muller"),
    ("Halden, Inc.", "halden"),
    ("The Guardian", "Guardian"),
    ("Node.js", "NodeJS"),
    ("K-17", "K17"),
    ("Kubernetes", "Kuberentes"),
    ("Ann Rasmussen", "Ann Rasmusen"),
]


@pytest.mark.parametrize("marked", MARKED)
def test_the_rules_find_exactly_the_names(marked):
    text = re.sub("[{}]", "", marked)
    assert [text[start:end] for start, end, _ in rules.find(text)] == re.findall("{(.*?)}", marked)


def test_a_type_is_guessed_only_from_a_cue():
    found = rules.find("Noor works at Halden, lives in Turku, uses Kafka and likes Lumen.")
    assert [span.type for span in found] == ["person", "company", "location", "technology", ""]


@given(st.lists(st.sampled_from([*" ".join(MARKED).split(), *"'-.,:&İ7", "of", "the", "'s"])))
def test_spans_are_in_order_and_inside_any_text(words):
    text = re.sub("[{}]", "", " ".join(words))
    edges = [edge for start, end, _ in rules.find(text) for edge in (start, end - 1)]
    assert edges == sorted(edges)
    assert all(not text[edge].isspace() for edge in edges)


@pytest.mark.parametrize(("one", "other"), KEPT_APART)
def test_near_names_are_not_alike(one, other):
    assert not alike(one, other)


@pytest.mark.parametrize(("one", "other"), ONE_NAME)
def test_spellings_are_alike_and_the_index_can_find_them(one, other):
    assert alike(one, other)
    assert alike(other, one)
    assert shape(one) == shape(other)
