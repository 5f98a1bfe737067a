import json
import secrets
import string
import subprocess
from email.message import EmailMessage

import pytest
from django.conf import settings
from django.db import connection
from django.test import Client, override_settings

from accounts.errors import Forbidden, Invalid, NotFound, Unavailable
from accounts.models import Tenant
from accounts.principal import Trust
from memory.clock import writing
from memory.duplicates import fold
from memory.models import Entity, Episode, Fact, Source
from memoryproject.client.hooks.clients import LocalMemory
from memoryproject.datafolder.folder import Folder
from memoryproject.datafolder.spool import Spool, lines_of, locked
from memoryproject.models import Job
from memoryproject.operations.erasure.delete_tenant import purge_tenant
from memoryproject.operations.erasure.erase import erase_sources
from memoryproject.operations.jobs.reprocess import reprocess
from memoryproject.operations.write import entities
from memoryproject.server import postgres
from retrieval.index.terms import term_id, terms_of
from retrieval.models import IndexSize, LoggedQuery, PostingBlock
from retrieval.upkeep import usage
from tests.support import story
from tests.support.story import imported


def erase(caller, **target):
    return caller.call("erase", confirmed=True, **target)


def new_word():
    return "Zq" + "".join(secrets.choice(string.ascii_lowercase) for _ in range(10))


def dump():
    """As the superuser, who sees every tenant."""
    command = [postgres.programs() / "pg_dump", "-h", Folder(settings.DATA_DIR).sockets]
    command += ["-U", "postgres", "--data-only", "memory"]
    return subprocess.run(command, capture_output=True, check=True).stdout.decode().casefold()


def statuses(caller, query, **arguments):
    return {item["content"]: item["status"] for item in caller.recall(query, **arguments)}


def index_size(caller):
    with caller.scope():
        return IndexSize.objects.values_list("passages", "threads", "terms").get()


def names(caller):
    with caller.scope():
        return set(Entity.objects.values_list("name", flat=True))


@override_settings(QUERY_LOGGING_ENABLED=True)
def test_a_dump_holds_no_trace_of_what_was_erased(owner, outsider, tmp_path):
    marks = in_episode, in_source, in_fact, in_thread, in_tenant = [new_word() for _ in range(5)]
    owner.remember("Ida Berg works at Northwind.", t_ref="2020-01-01")
    said = owner.remember(
        f"Ida Berg joined {in_episode} Labs.",
        **dict.fromkeys(["speaker", "project", "source_id", "source_type"], in_episode),
        policy_tags=[in_episode],
        claims=[{"subject": in_episode, "predicate": in_episode, "value": in_episode}],
    )
    alias = {"canonical_name": f"{in_episode} Labs", "aliases": [f"{in_episode}y"]}
    owner.call("resolve", entity_type="company", **alias)
    owner.call("invalidate", fact_id=said["facts"][0]["fact_id"], reason=in_episode)
    path = tmp_path / f"{in_source}.md"
    imported(owner, path, f"# {in_source}\n\nOmar Haddad lives in {in_source}.")
    imported(owner, path, f"# {in_source}\n\nOmar Haddad lives in Oslo.")
    long = owner.remember(f"The oven is new. Maria {in_fact} came today. She lives in Lyon.")
    owner.ingest(f"Not yet read: {in_thread}.", thread=in_thread)
    story.live(outsider)
    outsider.remember(f"Ida visited {in_tenant}.")
    for caller, words in ((owner, marks[:-1]), (outsider, [in_tenant])):
        caller.recall(" ".join(words))
    usage.flush()
    before = dump()
    assert all(mark.casefold() in before for mark in marks)

    erase(owner, episode_id=said["episode_id"])
    erase(owner, source_id=str(path))
    erase(owner, fact_id=long["facts"][1]["fact_id"])
    erase(owner, thread=in_thread)
    erase(outsider, everything=True)

    after = dump()
    for mark in marks:
        assert mark.casefold() not in after
        (term,) = terms_of(mark)
        assert str(term_id(term)) in before
        assert str(term_id(term)) not in after
    assert "The oven is new. She lives in Lyon." in owner.contents("oven")
    assert statuses(owner, "Northwind")["Ida Berg works at Northwind."] == "current"


