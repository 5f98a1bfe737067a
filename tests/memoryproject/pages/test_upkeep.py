"""Ageing and archiving, by hand and on their schedule."""

import re
from datetime import timedelta

from django.test import override_settings
from django.utils import timezone
from django_q.models import OrmQ
from django_q.scheduler import scheduler
from django_q.signing import SignedPackage

from memoryproject.operations.lifecycle import schedules, shelves
from retrieval.upkeep import usage
from tests.memoryproject.pages.reading import fact_id, text_of
from tests.support.browser import client_of

PAINT, PIANO = "The hall smelled of paint.", "Somebody played the piano."


def test_as_the_clock_moves_the_schedule_fades_and_archives_what_is_old(owner, monkeypatch):
    def upkeep_after(days):
        """Gives the steps that fell due. Only the database says when a row was learned."""
        usage.flush()
        monkeypatch.setattr(timezone, "now", lambda: began + timedelta(days=days))
        OrmQ.objects.all().delete()
        scheduler()
        due = {SignedPackage.loads(task.payload)["args"][0] for task in OrmQ.objects.all()}
        for step in due:
            schedules.take_turns(step, after=owner.principal.tenant_id - 1)
        return due

    def shelved():
        unused, _, archived = text_of(client_of(owner).get("/memory/upkeep")).partition("Archived")
        return [{said for said in (PAINT, PIANO) if said in part} for part in (unused, archived)]

    def confidence():
        (item,) = owner.recall("paint", compact=False, budget=1)
        return item["confidence"]

    owner.remember(PAINT)
    owner.remember(PIANO, t_ref=timezone.now() + timedelta(days=365))
    with override_settings(LIFECYCLE_ENABLED=True):
        schedules.install()
        began = timezone.now()
        assert upkeep_after(0) == {"decay", "archival"}
        assert upkeep_after(0.02) == set()
        assert upkeep_after(0.5) == {"decay"}
        assert upkeep_after(365) == {"decay", "archival"}
        assert (confidence(), shelved()) == (0.45, [set(), set()])
        monkeypatch.setattr(timezone, "now", lambda: began + timedelta(days=700))
        assert shelved() == [{PAINT}, set()]
        upkeep_after(700)
        assert shelved() == [set(), {PAINT}]
        assert owner.contents("paint piano") == [PIANO]
    schedules.install()
    OrmQ.objects.all().delete()


def test_cold_facts_are_archived_and_restored(owner):
    fact = fact_id(owner, "The gate is green.", t_ref="2001-01-01")
    client = client_of(owner)
    assert "confidence of 1 fact." in client.post("/memory/upkeep/decay", follow=True).text
    shelved = client.post("/memory/upkeep/archive", {"target_ids": fact}, follow=True)
    assert text_of(shelved).rpartition("Archived")[2].startswith(" 1 fact The gate is green.")
    assert "Restore from the archive" in client.get(f"/memory/{fact}").text
    assert owner.contents("gate") == []
    client.post("/memory/upkeep/restore", {"target_ids": fact})
    assert owner.contents("gate") == ["The gate is green."]


@override_settings(LIFECYCLE_ARCHIVAL_AGE_DAYS=0)
def test_upkeep_pages_through_each_of_its_lists(owner):
    stored = {owner.ingest(f"Crate {n} is full.", t_ref="2001-01-01") for n in range(23)}
    client = client_of(owner)
    for shelf in ("candidates", "archived"):
        first = client.get("/memory/upkeep").text
        onwards = re.search(r'rel="next" href="(.*?)"', first)[1]
        second = client.get(f"/memory/upkeep{onwards}").text
        listed = re.findall(r'name="target_ids" value="(.*?)"', first + second)
        assert (onwards, sorted(listed)) == (f"?{shelf}_offset=20", sorted(stored))
        assert 'rel="prev"' in second
        assert 'rel="next"' not in second
        client.post("/memory/upkeep/archive")


@override_settings(LIFECYCLE_ARCHIVAL_AGE_DAYS=0)
def test_a_stretch_with_nothing_cold_leads_further_back(owner, monkeypatch):
    monkeypatch.setattr(shelves, "EXAMINED", 1)
    owner.ingest(PAINT, t_ref="2001-01-01")
    owner.ingest(PIANO)
    pages = [client_of(owner).get(f"/memory/upkeep?candidates_offset={n}").text for n in (0, 1)]
    assert ("Next looks further back" in pages[0], PAINT in pages[1]) == (True, True)
