import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from django.db import OperationalError, connection
from django.db.models.functions import Now
from django.test import override_settings
from django.utils import timezone
from django_q.models import OrmQ

from memory import erasure
from memory.sources.drafts import Draft
from memoryproject.models import Job
from memoryproject.operations.jobs import import_runner, jobs, runner
from memoryproject.operations.write.storing import store_drafts
from retrieval.embedders import embedder
from retrieval.models import Vector
from tests.support.installation import eventually


@contextmanager
def no_model(empty_folder):
    embedder.reset()
    try:
        with override_settings(EMBEDDINGS_MODEL=str(empty_folder)):
            yield
    finally:
        embedder.reset()
    embedder.get()


def work_after_a_while(caller):
    jobs.waiting(caller.principal.tenant_id).update(due_at=Now())
    return runner.work(caller.principal.tenant_id)


def unfinished(caller):
    return list(Job.objects.filter(tenant_id=caller.principal.tenant_id).exclude(state="done"))


def vector_count(caller):
    with caller.scope():
        return Vector.objects.count()


def test_without_the_model_words_work_and_vectors_come_later(owner, tmp_path):
    with no_model(tmp_path):
        stored = owner.call("extract", content="My puppy chewed the sofa.")
        for _ in range(jobs.MAX_ATTEMPTS + 1):
            work_after_a_while(owner)
        context = owner.call("assemble_context", query="puppy")
    assert stored["status"] == context["status"] == "partial"
    assert "could not be loaded" in context["warnings"][0]
    assert (len(context["result"]), context["pending"]) == (1, 1)
    assert work_after_a_while(owner)
    context = owner.call("assemble_context", query="dog ruined furniture")
    assert (context["status"], len(context["result"])) == ("success", 1)


def test_doing_a_job_twice_stores_its_results_once(owner):
    episode = owner.ingest("We decided to paint the shed.")
    first = owner.call("extract", episode_id=episode)
    explained = owner.call("explain", context_items=[first["result"]["facts"][0]["fact_id"]])
    Job.objects.filter(tenant_id=owner.principal.tenant_id).update(state=Job.State.WAITING)
    assert owner.call("extract", episode_id=episode) == first
    assert owner.call("explain", context_items=explained["result"]) == explained
    assert first["result"]["facts"][0]["type"] == "decision"
    assert vector_count(owner) == 1


def test_a_dead_workers_job_comes_back(owner):
    owner.ingest("The shed is green.")
    assert jobs.take(jobs.waiting(owner.principal.tenant_id))
    assert not runner.work(owner.principal.tenant_id)
    assert work_after_a_while(owner)
    assert vector_count(owner) == 1


def test_extract_does_not_wait_for_a_worker_that_holds_the_job(owner):
    episode = owner.ingest("The shed is green.")
    jobs.take(jobs.waiting(owner.principal.tenant_id))
    assert owner.call("extract", episode_id=episode)["status"] == "success"
    assert vector_count(owner) == 1


def test_a_job_that_keeps_failing_fails_visibly_and_alone(owner, monkeypatch):
    model = embedder.get()
    real = model.embed_passages

    def choking(texts):
        if any("poison" in text for text in texts):
            raise ValueError("choked")
        return real(texts)

    monkeypatch.setattr(model, "embed_passages", choking)
    poisoned = owner.ingest("This is poison.")
    owner.ingest("This is bread.")
    while work_after_a_while(owner):
        pass
    assert vector_count(owner) == 1
    assert [job.state for job in unfinished(owner)] == [Job.State.FAILED]
    assert owner.call("extract", episode_id=poisoned)["warnings"] == ["Unexpected ValueError."]
    monkeypatch.undo()
    assert owner.call("extract", episode_id=poisoned)["status"] == "success"
    assert vector_count(owner) == 2


def test_orderly_stops_cost_a_job_no_attempts(owner):
    owner.ingest("The shed is green.")
    for _ in range(jobs.MAX_ATTEMPTS + 1):
        assert jobs.take(jobs.due().filter(tenant_id=owner.principal.tenant_id))
        jobs.give_back()
    assert runner.work(owner.principal.tenant_id)
    assert unfinished(owner) == []


def test_a_killed_workers_jobs_are_due_at_once_and_keep_the_attempt(owner):
    owner.ingest("The shed is green.")
    due = jobs.due().filter(tenant_id=owner.principal.tenant_id)
    jobs.take(due)
    jobs.give_back(refund=False)
    assert [job.attempts for job in due.all()] == [1, 1]


def test_writes_queue_only_a_few_tasks_for_workers_that_are_behind(owner, monkeypatch):
    monkeypatch.setattr(jobs, "_notify", None)
    OrmQ.objects.all().delete()
    for number in range(jobs.ENOUGH_TASKS + 2):
        owner.ingest(f"Shed {number} is green.")
    assert OrmQ.objects.count() == jobs.ENOUGH_TASKS
    OrmQ.objects.update(lock=Now() + jobs.LEASE)  # A cluster has taken them.
    owner.ingest("The last shed is red.")
    assert OrmQ.objects.all().delete()[0] == jobs.ENOUGH_TASKS + 1


