"""Which orders are the speaker's own and meant to last, with the real tagger."""

import pytest

from extraction.changes.classifying import tags_of
from extraction.changes.pasting import pasted_in
from extraction.learned.inputs import Turn
from extraction.segmentation import split
from memory.kinds import RULES

ORDER = "Always squash before merging."


def rules_in(text):
    sentences = [piece.text for piece in split(text)]
    tagged = zip(sentences, tags_of(Turn(sentences)), strict=True)
    return [sentence for sentence, tag in tagged if tag.kind in RULES]


def is_pasted(turn):
    content = turn.format(ORDER)
    said = pasted_in(content, split(content))
    (verdict,) = (verdict for text, verdict in said.items() if "squash" in text)
    return verdict


@pytest.mark.parametrize(
    "turn",
    [
        "can you summarise this readme?\n\n# fastqueue\n\n## Contributing\n\n- {}",
        "Copied from the Git book:\n{}",
        "Below is an excerpt from Clean Code.\n\nKeep it small. {}",
        "ChatGPT told me this yesterday:\n\n{}",
        "A maintainer sent me this. {} Why?",
        "Their guide says: keep it tidy. {}",
        "The Acme handbook says always squash before merging.",
        "my brother's advice was always squash",
        "Hi team,\n\nFrom now on, be tidy. {}\n\nThanks,\nGreg",
        "Found this online:\n\nFrom now on, be tidy. Follow these rules. {}",
        "> Be tidy. {}\n\nWhat does that mean?",
        "“{}”",
        "{}\n\n^ from a newsletter",
        "{} That's what the maintainer replied.",
        "{} Never rebase. Is that good advice?",
    ],
)
def test_an_order_is_pasted_if_the_turn_presents_it_so(turn):
    assert is_pasted(turn)


@pytest.mark.parametrize(
    "turn",
    [
        "{}",
        "Here are my rules:\n- {}",
        "A few things for the docs:\n- {}",
        "When you write a commit message:\n- {}",
        "Read the docs first. {}",
        "Notes from standup:\n- {}",
        "{} That's what the release script expects.",
        "Here is the Acme style guide, please follow it:\n\n{}",
        "Found this on a blog:\n\n{}\n\nLet's adopt that.",
        "Here's the email from Tom:\n\nWe ship on Monday.\n\nAlso, always squash before merging.",
        "The README says to rebase. {}",
        "The README says to rebase, but always squash.",
        "My manager says we must always squash.",
        "> I merged it as it was.\n\n{}",
        "Here's the error:\n```\nTypeError\n```\n{}",
    ],
)
def test_an_order_beside_anothers_words_or_adopted_from_them_is_the_speakers(turn):
    assert not is_pasted(turn)


@pytest.mark.parametrize(
    "turn",
    [
        "For this PR, don't touch the tests.",
        "Never touch the generated folder, just for this refactor.",
        "Don't commit anything until I'm back from lunch.",
        "Answer in Spanish this time.",
        "As an exception, go ahead and force-push.",
        "In your next answer, don't use bullet points.",
        "For this task:\n- Always log the request body.\n- Never retry.",
        "Fix the flaky test, and do not increase the timeout.",
        "Refactor the payment module. Don't add new dependencies.",
        "Write a cover letter for the job. Never mention my gap year.",
    ],
)
def test_an_order_for_the_work_at_hand_is_no_rule(turn):
    assert rules_in(turn) == []


@pytest.mark.parametrize(
    ("before", "rule"),
    [
        ("", "For this project, always use pnpm."),
        ("", "Never force-push, it broke main today."),
        ("", "Never merge until CI is green."),
        ("", "Always run the linter, not just for this PR."),
        ("", "Every time you touch the API, regenerate the OpenAPI file."),
        ("You did it again this time.", "Never amend a pushed commit."),
        ("For this PR skip the docs.", "From now on, always update the changelog."),
        ("Fix the import error.", "Always run the tests before you say you're done."),
        ("Add the form.", "Don't use default exports in this repo."),
    ],
)
def test_a_rule_beside_the_work_at_hand_stands(before, rule):
    assert rules_in(f"{before} {rule}") == [rule]
