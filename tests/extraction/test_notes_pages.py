from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from extraction.dedup_key import dedup_key
from extraction.notes import entries_of, with_entry, without

DAY = date(2025, 2, 1)
SHAPES = ";words;- item;  more;    code;# Title;## 09:00;### 2020-01-01;```;~~~~;---;===;> quote;"
LINES = st.sampled_from(f"{SHAPES}<!-- open;[a]: b;1. one;  ```;#;| a | b |".split(";"))
TEXTS = st.lists(LINES, max_size=8).map("\n".join)


@pytest.mark.parametrize(
    ("heading", "stamp", "content"),
    [
        ("10:30", "2025-02-01 10:30", "Text."),
        ("9:05\u202fPM", "2025-02-01 21:05", "Text."),
        ("12:10 a.m.", "2025-02-01 00:10", "Text."),
        ("24:05", "2025-02-01 00:05", "Text."),
        ("**10:30** - Stand-up", "2025-02-01 10:30", "## Stand-up\n\nText."),
        ("2024-12-31T23:59:10Z", "2024-12-31 23:59", "Text."),
        ("Tuesday, January 28, 2025", "2025-01-28", "Text."),
        ("28.01.2025 14:15", "2025-01-28 14:15", "Text."),
        ("01/02/2025", "2025-02-01", "Text."),
        ("03/04/2025", "2025-02-01", "## 03/04/2025\n\nText."),
        ("Release 2.0", "2025-02-01", "## Release 2.0\n\nText."),
    ],
)
def test_a_heading_says_when(heading, stamp, content):
    (entry,) = entries_of(f"# 2025-02-01\n\n## {heading}\n\nText.\n", DAY)
    assert (entry.stamp, entry.content) == (stamp, content)


def test_outside_a_time_each_item_and_paragraph_is_an_entry():
    page = "# Memory\n## Tools\n- Vim\n  - with plugins\n- Git\n\nTwo\nlines.\n## Empty\n"
    contents = ["- Vim\n  - with plugins", "- Git", "Two\nlines."]
    assert [e.content for e in entries_of(page)] == [f"## Tools\n\n{text}" for text in contents]


@pytest.mark.parametrize("depth", [9, 10, 11, 400])
def test_a_deep_list_ends_where_it_ends(depth):
    stairs = "\n".join(f"{'  ' * level}- step" for level in range(depth))
    for deep in (stairs, "- " * depth + "step", "> - " * depth + "step"):
        entries = entries_of(f"{deep}\n- Next\n\n## Later\n\nText.\n")
        assert [entry.content for entry in entries] == [deep, "- Next", "## Later\n\nText."]


def test_a_line_of_wide_spaces_is_blank():
    assert [e.content for e in entries_of("One.\n\n\u3000\n\n\u2003\nTwo.\n")] == ["One.", "Two."]


@settings(max_examples=300)
@given(TEXTS, TEXTS)
def test_whatever_is_appended_is_one_entry_that_can_be_taken_out_again(page, content):
    page = f"# 2025-02-01\n\n{page}"
    longer = with_entry(page, "23:00", f"{content}\nlast".strip())
    *earlier, added = entries = entries_of(longer)
    assert (added.clock.hour, len(earlier)) == (23, len(entries_of(page)))
    assert "last" in added.content
    assert [e.content for e in entries_of(without(longer, entries, [added]))] == [
        entry.content for entry in earlier
    ]


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("We decided to use the JWT tokens.", "decided to use JWT tokens", True),
        ("Note: Bob doesn’t eat fish!", "Bob really does not eat fish.", True),
        ("Bob eats raw fish.", "Bob never eats raw fish.", False),
        ("Bob owes Ann money.", "Ann owes Bob money.", False),
        ("The limit is 1.5 GB.", "The limit is 15 GB.", False),
        ("The offset is -5 now.", "The offset is 5 now.", False),
        ("We write in C++ mostly.", "We write in C# mostly.", False),
        ("Ship plan A first.", "Ship the plan first.", False),
        ("Bob is the lead.", "Bob was the lead.", False),
        ("It is broken again.", "It is broken again.", False),
        ("Went to the gym today.", "Went to the gym today.", False),
    ],
)
def test_sentences_are_the_same_only_beyond_doubt(one, other, is_same):
    assert (dedup_key(one) is not None and dedup_key(one) == dedup_key(other)) == is_same
