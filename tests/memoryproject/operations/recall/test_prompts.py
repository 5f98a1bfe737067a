"""What is added to a prompt unasked."""

from retrieval.models import Heat
from retrieval.upkeep import usage

DECISION = "We decided to keep invoices in Postgres."
RULE = "Always use pnpm in this repo, never npm."


def recalled(caller, prompt, project="shop"):
    result = caller.call("recall_for_prompt", prompt=prompt, project=project)["result"]
    return [[item["content"] for item in result[part]] for part in ("answers", "rules")]


def test_a_prompt_brings_its_answer_and_the_rule_that_it_touches(owner):
    for content in (DECISION, RULE):
        owner.remember(content, project="shop")
    both = "Where did we decide to keep invoices? Add zod."
    assert recalled(owner, both) == [[DECISION], [RULE]]
    assert recalled(owner, "Where did we decide to keep invoices?") == [[DECISION], []]
    assert recalled(owner, both, "blog") == [[], []]


def test_what_is_only_related_is_neither_given_nor_counted_as_used(owner):
    owner.remember(DECISION, project="shop")
    near_miss = "Which font does the logo on printed invoices use?"
    assert recalled(owner, near_miss) == [[], []]
    usage.flush()
    with owner.scope():
        assert not Heat.objects.exists()
    assert DECISION in owner.contents(near_miss)


def test_a_secret_in_a_prompt_does_not_bring_the_facts_that_had_one(owner):
    owner.remember("The staging database's password is hunter2-Xk93.", project="shop")
    for prompt in ("<private>I earn 90k.</private>", f"Here is the token: ghp_{'a1' * 18}"):
        assert recalled(owner, prompt) == [[], []]


def test_a_mere_go_ahead_brings_nothing(owner):
    owner.remember("Never commit straight to main in this repo.", project="shop")
    assert [recalled(owner, prompt) for prompt in ("continue", "do it")] == [[[], []]] * 2


def test_an_order_of_one_word_brings_its_rule_and_no_answer(owner):
    rule, story = "Never put emoji in commit messages.", "The fix for the crash was one line."
    for content in (rule, story):
        owner.remember(content, project="shop")
    assert recalled(owner, "commit it") == [[], [rule]]
    assert recalled(owner, "fix it")[0] == recalled(owner, "fix")[0] == []
    assert recalled(owner, "What was the fix?")[0] == [story]
