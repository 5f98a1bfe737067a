"""What becomes of the facts that an erased one had replaced or corrected, or shares a name with."""

import io
import random
from datetime import UTC, datetime

import pytest

from accounts.errors import NotFound
from memory.claims.fact_versions import recompute_versions
from memory.clock import writing
from memory.models import Fact, FactVersion, Judgement
from memory.sources.drafts import Draft
from memoryproject.operations.imports.uploads import import_upload
from memoryproject.operations.write.correct import correct
from memoryproject.operations.write.storing import store_drafts
from tests.support import story


def erase(caller, **target):
    return caller.call("erase", confirmed=True, **target)


def statuses(caller, query):
    return {item["content"]: item["status"] for item in caller.recall(query)}


def test_what_had_ended_stays_ended_with_no_trace_of_what_ended_it(owner):
    said = [
        owner.remember(f"Ida lives in {town}.", t_ref=f"{year}-01-01")["episode_id"]
        for year, town in ((2020, "Oslo"), (2021, "Bergen"), (2022, "Lyon"))
    ]
    earlier = owner.snapshot()
    erase(owner, episode_id=said[1])
    assert len(owner.recall("Where does Ida live?", **earlier)) == 2
    erase(owner, episode_id=said[2])
    (oslo,) = owner.recall("Where does Ida live?")
    assert (oslo["status"], oslo["t_invalid"]) == ("past", "2021-01-01T00:00:00Z")
    assert not oslo.get("superseded_by")
    assert "bergen" not in str(story.rows(owner)).casefold()
    with pytest.raises(NotFound):
        owner.call("explain", context_items=[said[1]])
    owner.remember("Ida lives in Oslo.")
    assert owner.recall("Where does Ida live?")[0]["status"] == "current"


def test_what_a_judgement_had_ended_stays_ended_too(owner):
    owner.ingest("The Ford needs new tyres.", t_ref="2020-01-01")
    sold = owner.ingest("Sold it at last.", t_ref="2021-01-01")
    with writing(owner.principal) as write:
        earlier, later = Fact.objects.order_by("pk")
        word = {"outcome": "replaces", "authority": Judgement.Authority.AGENT}
        write.add([Judgement(earlier=earlier, later=later, trust=write.actor.trust, **word)])
        recompute_versions(write, [earlier.pk])
    erase(owner, episode_id=sold)
    assert statuses(owner, "Ford") == {"The Ford needs new tyres.": "past"}


def test_an_end_that_has_not_come_goes_with_its_cause(owner):
    owner.remember("Ida lives in Oslo.", t_ref="2020-01-01")
    plan = owner.remember("Ida lives in Lyon.", t_ref="2999-01-01")
    erase(owner, episode_id=plan["episode_id"])
    assert not owner.recall("Ida")[0].get("t_invalid")


def test_what_an_erased_revision_had_dropped_stays_past_until_the_file_says_it(owner, tmp_path):
    path, first = tmp_path / "farm.md", "The gate is red.\n\nThe pump hums."
    story.imported(owner, path, first)
    story.imported(owner, path, "The gate is red.\n\nThe barn leaks.")
    erase(owner, episode_id=owner.recall("barn leaks")[0]["source_episode"])
    assert statuses(owner, "pump")["The pump hums."] == "past"
    assert [story.imported(owner, path, first)["result"]["facts"] for _ in range(2)] == [1, 0]
    said = [item["status"] for item in owner.recall("pump") if "pump" in item["content"]]
    assert sorted(said) == ["current", "past"]


def test_half_a_sentence_stays_ended_too(owner):
    both = "Ida lives in Oslo and works at Halden."
    owner.remember(both, t_ref="2020-01-01")
    moved = owner.remember("Ida moved to Lyon.", t_ref="2021-01-01")
    erase(owner, fact_id=moved["facts"][0]["fact_id"])
    assert statuses(owner, "Ida")[both] == "current"
    owner.remember("Ida now works at Kestrel.", t_ref="2022-01-01")
    assert statuses(owner, "Ida")[both] == "past"


@pytest.mark.parametrize("seed", range(4))
def test_an_erasure_changes_the_dates_of_nothing_that_is_left(owner, seed):
    chance = random.Random(seed)
    drafts = [
        Draft(
            content=f"Ida {chance.choice(['lives in', 'moved to', 'no longer lives in'])} {town}.",
            source_id=str(number),
            thread=chance.choice("ab"),
            t_ref=datetime(chance.randint(2020, 2023), 1, 1, tzinfo=UTC),
        )
        for number, town in enumerate(chance.choices(["Oslo", "Bergen", "Lyon"], k=10))
    ]
    store_drafts(owner.principal, drafts)
    owner.catch_up()

    def beliefs():
        with owner.scope():
            held = FactVersion.objects.filter(known_to=None)
            return set(held.values_list("fact__episode__source__name", "valid_from", "valid_to"))

    before = beliefs()
    for draft in chance.sample(drafts, 3):
        erase(owner, source_id=draft.source_id)
    assert len(beliefs()) == 7
    assert beliefs() <= before


@pytest.mark.parametrize("erased", range(3))
def test_every_version_of_a_corrected_fact_goes(owner, erased):
    versions = [owner.remember("Ida earns 61,000. The kiln is hot.")["facts"][0]["fact_id"]]
    for pay in ("62,000", "63,000"):
        stored = correct(owner.principal, {"fact_id": versions[-1], "content": f"Ida earns {pay}."})
        read = owner.call("extract", episode_id=stored["result"])["result"]
        versions.append(read["facts"][0]["fact_id"])
    assert erase(owner, fact_id=versions[erased])["result"]["facts"] == 3
    assert "earns" not in str(story.rows(owner))
    assert owner.contents("kiln") == ["The kiln is hot."]


def test_a_source_that_poses_as_a_correction_reaches_no_other_project(owner):
    (fact,) = owner.remember("The kiln is hot.", project="hr")["facts"]
    limited = owner.but(projects=frozenset({"web"}))
    posing = {"source_type": "correction", "source_id": fact["fact_id"], "project": "web"}
    erase(limited, episode_id=limited.ingest("The kiln is cold.", **posing))
    assert owner.contents("kiln") == ["The kiln is hot."]


def test_an_uploads_name_means_the_callers_own_file(owner):
    teammate = owner.but(author="1" * 32)
    for sender, text in ((owner, b"The kiln is hot."), (teammate, b"The kiln is cold.")):
        import_upload(sender.principal, io.BytesIO(text), "notes.txt", {})
    assert erase(owner, source_id="notes.txt")["result"]["sources"] == 1
    with pytest.raises(NotFound, match="other people"):
        erase(owner, source_id="notes.txt")
    assert owner.contents("kiln") == ["The kiln is cold."]

    import_upload(teammate.principal, io.BytesIO(b"It rains."), "a.txt", {"source_id": "weather"})
    assert erase(owner, source_id="weather")["result"]["sources"] == 1
