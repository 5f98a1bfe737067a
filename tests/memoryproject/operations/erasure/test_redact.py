import pytest

from accounts.errors import Forbidden
from memory import redaction
from memory.models import Occurrence
from retrieval.index.terms import term_id, terms_of
from retrieval.models import PostingBlock
from tests.support import story

NOTE = """# Router (password is Quokka4ever)

Ida lives in Oslo. The wifi password is Zanzibar.

She has a cat. <private>Marlowe treats her gout.

It hurts.</private> She sails.

| Host | Card |
| --- | --- |
| shop | 4242 4242 4242 4242 |

The kiln is hot."""
SECRETS = ("quokka", "zanzibar", "marlowe", "gout", "hurts", "4242 4242")


@pytest.fixture
def stored(owner, monkeypatch):
    """As by a release that knew none of these secrets."""
    with monkeypatch.context() as patch:
        patch.setattr(redaction, "secret_spans", lambda text: [])
        said = owner.remember(NOTE, source_id="notes", t_ref="2020-01-01")
        owner.remember(f"{NOTE} It is new.", source_id="notes")
        owner.for_user("ann").remember("My password is Zanzibar.")
        (fact,) = owner.remember("The gate is red.")["facts"]
        owner.call("invalidate", fact_id=fact["fact_id"], reason="The password is Zanzibar.")
    owner.remember("Ida moved to Lyon.", t_ref="2021-01-01")
    return said


def test_stored_secrets_go_and_the_rest_stands(owner, stored):
    before = story.rows(owner)
    assert all(secret in str(before).casefold() for secret in SECRETS)
    preview = owner.call("redact", dry_run=True)["result"]
    assert (preview["episodes"], preview["notes"], story.rows(owner)) == (3, 1, before)

    assert owner.call("redact", confirmed=True)["result"] == preview | {"dry_run": False}
    owner.catch_up()
    left = str(story.rows(owner)).casefold()
    assert [secret for secret in SECRETS if secret in left] == []
    assert owner.for_user("ann").contents("password") == ["My password is [REDACTED]."]
    with owner.scope():
        terms = [term_id(term) for term in terms_of("Quokka4ever Zanzibar gout")]
        assert not PostingBlock.objects.filter(term__in=terms).exists()
        for place in Occurrence.objects.filter(fact__text__regex="^(The|Ida)"):
            assert place.episode.content[place.start : place.end] == place.fact.text
    (oslo,) = owner.call("explain", context_items=[stored["facts"][0]["fact_id"]])["result"]
    assert (oslo["quote"], oslo["status"]) == ("Ida lives in Oslo.", "past")
    assert "She sails." in " ".join(owner.contents("sails"))
    assert "The wifi password is [REDACTED]." in " ".join(owner.contents("wifi"))
    assert owner.call("redact", dry_run=True)["result"]["episodes"] == 0


def test_a_limited_key_may_not(owner):
    with pytest.raises(Forbidden):
        owner.but(projects=frozenset({"web"})).call("redact", dry_run=True)