def test_a_conflict_ends_with_one_of_its_sides(owner):
    owner.remember("Ida lives in Oslo.", t_ref="2020-01-01")
    rival = owner.remember("Ida lives in Bergen.", t_ref="2020-01-01")
    assert owner.call("list_proposals")["result"]
    disputed = owner.snapshot()
    erase(owner, episode_id=rival["episode_id"])
    for when in ({}, disputed):
        assert statuses(owner, "Ida", **when) == {"Ida lives in Oslo.": "current"}
    assert not owner.call("list_proposals")["result"]


def test_the_index_is_as_if_the_text_had_never_come(owner, outsider):
    for caller in (owner, outsider):
        caller.remember("The kiln is hot.", thread="pottery")
    erase(owner, episode_id=owner.ingest("The glaze is blue, so blue.", thread="pottery"))
    erase(owner, episode_id=owner.ingest("A thread of its own."))
    assert index_size(owner) == index_size(outsider)
    with owner.scope():
        assert PostingBlock.objects.count() == len(set(terms_of("The kiln is hot.")))
    assert owner.call("assemble_context", query="kiln")["pending"] == 0


def test_a_later_revision_keeps_the_sentences_that_it_shares(owner):
    first = owner.ingest("Ida lives in Oslo. The door code is plum.", source_id="notes")
    second = owner.ingest("Ida lives in Oslo. The door is shut.", source_id="notes")
    (warning,) = erase(owner, episode_id=first)["warnings"]
    assert "source_of" in warning
    owner.catch_up()
    (kept,) = [item for item in owner.recall("Ida Oslo plum") if "Ida" in item["content"]]
    assert (kept["content"], kept["source_episode"]) == ("Ida lives in Oslo.", second)
    assert "Ida" in names(owner)

    owner.ingest("Nothing here.", source_id="notes")
    again = owner.ingest("Ida lives in Oslo. The door code is plum.", source_id="notes")
    assert again != first
    assert erase(owner, source_of=again)["result"]["episodes"] == 3
    assert not owner.recall("Ida")


def test_names_stay_while_a_fact_uses_them(owner):
    first = owner.remember("Jonathan Smithe works at Northwind.")
    owner.remember("Jonathan Smyth likes tea. Jon Smythe likes coffee.")
    ids = {
        name: owner.call("resolve", entity_type="person", canonical_name=name)["result"]
        for name in ("Jonathan Smyth", "Jon Smythe")
    }
    (head,) = [e["entity_id"] for e in first["entities"] if e["canonical_name"].startswith("Jon")]
    for entity_id in ids.values():
        entities.merge_entities(owner.principal, {"entity_id": entity_id, "into_id": head})
    assert erase(owner, episode_id=first["episode_id"])["result"]["entities"] == 2
    assert names(owner) == set(ids)
    (thing,) = entities.show_entities(owner.principal, {"name": "Jon Smythe"})["result"]
    assert {naming["name"] for naming in thing["names"]} == set(ids)


def test_imports_do_not_bring_erased_text_back(owner, tmp_path):
    turns = [{"content": "Yes.", "source_id": name, "thread": "chat"} for name in ("t1", "t2")]
    log, notes = tmp_path / "log.jsonl", tmp_path / "notes.md"
    imported(owner, log, "\n".join(map(json.dumps, turns)))
    imported(owner, notes, "The door code is plum.")
    erase(owner, source_id="t1")
    erase(owner, source_id=str(notes))

    again = [
        imported(owner, log),
        imported(owner, notes, "The door code is plum. It is still."),
        imported(owner, tmp_path / "copy.md", "The door code is plum."),
    ]
    for reply in again:
        assert reply["result"]["episodes"] == 0
        assert "erased earlier" in reply["warnings"][0]
    assert again[0]["result"]["duplicates"] == 1

    owner.call("lift_tombstones", source_id=str(notes))
    assert imported(owner, notes)["result"]["episodes"] == 1
    assert imported(owner, log)["result"]["episodes"] == 0


def test_a_file_that_changes_comes_in_without_its_erased_sentence(owner, tmp_path):
    path = tmp_path / "notes.md"
    imported(owner, path, "The gate is red. The door code is plum.")
    erase(owner, fact_id=owner.recall("door code plum")[0]["fact_id"])
    imported(owner, path, "The barn leaks. The gate is red. The door code is plum.")
    with owner.scope():
        contents = [text.split() for text in Episode.objects.values_list("content", flat=True)]
    assert sorted(map(" ".join, contents)) == [
        "The barn leaks. The gate is red.",
        "The gate is red.",
    ]


