import re

from hypothesis import given
from hypothesis import strategies as st

from extraction.segmentation import LONGEST_FACT, split


def read(content):
    return [(piece.heading, piece.text) for piece in split(content)]


def texts(content):
    return [piece.text for piece in split(content)]


def test_sentences_survive_abbreviations_and_wrapping():
    assert texts("Dr. Ito paid 4.5 euros for\nthe map. It was old!") == [
        "Dr. Ito paid 4.5 euros for the map.",
        "It was old!",
    ]


def test_a_dot_inside_a_name_ends_no_sentence():
    said = [
        "We use ASP.NET Core on .NET 8.",
        "Never call DateTime.Now or fmt.Println.",
        "Run `./gradlew test`, ../build.sh or .\\build.ps1 first.",
        "It is OK.",
    ]
    assert texts(" ".join(said)) == said


def test_a_name_that_looks_like_an_abbreviation_ends_its_sentence():
    assert texts("I met Ida. Ken left in May. Prof. Ito stayed.") == [
        "I met Ida.",
        "Ken left in May.",
        "Prof. Ito stayed.",
    ]


def test_items_and_labelled_lines_stand_alone():
    assert texts("- milk\n2) eggs\nstatus: blocked\nowner: Greta") == [
        "milk",
        "eggs",
        "status: blocked",
        "owner: Greta",
    ]


def test_headings_are_context_and_an_empty_one_is_a_fact():
    assert read("# Heron\n## Risks\nFlood.\n## Budget\n\nOsprey\n===\nLate.") == [
        ("Heron > Risks", "Flood."),
        ("Heron", "Budget"),
        ("Osprey", "Late."),
    ]


def test_a_row_carries_its_headers():
    assert texts("| Name | Port |\n| --- | --: |\n| a\\|b | 80 |") == ["Name: a|b | Port: 80"]


def test_code_keeps_its_lines():
    assert texts("```sh\n# not a heading\nmake.  run\n```") == ["# not a heading\nmake.  run"]


FRAGMENTS = [
    "# ",
    "- ",
    "|",
    "| --- |",
    "---",
    "\n",
    "\r\n",
    ". ",
    " ",
    "key: ",
    "é中😀",
    "ab " * 250,
]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.text("Abcé", min_size=1, max_size=8)))
def test_no_word_is_lost_and_every_span_is_exact(fragments):
    content = "".join(fragments)
    pieces = split(content)
    kept = " ".join(f"{piece.heading} {piece.text}" for piece in pieces)
    assert all(word in kept for word in re.findall(r"[^\W\d]+", content))
    for piece in pieces:
        assert 0 < len(piece.text) <= LONGEST_FACT
        if piece.form != "row":
            assert content[piece.start : piece.end].split() == piece.text.split()


def test_every_heading_is_kept_and_a_long_path_keeps_its_top():
    middle = "Long " * 29 + "way"
    assert read(f"# Plan\n# Planet\n## {middle}\n### End\nGo.") == [
        ("", "Plan"),
        ("Planet", middle),
        ("Planet > End", "Go."),
    ]


def test_an_empty_heading_ends_a_section_and_an_escaped_one_is_text():
    assert read("# Top\nIn.\n\n#\n\n\\# Out.") == [("Top", "In."), ("", "# Out.")]
