import pytest

from accounts.errors import Invalid, TooLarge
from memoryproject.operations.framework.arguments import parse_json


@pytest.mark.parametrize(
    ("tool", "arguments", "message"),
    [
        ("ingest", {}, "content: is required"),
        ("ingest", {"content": " \x00\n"}, "content: is blank"),
        ("ingest", {"content": "x", "t_ref": "soonish"}, "t_ref: 'soonish' is not an ISO 8601"),
        ("ingest", {"content": "x", "t_ref": 1700000000}, "t_ref: 1700000000 is not an ISO"),
        ("ingest", {"content": "x", "policy_tags": ["a\x00"]}, r"policy_tags\[0\]: holds a NUL"),
        ("ingest", {"content": "x", "claims": [{"subject": "a"}]}, r"claims\[0\].predicate"),
        ("assemble_context", {"query": "x", "budgte": 3}, "budgte: .* nearest is `budget`"),
        ("assemble_context", {"query": "x", "k": 3}, "k: .* this takes .*budget"),
        ("assemble_context", {"query": "x", "budget": 101}, "budget: must be less than"),
        ("assemble_context", {"query": "x", "fact_types": ["gossip"]}, "fact_types"),
        ("extract", {}, "exactly one"),
        ("invalidate", {"fact_id": "7", "reason": "x"}, "fact_id: must be `fact:`"),
    ],
)
def test_a_refusal_names_the_argument_and_the_cause(owner, tool, arguments, message):
    with pytest.raises(Invalid, match=message):
        owner.call(tool, **arguments)


def test_the_limits_are_exact(owner):
    assert owner.recall("x" * 8000) == []
    with pytest.raises(TooLarge, match="query: must have at most 8000 characters, not 8001"):
        owner.recall("x" * 8001)
    assert parse_json("[" * 64 + '"[[["' + "]" * 64, "body")
    with pytest.raises(TooLarge, match="64"):
        parse_json("[" * 65 + "]" * 65, "body")


def test_stringified_and_null_arguments_are_read(owner):
    owner.ingest("The roof leaks.", policy_tags='["house"]', thread=None, t_ref="", source_id=7)
    (item,) = owner.recall("roof", budget="3", compact="false", fact_types="note, metric")
    assert (item["source_id"], item["quote"]) == ("7", "The roof leaks.")


def test_control_characters_and_broken_pairs_are_mended(owner):
    owner.ingest("The valve\x00 is shut \ud83d.")
    assert owner.contents("valve\x00") == ["The valve is shut \ufffd."]


def test_content_is_never_opened_as_a_path(owner, tmp_path):
    path = tmp_path / "private.txt"
    path.write_text("walnut cabinet")
    assert [fact["content"] for fact in owner.remember(str(path))["facts"]] == [str(path)]


def test_t_ingested_is_ignored_with_a_warning(owner):
    reply = owner.call("ingest", content="Hello.", t_ingested="2001-01-01")
    (explained,) = owner.call("explain", context_items=[reply["result"]])["result"]
    assert "t_ingested" in reply["warnings"][0]
    assert not explained["t_ingested"].startswith("2001")


def test_a_claim_may_have_a_boolean_value_and_end_in_the_year_9999(owner):
    claim = {"subject": "cache", "predicate": "enabled", "value": True, "valid_to": "9999-12-31"}
    (read,) = owner.remember("Done.", claims=[claim])["claims"]
    assert (read["value"], read.get("valid_to")) == ("true", None)
