"""A short fault run, and proof that each of its checks can fail."""

import pytest

from benchmarks.faults import checks, run
from benchmarks.faults.clients import MARKER
from benchmarks.faults.deployment import deployed
from benchmarks.faults.harm import FAULTS
from tests.support.programs import program

pytestmark = pytest.mark.drill

PLAN = run.Plan(tenants=2, clients=6, faults=len(FAULTS), burst=12, pause=1, seconds=240)


@pytest.fixture(scope="module")
def aftermath():
    program("pgbouncer")
    with deployed() as site:
        tenants = run.tenants_of(site, PLAN)
        record, struck = run.strike(site, tenants, PLAN)
        assert struck.total() >= PLAN.faults
        # The full run waits minutes for leases and heartbeats to expire. This one cannot.
        for worker in site.workers:
            worker.kill()
        with site.as_superuser() as connection:
            connection.execute("UPDATE memoryproject_job SET due_at = now()")
        run.drain(site, PLAN.seconds)
        yield site, tenants, record


def test_nothing_acknowledged_is_lost_doubled_leaked_or_changed(aftermath):
    assert checks.breaches(*aftermath) == {}


def test_each_check_notices_a_guarantee_that_is_broken(aftermath):
    site, tenants, record = aftermath
    with site.as_superuser() as connection:
        connection.execute("SET session_replication_role = replica")  # No trigger objects.
        for statement in SABOTAGE:
            connection.execute(statement)
    record.erased.append(MARKER.search(record.episodes[-1][2])[0])
    found = checks.breaches(site, tenants, record)
    checked = {"lost", "doubled", "leaked", "unerased", "unfinished", "changed", "unjudged"}
    assert set(found) == checked


SABOTAGE = [
    "DELETE FROM memory_episode WHERE id = (SELECT min(id) FROM memory_episode)",
    "UPDATE memory_fact SET text = 'The parcel came.' WHERE text LIKE 'The parcel%'",
    "UPDATE memory_factversion SET valid_from = valid_from - interval '1 day'",
    "DELETE FROM retrieval_vector",
    "DELETE FROM memory_judgement",
    "UPDATE accounts_apikey SET membership_id = (SELECT min(id) FROM accounts_membership)",
]