def test_a_stop_gives_back_no_job_of_another_process(owner, monkeypatch):
    owner.ingest("The shed is green.")
    with monkeypatch.context() as other:
        other.setattr(jobs, "HOLDER", uuid.uuid4())
        jobs.take(jobs.waiting(owner.principal.tenant_id))
    jobs.give_back()
    assert [job.attempts for job in unfinished(owner)] == [1, 1]


def test_outages_cost_a_job_no_attempts(owner, monkeypatch):
    def cut_off(tenant, batch):
        connection.cursor().execute("SELECT pg_terminate_backend(pg_backend_pid())")

    owner.ingest("The shed is green.")
    with monkeypatch.context() as outage:
        outage.setitem(runner._STEPS, Job.Kind.EXTRACT, cut_off)
        for _ in range(jobs.MAX_ATTEMPTS + 1):
            with pytest.raises(OperationalError):
                runner.work(owner.principal.tenant_id)
            connection.close()
    assert runner.work(owner.principal.tenant_id)
    assert unfinished(owner) == []


def test_an_import_is_wholly_processed_on_leaving_alongside(owner, monkeypatch):
    monkeypatch.setattr(import_runner, "ITEMS_PER_SHARE", 2)
    monkeypatch.setattr(import_runner, "BACKLOG", 1)
    with import_runner.alongside(owner.principal.tenant_id) as work:
        for batch in range(3):
            drafts = [Draft(content=f"Crate {batch}-{number} is full.") for number in range(5)]
            stored = store_drafts(owner.principal, drafts, wake=False)
            work.add([entry.episode.pk for entry in stored])
    assert (work.errors, vector_count(owner)) == ([], 15)
    assert jobs.pending_episodes(owner.principal) == 0


def test_an_import_without_the_model_says_so_once(owner, tmp_path):
    with no_model(tmp_path), import_runner.alongside(owner.principal.tenant_id) as work:
        for text in ("One crate is full.", "Another is empty."):
            (stored,) = store_drafts(owner.principal, [Draft(content=text)], wake=False)
            work.add([stored.episode.pk])
    (error,) = work.errors
    assert "could not be loaded" in error
    assert jobs.pending_episodes(owner.principal) == 2


@pytest.mark.parametrize("kind", Job.Kind.values)
def test_a_job_that_meets_an_erasure_waits_for_it_and_does_not_fail(owner, monkeypatch, kind):
    def work():
        with closing(connection):
            return runner._attempt(tenant_id, batch)

    def is_waiting():
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM pg_locks WHERE NOT granted")
            return cursor.fetchone()

    def carry_out(write, extent, really=erasure.carry_out):
        really(write, extent)
        attempts.append(thread.submit(work))
        eventually(lambda: attempts[0].done() or is_waiting())

    tenant_id, attempts = owner.principal.tenant_id, []
    owner.remember("I live in Porto.")
    episode_id = owner.ingest("I have moved to Lisbon.")
    mine = jobs.waiting(tenant_id)
    if kind == Job.Kind.JUDGE:
        runner.run_now(tenant_id, mine.filter(kind=Job.Kind.EXTRACT))
    if kind == Job.Kind.INDEX:
        mine.filter(kind=Job.Kind.EMBED).update(kind=kind)
    batch = jobs.take(mine.filter(kind=kind))
    monkeypatch.setattr(erasure, "carry_out", carry_out)
    with ThreadPoolExecutor(1) as thread:
        owner.call("erase", episode_id=episode_id, confirmed=True)
    assert (len(batch), attempts[0].result()) == (1, None)
    assert (vector_count(owner), owner.contents("Lisbon Porto")) == (1, ["I live in Porto."])


def test_the_room_that_an_imports_jobs_took_is_given_back(owner, monkeypatch):
    owner.ingest("The shed is green.")
    waiting = unfinished(owner)
    monkeypatch.setattr(jobs, "FEW_JOBS", Job.objects.count() + 1000)  # Other tests have left some.
    own = {"tenant_id": waiting[0].tenant_id, "episode_id": waiting[0].episode_id}
    done = {"state": Job.State.DONE, "finished_at": timezone.now() - 2 * jobs.DONE_KEPT}
    Job.objects.bulk_create(Job(items=[0] * 128, **own, **done) for _ in range(1200))
    taken = jobs._room()

    def has_shrunk():  # It is put off while anyone else is using the table.
        jobs.prune()
        return jobs._room() < taken - 2**20

    eventually(has_shrunk, seconds=20)
    assert set(unfinished(owner)) == set(waiting)


def test_jobs_that_were_done_long_ago_are_removed_and_no_others(owner, monkeypatch):
    own = Job.objects.filter(tenant_id=owner.principal.tenant_id)
    owner.ingest("The shed is green.")
    owner.catch_up()
    own.update(finished_at=Now() - 2 * jobs.DONE_KEPT)
    own.filter(kind=Job.Kind.EMBED).update(state=Job.State.FAILED)
    old = set(own.filter(state=Job.State.DONE))
    owner.remember("The gate is blue.")
    owner.ingest("The door is red.")
    before = set(own.all())
    monkeypatch.setattr(jobs, "_next_pruning", 0)
    jobs.prune_now_and_then()
    assert old
    assert set(own.all()) == before - old
