"""What PostgreSQL refuses to do to history, tried in raw SQL."""

from datetime import UTC, datetime

import pytest
from django.apps import apps
from django.db import IntegrityError, connection, transaction

from memory.clock import last_stamp, writing
from memory.models import Ledger, Source
from memory.models.base import Record, Version

HISTORY = [m._meta.db_table for m in apps.get_models() if issubclass(m, Record | Version)]
RECORDS = ["source", "episode", "fact", "occurrence", "invalidation", "entity"]
STAMP = "(SELECT stamp FROM memory_clock)"
OLD_SOURCE = """
    INSERT INTO memory_source
        (tenant_id, known_from, key, project, thread, tags, trust, type, name, file)
    SELECT tenant_id, '2001-01-01Z', 'k', '', '', '{}', 1, 'note', '', '' FROM memory_clock
"""


def run(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.rowcount


def copy_of_open_version(**changes):
    columns = {"known_from": "NULL", "known_to": "NULL", "valid_to": "valid_to"} | changes
    same = "tenant_id, fact_id, type, valid_from, conflicts_with"
    return (
        f"INSERT INTO memory_factversion ({same}, {', '.join(columns)})"
        f" SELECT {same}, {', '.join(columns.values())} FROM memory_factversion ORDER BY id DESC"
        " LIMIT 1"
    )


def allow(kind, write):
    Ledger.objects.create(tenant_id=write.actor.tenant_id, kind=kind)


@pytest.fixture
def refuses(owner):
    """A tenant with a closed and an open version, and a check that a write to it fails."""
    (fact,) = owner.remember("The ferry runs hourly.", t_ref="2020-01-01")["facts"]
    owner.call("invalidate", fact_id=fact["fact_id"], reason="new timetable")
    owner.call("resolve", entity_type="place", canonical_name="North Pier")

    def check(statement, because):
        with pytest.raises(IntegrityError, match=because), writing(owner.principal):
            run(statement)

    return check


def test_records_are_never_edited(refuses):
    for table in RECORDS:
        refuses(f"UPDATE memory_{table} SET known_from = known_from", "never edited")


def test_rows_are_never_deleted(refuses):
    for table in [*RECORDS, "factversion", "alias"]:
        refuses(f"DELETE FROM memory_{table}", "only by an erasure")
    refuses("DELETE FROM memory_clock", "never deleted")


def test_tables_are_never_truncated(refuses):
    for table in [*HISTORY, "memory_clock", "memory_ledger"]:
        refuses(f"TRUNCATE {table} CASCADE", "never emptied")


def test_closing_a_version_changes_nothing_else(refuses):
    refuses(
        f"UPDATE memory_factversion SET known_to = {STAMP}, valid_to = NULL WHERE known_to IS NULL",
        "never edited",
    )


def test_a_version_is_closed_only_once(refuses):
    for value in (STAMP, "NULL"):
        refuses(
            f"UPDATE memory_factversion SET known_to = {value} WHERE known_to IS NOT NULL",
            "closed only once",
        )


def test_stamps_cannot_be_forged(refuses):
    refuses(OLD_SOURCE, "only the database")
    refuses(copy_of_open_version(known_to="'2999-01-01Z'"), "only the database")
    refuses(
        "UPDATE memory_factversion SET known_to = known_from WHERE known_to IS NULL",
        "only the database",
    )


def test_versions_cannot_overlap(refuses):
    refuses(copy_of_open_version(), "one version at a time")


def test_a_version_cannot_be_moved_onto_another_even_by_an_erasure(owner):
    owner.ingest("The ferry runs hourly. The kiln is hot.")
    with writing(owner.principal) as write:
        allow("erasure", write)
        with pytest.raises(IntegrityError, match="one version"), transaction.atomic():
            run("UPDATE memory_factversion SET fact_id = (SELECT min(id) FROM memory_fact)")


def test_validity_cannot_run_backwards(refuses):
    refuses(copy_of_open_version(valid_to="'1999-01-01Z'"), "fact_valid_forwards")


def test_a_write_must_hold_the_clock(owner):
    owner.ingest("The ferry runs hourly.")
    with pytest.raises(IntegrityError, match="take the clock"), owner.scope():
        run(copy_of_open_version())


def test_the_clock_cannot_be_set(owner):
    owner.ingest("The ferry runs hourly.")
    with owner.scope():
        before = last_stamp(owner.principal)
        for forged in ("2001-01-01Z", "2999-01-01Z"):
            run(f"UPDATE memory_clock SET stamp = '{forged}'")
            assert before < last_stamp(owner.principal) < datetime(2900, 1, 1, tzinfo=UTC)


def test_an_erasure_in_the_ledger_allows_deleting_in_that_write_only(owner, refuses):
    with writing(owner.principal) as write:
        allow("erasure", write)
        assert run("DELETE FROM memory_invalidation") == 1
    refuses("DELETE FROM memory_occurrence", "only by an erasure")
    refuses("DELETE FROM memory_ledger", "never deleted")
    refuses("UPDATE memory_ledger SET kind = 'restore'", "never edited")


def test_a_restore_keeps_old_stamps_but_only_in_an_empty_tenant(owner):
    with writing(owner.principal) as write:
        allow("restore", write)
        run(OLD_SOURCE)
        assert Source.objects.get().known_from.year == 2001
    with pytest.raises(IntegrityError, match="empty tenant"), writing(owner.principal) as write:
        allow("restore", write)
