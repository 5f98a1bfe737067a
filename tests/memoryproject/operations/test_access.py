"""Keys, and what each kind may see and do."""

import pytest

from accounts.errors import Forbidden, NotFound, Unauthenticated
from accounts.keys import authenticate, keys_of, revoke_key


def test_a_key_carries_its_limits_and_is_not_stored(owner):
    key = owner.key(read_only=True, projects=["a"], allowed_tags=[])
    limited = owner.but(read_only=True, projects={"a"}, tags=set())
    assert authenticate(key) == limited.principal
    (stored,) = keys_of(owner.membership.tenant)
    assert key[-64:] not in repr(vars(stored)) + bytes(stored.digest).hex()


def test_wrong_revoked_and_orphaned_keys_are_refused(owner, outsider):
    key, orphan = owner.key(), outsider.key()
    wrong = key[:-1] + ("0" if key[-1] != "0" else "1")
    with pytest.raises(Unauthenticated):
        authenticate(wrong)
    with pytest.raises(NotFound):
        revoke_key(tenant=outsider.membership.tenant, key_id=key.split("_")[2])
    revoke_key(tenant=owner.membership.tenant, key_id=key.split("_")[2])
    outsider.membership.delete()
    for token in (key, orphan, "", "nonsense"):
        with pytest.raises(Unauthenticated):
            authenticate(token)


@pytest.mark.parametrize("who", ["outsider", "other tag", "other project"])
def test_what_a_caller_may_not_read_does_not_exist(owner, outsider, who):
    stored = owner.remember("Payroll closes on Friday.", project="hr", policy_tags=["pay", "staff"])
    owner.ingest("Payroll is still being processed.", policy_tags=["pay"])
    episode, fact = stored["episode_id"], stored["facts"][0]["fact_id"]
    caller = {
        "outsider": outsider,
        "other tag": owner.but(tags={"staff"}),
        "other project": owner.but(projects={"web"}),
    }[who]
    context = caller.call("assemble_context", query="payroll")
    assert (context["result"], context["evidence"], context["pending"]) == ([], "none", 0)
    for tool, arguments in (
        ("extract", {"episode_id": episode}),
        ("explain", {"context_items": [episode]}),
        ("explain", {"context_items": [fact]}),
        ("invalidate", {"fact_id": fact, "reason": "no"}),
    ):
        with pytest.raises(NotFound):
            caller.call(tool, **arguments)


def test_a_hidden_turn_does_not_come_along_with_its_neighbour(owner):
    owner.remember("What is the bonus?", thread="chat")
    owner.remember("Nine thousand.", thread="chat", policy_tags=["pay"])
    assert "Nine thousand." in owner.contents("bonus")
    assert owner.but(tags=set()).contents("bonus") == ["What is the bonus?"]


def test_a_limited_key_writes_only_its_own_projects_and_tags(owner):
    limited = owner.but(projects={"web"}, tags={"public"})
    limited.ingest("The site is up.", project="web", policy_tags=["public"])
    assert limited.contents("site") == ["The site is up."]
    for place in ({}, {"project": "hr"}, {"project": "web", "policy_tags": ["pay"]}):
        with pytest.raises(Forbidden):
            limited.ingest("Hello.", **place)


@pytest.mark.parametrize("tool", ["ingest", "extract", "resolve", "invalidate"])
def test_a_read_only_key_cannot_write(owner, tool):
    with pytest.raises(Forbidden, match="read-only"):
        owner.but(read_only=True).call(tool)
