import pkgutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib import import_module

import pytest
from django.db import connection

from memoryproject import migrations
from memoryproject.operations.jobs import jobs, runner
from retrieval.index import spaces, vector_index
from retrieval.models import Vector

PUPPY = "My puppy chewed the sofa."
TEXTS = ("The invoice is overdue.", PUPPY, "It rained all week.", "The ferry leaves at six.")


@pytest.fixture
def large(owner, monkeypatch):
    """A tenant that has outgrown scanning, and whose index takes a step for each vector."""
    for text in TEXTS:
        owner.ingest(text, source_id=text)
    owner.catch_up()
    for limit in ("SCAN_LIMIT", "FIRST_STEP", "STEP"):
        monkeypatch.setattr(vector_index, limit, 1)
    return owner


def column(query):
    with connection.cursor() as cursor:
        cursor.execute(query)
        return [row[0] for row in cursor.fetchall()]


def tables_of(caller):
    prefix = f"{vector_index.INDEX_PREFIX}{caller.principal.tenant_id}_"
    return [name for name in vector_index.tables() if name.startswith(prefix)]


def indexed(caller):
    (table,) = tables_of(caller)
    with caller.scope():
        return set(column(f"SELECT passage_id FROM {table}"))


def stored(caller):
    with caller.scope():
        return set(Vector.objects.values_list("passage_id", flat=True))


def step(caller):
    return vector_index.build_step(caller.principal.tenant_id)


def locked_by_recall(caller):
    with caller.scope():
        assert caller.contents("dog ruined furniture")[0] == PUPPY
        own = "SELECT relation::regclass::text FROM pg_locks WHERE pid = pg_backend_pid()"
        return [
            name for name in column(own) if name and name.startswith(("vectors_", "vector_index"))
        ]


def test_a_build_goes_on_from_its_last_step_and_follows_what_changes_meanwhile(large, monkeypatch):
    monkeypatch.setattr(vector_index, "WORN", 1)
    large.ingest("The kiln is hot.")
    tenant_id = large.principal.tenant_id
    runner.work(tenant_id)
    assert len(indexed(large)) == 2
    assert [job.attempts for job in jobs.waiting(tenant_id)] == [0]
    assert locked_by_recall(large) == []

    for text in (TEXTS[0], *TEXTS[2:]):
        large.call("erase", source_id=text, confirmed=True)
    assert indexed(large) <= stored(large)
    large.ingest("The shed is green.")
    large.catch_up()
    assert (indexed(large), len(stored(large))) == (stored(large), 3)
    assert any("embedding_idx" in name for name in locked_by_recall(large))

    large.remember("The gate is blue.")
    large.call("erase", source_id=PUPPY, confirmed=True)
    assert (indexed(large), len(stored(large))) == (stored(large), 3)


def test_an_index_is_never_vacuumed_but_built_again_once_much_of_it_is_erased(large):
    large.remember("The gate is blue.", source_id="gate")
    large.remember("The shed is green.")
    large.catch_up()
    (table,) = tables_of(large)
    large.call("erase", source_id="gate", confirmed=True)
    assert (indexed(large), len(stored(large))) == (stored(large), 5)

    notices = []
    connection.connection.add_notice_handler(lambda said: notices.append(said.message_primary))
    connection.connection.execute(f"VACUUM (VERBOSE) {table}")
    connection.close()
    assert "index scans: 0" in "".join(notices)

    large.call("erase", source_id=TEXTS[0], confirmed=True)
    assert tables_of(large) == []
    assert large.contents("dog ruined furniture")[0] == PUPPY
    large.catch_up()
    assert tables_of(large) == [table]
    assert (indexed(large), len(stored(large))) == (stored(large), 4)


def test_redacting_much_of_an_index_builds_it_again_too(large, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("memory.redaction.secret_spans", lambda text: [])
        for place in ("wifi", "router", "alarm"):
            large.remember(f"The {place} password is Zanzibar.")
    large.catch_up()
    assert tables_of(large)
    large.call("redact", confirmed=True)
    assert tables_of(large) == []
    large.catch_up()
    assert indexed(large) == stored(large)


def test_a_caller_who_waits_for_a_write_does_not_wait_for_the_whole_build(large):
    large.call("extract", content="The kiln is hot.")
    assert len(indexed(large)) == 2
    large.catch_up()
    assert (indexed(large), len(stored(large))) == (stored(large), 5)


def test_a_recall_searches_the_index_harder_than_pgvector_would(large):
    while step(large):
        pass
    with large.scope():
        large.contents("dog")
        assert column("SHOW hnsw.ef_search") == [str(vector_index.SEARCH_EFFORT)]


def test_wider_vectors_take_smaller_steps(large, monkeypatch):
    monkeypatch.setattr(vector_index, "STEP", 4)
    monkeypatch.setattr(vector_index, "USUAL_WIDTH", 192)
    assert step(large)
    assert len(indexed(large)) == 1 + 2


def test_another_tenant_neither_waits_for_an_index_nor_locks_it_nor_sees_it(large, outsider):
    def write():
        with closing(connection):
            outsider.remember(PUPPY)

    with ThreadPoolExecutor(1) as thread, large.scope():  # So that the build keeps its locks.
        while step(large):
            pass
        thread.submit(write).result(timeout=60)
    assert locked_by_recall(outsider) == []
    with outsider.scope():
        assert column(f"SELECT count(*) FROM {tables_of(large)[0]}") == [0]


def test_an_index_on_the_shared_table_is_migrated(large):
    tenant_id = large.principal.tenant_id
    space = spaces.active(tenant_id).key
    old = f"vectors_{tenant_id}_{space:x}"
    with connection.cursor() as cursor:
        cursor.execute(
            f"CREATE INDEX {old} ON retrieval_vector USING hnsw"
            " ((embedding::halfvec(384)) halfvec_ip_ops)"
            f" WHERE tenant_id = {tenant_id} AND space = {space}"
        )
    names = [module.name for module in pkgutil.iter_modules(migrations.__path__)]
    (name,) = [name for name in names if name.endswith("vector_index_tables")]
    migration = import_module(f"{migrations.__name__}.{name}")
    migration.move_indexes(None, connection.schema_editor())
    assert column(f"SELECT to_regclass('{old}')") == [None]
    assert locked_by_recall(large) == []
    large.catch_up()
    assert indexed(large) == stored(large)
    assert locked_by_recall(large)
