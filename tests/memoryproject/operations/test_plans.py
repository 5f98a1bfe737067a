import json
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.models import F
from django.db.models.functions import Now
from django.test.utils import CaptureQueriesContext

from accounts import concurrency_limits, plans
from accounts.errors import QuotaExceeded
from accounts.models import Plan, Seat
from accounts.plans import Limit
from memory.models import Episode, Source
from memoryproject.models import Job
from memoryproject.operations.framework import quotas
from memoryproject.operations.imports import importer
from memoryproject.toolsets.agents.registry import create_agent
from memoryproject.toolsets.agents.tenancy import tenant_uuid
from tests.support.browser import client_of
from tests.support.operators import calls_in_progress, meanwhile, on_plan


def used(caller):
    return {row["limit"]: row["used"] for row in quotas.usage(caller.principal.tenant_id)}


def rows(caller):
    jobs = Job.objects.filter(tenant_id=caller.principal.tenant_id)
    with caller.scope():
        return Source.objects.count(), Episode.objects.count(), jobs.count()


def seats_of(caller):
    return Seat.objects.filter(tenant_id=caller.principal.tenant_id)


def test_bytes_are_held_to_the_byte_and_a_refusal_stores_nothing(owner):
    owner = on_plan(owner, stored_bytes=20)
    owner.ingest("é" * 5)
    before = rows(owner)
    with pytest.raises(QuotaExceeded, match="20 bytes"):
        owner.ingest("a" * 11)
    assert rows(owner) == before
    owner.ingest("a" * 10)
    assert used(owner)["stored_bytes"] == 20


def test_claims_aliases_and_metadata_take_storage_too(owner):
    owner, long = on_plan(owner, stored_bytes=100), "a" * 200
    for attempt in (
        lambda: owner.ingest("Hi.", claims=[{"subject": "a", "predicate": "b", "value": long}]),
        lambda: owner.call("resolve", entity_type="person", canonical_name="Ida", aliases=[long]),
        lambda: create_agent(
            owner.principal,
            {"tenant_id": tenant_uuid(owner.principal), "name": "a", "metadata": {"b": long}},
        ),
    ):
        with pytest.raises(QuotaExceeded, match="100 bytes"):
            attempt()
    assert used(owner)["stored_bytes"] == 0


def test_a_repeat_costs_no_storage_even_past_the_limit(owner):
    first = owner.ingest("The shed is green.")
    owner.ingest("The gate is red.")
    owner = on_plan(owner, episodes=1)
    assert owner.ingest("The shed is green.") == first
    with pytest.raises(QuotaExceeded, match="1 episodes"):
        owner.ingest("The roof is grey.")
    assert used(owner)["episodes"] == 2


def test_racing_writers_cannot_pass_a_limit_together(owner):
    owner, refused = on_plan(owner, episodes=3), []

    def write(number):
        try:
            owner.ingest(f"Crate {number} is full.")
        except QuotaExceeded:
            refused.append(number)

    with meanwhile(*[lambda number=number: write(number) for number in range(8)]):
        pass
    assert (len(refused), rows(owner)[1]) == (5, 3)


def test_the_rate_says_when_to_come_back_and_spares_readers(owner):
    owner = on_plan(owner, ingests_per_minute=2)
    owner.ingest("One crate.")
    seats_of(owner).update(expires_at=F("expires_at") - timedelta(seconds=45))
    owner.ingest("Two crates.")
    with pytest.raises(QuotaExceeded, match="2 ingests a minute") as refusal:
        owner.ingest("Three crates.")
    assert 0 < refusal.value.retry_after <= 15
    assert len(owner.recall("crates")) == 2
    seats_of(owner).update(expires_at=F("expires_at") - timedelta(seconds=15))
    owner.ingest("Three crates.")


def test_requests_at_once_are_limited_for_that_tenant_alone(owner, outsider):
    owner, outsider = (
        on_plan(owner, concurrent_requests=2),
        on_plan(outsider, concurrent_requests=2),
    )
    with calls_in_progress(owner, 2):
        with pytest.raises(QuotaExceeded, match="2 requests at once"):
            owner.recall("shed")
        assert outsider.recall("shed") == []
        assert used(owner)["concurrent_requests"] == 2
    assert owner.recall("shed") == []
    assert not seats_of(owner).exists()


def test_a_long_call_keeps_its_seat_and_a_dead_process_does_not(owner):
    owner = on_plan(owner, concurrent_requests=2)
    concurrency_limits.take(
        owner.principal.tenant_id, Limit.CONCURRENT_REQUESTS, 2, concurrency_limits.LEASE
    )
    with calls_in_progress(owner):
        seats_of(owner).update(expires_at=Now())
        concurrency_limits.renew()
        assert used(owner)["concurrent_requests"] == 1
        assert owner.recall("shed") == []


def test_an_extraction_too_many_stores_nothing_and_ingest_goes_on(owner):
    owner = on_plan(owner, concurrent_extractions=1)
    with quotas.extracting(owner.principal):
        with pytest.raises(QuotaExceeded, match="1 extractions at once"):
            owner.remember("The shed is green.")
        assert rows(owner) == (0, 0, 0)
        owner.ingest("The gate is red.")
    assert owner.remember("The shed is green.")["facts"]


def test_erasing_frees_storage(owner):
    owner = on_plan(owner, episodes=1)
    owner.call("erase", episode_id=owner.ingest("The shed is green."), confirmed=True)
    owner.ingest("The gate is red.")
    assert (used(owner)["episodes"], used(owner)["stored_bytes"]) == (1, 16)


def test_an_upload_is_stored_whole_or_not_at_all(owner, monkeypatch):
    monkeypatch.setattr(importer, "EPISODES_PER_BATCH", 2)
    owner = on_plan(owner, episodes=4, ingests_per_minute=1)
    headers = {"Authorization": f"Bearer {owner.key()}"}

    def upload(number):
        lines = "".join(json.dumps({"content": f"Crate {n}."}) + "\n" for n in range(number))
        file = SimpleUploadedFile("crates.jsonl", lines.encode())
        return client_of().post("/api/v1/import", {"file": file}, headers=headers)

    refused = upload(5)
    assert (refused.status_code, refused["Retry-After"]) == (429, "3600")
    assert "Erase" in refused.json()["guidance"]
    assert rows(owner) == (0, 0, 0)
    assert upload(4).json()["result"]["episodes"] == 4


def test_without_a_plan_nothing_is_counted(owner):
    with CaptureQueriesContext(connection) as queries:
        owner.ingest("The shed is green.")
        owner.recall("shed")
    tables = ("accounts_plan", "accounts_seat", "accounts_meter")
    assert [query for query in queries if any(name in str(query["sql"]) for name in tables)] == []


def test_the_settings_seed_the_default_plan_once(database):
    assert plans.default_plan().keys == 10
    Plan.objects.filter(name=plans.DEFAULT).update(stored_bytes=2**40)
    assert plans.default_plan().stored_bytes == 2**40
