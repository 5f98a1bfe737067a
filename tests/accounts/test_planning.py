import json

import pytest
from django.db import connection

from accounts.planning import ASSUMED_TENANTS
from memory.models import Fact


def plan_of(rows):
    return json.loads(rows.explain(format="json"))[0]["Plan"]


def test_a_tenant_of_a_young_store_is_not_taken_for_one_row(owner):
    owner.ingest("\n".join(f"- shelf {number} is bare" for number in range(200)))
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE memory_fact")
        cursor.execute("SELECT reltuples FROM pg_class WHERE relname = 'memory_fact'")
        (stored,) = cursor.fetchone()
    with owner.scope():
        expected = plan_of(Fact.objects.all())["Plan Rows"]
    assert expected == pytest.approx(stored / ASSUMED_TENANTS, rel=0.2)


def test_a_tenants_first_row_is_not_sought_among_everyones(owner):
    owner.ingest("The shelf is bare.")
    with owner.scope():
        assert "Seq Scan" not in json.dumps(plan_of(Fact.objects.all()[:1]))


def test_no_query_is_compiled_whatever_the_role_was_given(owner):
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL jit = on")
        with owner.scope():
            cursor.execute("SHOW jit")
            assert cursor.fetchone() == ("off",)