def test_saying_it_again_on_purpose_is_stored(owner):
    content = "The gate is red. The door code is plum."
    erase(owner, fact_id=owner.remember(content, source_id="n")["facts"][1]["fact_id"])
    owner.ingest(content, source_id="n")
    assert "The door code is plum." in owner.contents("plum")
    with owner.scope():
        sources = Source.objects.all()
    assert erase_sources(owner.principal, sources)["episodes"] == 2
    assert not owner.recall("plum")


def test_the_hooks_spool_lets_go_too(owner):
    spool = Spool.of(LocalMemory(owner.membership.tenant.slug))
    stored = {"content": "The code is plum.", "source_id": "t1", "thread": "one"}
    later, other = stored | {"source_id": "t2"}, stored | {"thread": "two"}
    spool.add([json.dumps(turn) for turn in (stored, later, other)])

    def waiting():
        return [json.loads(line) for file in spool.waiting() for line in lines_of(file)]

    erase(owner, episode_id=owner.call("ingest", **stored)["result"])
    assert waiting() == [later, other]
    owner.ingest("Hello.", thread="one")
    erase(owner, thread="one")
    assert waiting() == [other]
    erase(owner, everything=True)
    assert waiting() == []


def test_an_erasure_that_cannot_clear_the_spool_is_refused_whole(owner, monkeypatch):
    monkeypatch.setattr("memoryproject.datafolder.spool.LOCK_SECONDS", 0.01)
    spool = Spool.of(LocalMemory(owner.membership.tenant.slug))
    owner.ingest("Hello.", thread="one")
    spool.add([json.dumps({"content": "The code is plum.", "thread": "one"})])
    with locked(spool.path / "delivery.lock"), pytest.raises(Unavailable, match="another process"):
        erase(owner, thread="one")
    erase(owner, thread="one")
    assert spool.waiting() == []


def test_a_purge_leaves_only_the_clock_and_the_ledger(owner, outsider):
    tenant = owner.membership.tenant
    story.live(owner)
    erase(owner, source_id="kiln")
    owner.ingest("Still waiting.")
    outsider.remember("The kiln is cold.")
    untouched = story.rows(outsider)
    with connection.cursor() as cursor, owner.scope():
        cursor.execute("SELECT key FROM retrieval_space")
        index = f"vector_index_{tenant.pk}_{cursor.fetchone()[0]:x}"
        cursor.execute(f"CREATE TABLE {index} (passage_id bigint)")

    Tenant.objects.filter(pk=tenant.pk).update(state=Tenant.State.DELETED)
    purge_tenant(tenant)
    with pytest.raises(Forbidden, match="deleted"):
        owner.ingest("It was let in before the purge, and comes to write after it.")

    assert {name for name, own in story.rows(owner).items() if own} == {
        "memory.Clock",
        "memory.Ledger",
    }
    assert not Job.objects.filter(tenant=tenant).exists()
    assert bytes(Tenant.objects.get(pk=tenant.pk).id_key) != owner.principal.id_key
    assert story.rows(outsider) == untouched
    with connection.cursor() as cursor:
        cursor.execute("SELECT to_regclass(%s)", [index])
        assert cursor.fetchone() == (None,)


def test_a_dry_run_counts_the_same_and_changes_no_row(owner):
    said = owner.remember("Ida Berg works at Northwind. She likes it.")
    before = story.rows(owner)
    previews = [
        owner.call("erase", dry_run=True, confirmed=True, **target)["result"]
        for target in ({"episode_id": said["episode_id"]}, {"everything": True})
    ]
    assert story.rows(owner) == before
    done = erase(owner, source_id=said["episode_id"])["result"]
    assert done == {"dry_run": False, "sources": 1, "episodes": 1, "facts": 2, "entities": 2}
    assert previews == [done | {"dry_run": True}] * 2


