"""Repeats and revisions."""

from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from memory.models import Episode, Fact
from memory.sources.drafts import Draft
from memoryproject.operations.write.storing import store_drafts

MARCH = {"source_id": "memo", "t_ref": "2026-03-01"}


def count(caller, model):
    with caller.scope():
        return model.objects.count()


def test_parallel_retries_store_one_episode(owner):
    def send(_):
        try:
            return owner.ingest("The boiler was serviced.", source_id="log")
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(send, range(8)))) == 1
    assert count(owner, Episode) == count(owner, Fact) == 1


def test_changed_content_is_a_revision_that_shares_the_unchanged_facts(owner):
    first = owner.remember("Order planks.", **MARCH)
    second = owner.remember("Order planks. Add hinges.", **MARCH)
    assert first["episode_id"] != second["episode_id"]
    assert first["facts"][0] == second["facts"][0]
    assert owner.contents("hinges")[0] == "Add hinges."


def test_returning_to_earlier_content_is_a_new_revision(owner):
    ids = [owner.ingest(text, **MARCH) for text in ("Red.", "Blue.", "Red.", "Red.")]
    assert len(set(ids)) == 3
    assert ids[2] == ids[3]


def test_a_repeat_is_judged_against_the_revision_of_its_own_date(owner):
    march = owner.ingest("Red.", **MARCH)
    owner.ingest("Blue.", source_id="memo", t_ref="2026-04-01")
    assert owner.ingest("Red.", **MARCH) == march


def test_an_undated_repeat_is_news_only_once_the_fact_has_ended(owner):
    first = owner.remember("The lift is slow.")
    assert owner.ingest("The lift is slow.") == first["episode_id"]
    owner.call("invalidate", fact_id=first["facts"][0]["fact_id"], reason="mended")
    assert owner.ingest("The lift is slow.") != first["episode_id"]
    assert [item["status"] for item in owner.recall("lift")] == ["current"]


def test_an_undated_repeat_of_what_was_over_already_is_no_news(owner):
    claim = {"subject": "Ida", "predicate": "home", "value": "Oslo"}
    over = {"claims": [claim | {"valid_from": "2010-01-01", "valid_to": "2020-01-01"}]}
    first = owner.remember("Ida had a flat in Oslo.", **over)
    assert owner.ingest("Ida had a flat in Oslo.", **over) == first["episode_id"]


def test_ids_do_not_collide_across_tenants_projects_threads_or_speakers(owner, outsider):
    places = [{}, {"project": "a"}, {"thread": "a"}, {"speaker": "Ann"}, {"policy_tags": ["a"]}]
    ids = [owner.ingest("Yes.", **MARCH, **place) for place in places]
    assert len({*ids, outsider.ingest("Yes.", **MARCH)}) == len(places) + 1


def test_a_batch_is_stored_as_if_one_by_one(owner):
    drafts = [Draft(content=text, source_id="memo") for text in ("Red.", "Red.", "Blue.", "Red.")]
    stored = store_drafts(owner.principal, drafts)
    assert [entry.episode.revision for entry in stored] == [1, 1, 2, 3]


def test_only_a_files_revision_ends_the_sentences_it_drops(owner):
    for is_file, name in ((True, "file"), (False, "note")):
        for text in ("Oil the gate. Sweep the yard.", "Oil the gate."):
            draft = Draft(content=text, source_id=name, project=name, is_file=is_file)
            store_drafts(owner.principal, [draft])
    assert owner.recall("sweep yard", project="file")[0]["status"] == "past"
    assert owner.recall("oil gate", project="file")[0]["content"] == "Oil the gate."
    assert owner.recall("sweep yard", project="note")[0]["status"] == "current"
