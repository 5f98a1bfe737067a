"""Which replies are explanations, and which sentences show a change."""

import pytest

from extraction.changes import wording
from retrieval import explanations

TIPS = "A starter is fed once a day. The dough is left to rise overnight in a cool place. " * 4


@pytest.mark.parametrize(
    "more",
    ["", "I mentioned rye earlier.", "1. **Fixed rates**: These stay the same.", "Set the oven."],
)
def test_a_long_reply_that_reports_no_work_explains(more):
    assert explanations.explains(f"{TIPS}\n{more}")


@pytest.mark.parametrize(
    "report",
    [
        "I've also moved the queue to Postgres.",
        "- Replaced Jest with Vitest",
        "2. **Added** a size check",
        "Done.",
        "All 148 tests pass.",
    ],
)
def test_a_long_report_of_work_does_not(report):
    assert not explanations.explains(f"{TIPS}\n{report}")


def test_only_an_opening_about_the_user_greets():
    said = ["Congratulations on your move!", "Rye is a hardy grain.", TIPS, "Warm your oven."]
    assert [each for each in said if explanations.greets(each, " ".join(said))] == said[:1]


def test_a_short_reply_does_not():
    assert not explanations.explains("The API listens on port 8000.")


@pytest.mark.parametrize(
    ("sentence", "is_marked"),
    [
        ("Sorry, it's on Friday.", True),
        ("The worker is now in Go.", True),
        ("Let's do the tagine instead.", True),
        ("I've been baking for a while now.", False),
        ("Now that it's warm, I walk a lot.", False),
    ],
)
def test_marks_of_change(sentence, is_marked):
    assert wording.marks_change(sentence) == is_marked
