"""A process of 0.1.0 may still be running while its store is migrated."""

from importlib import import_module

import pytest
from django.db import ProgrammingError, connection, transaction

from memoryproject.models import Job

MIGRATION = import_module("memoryproject.migrations.0009_jobs_closed_to_old_workers")
# As that release finished a job. It read the same column to take one.
AS_RELEASED = "UPDATE memoryproject_job SET state = 'done', finished_at = now() WHERE id = 0"


def extractions(caller):
    return Job.objects.filter(tenant_id=caller.principal.tenant_id, kind=Job.Kind.EXTRACT)


def states_after_migrating(caller):
    with caller.scope(), connection.cursor() as cursor:
        cursor.execute(MIGRATION.QUEUE_AGAIN)
        states = list(extractions(caller).values_list("state", flat=True))
        transaction.set_rollback(True)  # The jobs of other tests are in this table too.
    return states


def test_it_can_finish_no_job(database):
    with connection.cursor() as cursor, pytest.raises(ProgrammingError, match="finished_at"):
        cursor.execute(AS_RELEASED)


def test_only_what_it_finished_without_tagging_is_queued_again(owner, outsider):
    owner.ingest("Always use pnpm in this repo.")
    extractions(owner).update(state=Job.State.DONE)
    outsider.remember("Always use yarn in this repo.")
    assert states_after_migrating(owner) == [Job.State.WAITING]
    assert states_after_migrating(outsider) == [Job.State.DONE]