def test_who_may_erase_what(owner, outsider):
    person = owner.but(trust=Trust.OPERATOR)
    theirs, hidden = person.ingest("Signed."), owner.ingest("Web.", project="web", source_id="s")
    limited = owner.but(projects=frozenset({"app"}))
    for caller, target, refusal in [
        (owner, {"episode_id": theirs}, Forbidden),
        (owner, {"everything": True}, Forbidden),
        (person.but(author="0" * 32), {"everything": True}, Forbidden),
        (person.but(projects=frozenset({"web"})), {"everything": True}, Forbidden),
        (owner.but(read_only=True), {"episode_id": hidden}, Forbidden),
        (limited, {"episode_id": hidden}, NotFound),
        (limited, {"source_id": "s"}, NotFound),
        (owner, {"source_id": "s", "project": "app"}, NotFound),
        (outsider, {"source_of": hidden}, NotFound),
        (owner, {}, Invalid),
        (owner, {"source_id": "s", "thread": "t"}, Invalid),
        (person, {"everything": True, "project": "web"}, Invalid),
    ]:
        with pytest.raises(refusal):
            erase(caller, **target)
    with pytest.raises(Invalid, match="confirmed"):
        owner.call("erase", episode_id=hidden)
    with owner.scope():
        assert Episode.objects.count() == 2


def test_the_route(owner):
    body = {"episode_id": owner.ingest("The kiln is hot."), "confirmed": True}
    client = Client(headers={"Authorization": f"Bearer {owner.key()}", "Host": "localhost"})
    codes = [client.post("/api/v1/erase", body, "application/json").status_code for _ in range(2)]
    assert codes == [200, 404]


def test_a_pronoun_gives_back_the_name_that_it_borrowed(owner):
    said = owner.remember("Maria Quist is a potter. She lives in Lyon.")
    assert "Maria Quist" in {claim["subject"] for claim in said["claims"] if "Lyon" in str(claim)}
    erase(owner, fact_id=said["facts"][0]["fact_id"])
    assert "quist" not in str(story.rows(owner)).casefold()
    assert statuses(owner, "Lyon") == {"She lives in Lyon.": "current"}


def test_what_was_folded_into_an_erased_fact_comes_back(owner):
    kept = owner.ingest("The kiln is hot.")
    owner.ingest("The kiln is quite hot.")
    with writing(owner.principal) as write:
        into, folded = Fact.objects.order_by("pk")
        fold(write, {folded.pk: into.pk})
    erase(owner, episode_id=kept)
    assert owner.contents("kiln") == ["The kiln is quite hot."]


@override_settings(QUERY_LOGGING_ENABLED=True)
def test_a_query_that_was_not_yet_logged_is_dropped(owner):
    episode_id = owner.ingest("The door code is plum.")
    owner.recall("plum")
    erase(owner, episode_id=episode_id)
    owner.recall("kiln")
    usage.flush()
    with owner.scope():
        assert list(LoggedQuery.objects.values_list("query", flat=True)) == ["kiln"]


def test_only_an_email_takes_its_attachments_along(owner, tmp_path):
    letter = EmailMessage()
    letter["Subject"] = "Plans"
    letter.set_content("See the list.")
    letter.add_attachment("The door code is plum.", filename="list.txt")
    imported(owner, path := tmp_path / "plans.eml", letter.as_string())
    for name in ("acme/api", "acme/api#12", f"{path}#note"):
        owner.ingest(f"About {name}.", source_id=name)
    assert erase(owner, source_id="acme/api")["result"]["sources"] == 1
    assert erase(owner, source_id=str(path))["result"]["sources"] == 2
    with owner.scope():
        assert set(Source.objects.values_list("name", flat=True)) == {"acme/api#12", f"{path}#note"}


def test_a_given_claim_goes_with_its_sentence_in_whatever_words(owner):
    given = [
        {"subject": "Ida", "predicate": "earns", "value": "ninety thousand"},
        {"subject": "Ida", "predicate": "likes", "value": "tea"},
    ]
    said = owner.remember("Ida earns 90k. Ida likes tea.", claims=given)
    erase(owner, fact_id=said["facts"][0]["fact_id"])
    reprocess(owner.principal, {})
    assert "ninety" not in str(story.rows(owner))
    with owner.scope():
        assert Episode.objects.get().claims == given[1:]


def test_a_summary_goes_with_a_fact_that_it_was_made_from(owner):
    secret = owner.ingest("The door code is plum.")
    owner.ingest("The door is oak.")
    owner.ingest("The oak door has the code plum.", source_type="summary")
    with writing(owner.principal) as write:
        *merged, summary = Fact.objects.order_by("pk")
        fold(write, {fact.pk: summary.pk for fact in merged})
    assert erase(owner, episode_id=secret)["result"]["episodes"] == 2
    assert owner.contents("door") == ["The door is oak."]
