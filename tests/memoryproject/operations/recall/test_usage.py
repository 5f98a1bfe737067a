import subprocess
from datetime import timedelta

from django.db import connection
from django.test import override_settings
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from memoryproject import tasks
from retrieval.models import Heat, LoggedQuery
from retrieval.upkeep import usage
from tests.support.installation import COMMAND, eventually


def heat(caller):
    with caller.scope():
        return dict(Heat.objects.values_list("fact__text", "points"))


def logged(caller):
    usage.flush()
    with caller.scope():
        return list(LoggedQuery.objects.values_list("query", flat=True))


def test_recall_warms_a_fact_by_one_off_the_requests_path(owner):
    owner.remember("The shed is green.")
    owner.remember("The invoice is overdue.")
    statements = []

    def noted(execute, sql, *rest):
        statements.append(sql)
        return execute(sql, *rest)

    with connection.execute_wrapper(noted):
        owner.recall("shed", budget=1)
    assert statements
    assert not [sql for sql in statements if "INSERT" in sql]
    eventually(lambda: heat(owner) == {"The shed is green.": 1})


def test_a_command_records_heat_before_it_ends(owner):
    owner.remember("The shed is green.")
    tenant = owner.membership.tenant.slug
    command = [COMMAND, "assemble-context", "--query", "shed", "--tenant", tenant]
    subprocess.run(command, capture_output=True, check=True)
    assert heat(owner) == {"The shed is green.": 1}


def test_queries_are_logged_only_on_request_and_without_secrets(owner):
    owner.recall("unlogged")
    with override_settings(QUERY_LOGGING_ENABLED=True):
        owner.recall("Who uses postgresql://app:hunter2hunter2@db/shop?")
    (query,) = logged(owner)
    assert query.startswith("Who uses")
    assert "hunter2" not in query


def test_the_log_expires_even_once_it_is_turned_off(owner, monkeypatch):
    with override_settings(QUERY_LOGGING_ENABLED=True):
        owner.recall("old")
        owner.recall("new")
    assert len(logged(owner)) == 2
    with owner.scope():
        LoggedQuery.objects.filter(query="old").update(logged_at=timezone.now() - timedelta(91))
    monkeypatch.setattr(usage, "_next_pruning", 0.0)
    tasks.sweep()
    assert logged(owner) == ["new"]


def test_expiring_every_log_is_one_statement_however_many_memories_there_are(
    owner, outsider, monkeypatch
):
    monkeypatch.setattr(usage, "_next_pruning", 0.0)
    with CaptureQueriesContext(connection) as queries:
        usage.prune_now_and_then()
    assert sum("retrieval_loggedquery" in query["sql"] for query in queries) == 1
