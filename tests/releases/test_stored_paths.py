"""Schedules and sessions hold the paths of Python objects, which have moved since 0.1.0."""

import json
from pathlib import Path

import pytest

from tests.support.installation import eventually

# The rows as that release wrote them, in its schema.
AS_RELEASED = """
from accounts.models import Tenant, User
from django.contrib.sessions.backends.db import SessionStore
from django.core.management import call_command
from django_q.models import Schedule
from memoryproject.server import store

store.start()
call_command("migrate", "memoryproject", "0001", verbosity=0)
for step, minutes in (("decay", 60), ("archival", 1440)):
    func = "memoryproject.operations.lifecycle.schedules.take_turns"
    Schedule.objects.create(
        name=f"lifecycle {step}", func=func, args=repr(step), schedule_type="I", minutes=minutes
    )
person = User.objects.create(username="x", email="ada@example.com")
tenant = Tenant.objects.create(slug="memory-d7ad19f616")
tenant.memberships.create(user=person, role="owner")
session = SessionStore()
session["_auth_user_id"] = str(person.pk)
session["_auth_user_backend"] = "memoryproject.signin.company.Backend"
session.create()
"""
NOW = """
import json
from accounts.models.people import BrowserSession
from accounts.sessions import SessionStore
from django_q.models import Schedule

session = BrowserSession.objects.get()
backend = SessionStore(session.pk)["_auth_user_backend"]
name = session.user.memberships.get().tenant.name
print(json.dumps([[*Schedule.objects.order_by("pk").values_list("pk", flat=True)], backend, name]))
"""


@pytest.mark.drill
def test_a_released_store_still_runs_its_schedules_and_keeps_its_sessions(installation):
    installation.reply("restore", Path(__file__).parent / "0.1.0/backup.zip")
    installation.reply("ingest", "--content", "The hall smelled of paint.", "--t-ref", "2015-01-01")
    installation.python(AS_RELEASED)
    installation.env |= {"LIFECYCLE_ENABLED": "true", "LIFECYCLE_DECAY_INTERVAL_SECS": "3600"}
    installation.up()
    eventually(lambda: installation.reply("lifecycle", "dashboard")["result"]["faded_facts"])
    assert json.loads(installation.python(NOW)) == [
        [1, 2],
        "memoryproject.auth.signin.oidc.Backend",
        "ada's memory",
    ]
