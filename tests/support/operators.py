"""What the tests of plans, load and metrics share."""

import secrets
import threading
from contextlib import contextmanager

from django.db import connection
from prometheus_client.parser import text_string_to_metric_families

from accounts.models import Plan, User
from accounts.tenants import owner_of, principal_of
from memoryproject.operations.framework.concurrency import admitted
from tests.support.cast import Caller


def on_plan(caller, **limits):
    tenant = caller.membership.tenant
    tenant.plan = Plan.objects.create(name=f"p{secrets.token_hex(8)}", **limits)
    tenant.save()
    return caller.but(plan_id=tenant.plan_id)


def tool_call(name, /, **arguments):
    params = {"name": name, "arguments": arguments}
    return {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}


def sample(scraped, name, **labels):
    """The sum of a metric's samples that have these labels."""
    families = text_string_to_metric_families(scraped)
    samples = [each for family in families for each in family.samples if each.name == name]
    return sum(each.value for each in samples if labels.items() <= each.labels.items())


@contextmanager
def meanwhile(*works):
    """Runs each on a thread of its own, and waits for them on leaving."""

    def run(work):
        try:
            work()
        finally:
            connection.close()

    threads = [threading.Thread(target=run, args=[work]) for work in works]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        for thread in threads:
            thread.join()


@contextmanager
def calls_in_progress(caller, number=1, *, writes=False):
    inside, leave = threading.Semaphore(0), threading.Event()

    def call():
        with admitted(caller.principal, writes=writes):
            inside.release()
            leave.wait()

    with meanwhile(*[call] * number):
        try:
            assert all(inside.acquire(timeout=60) for _ in range(number))
            yield
        finally:
            leave.set()


def new_person(**fields):
    """The command line's tenants share one person. This one's owner has no other tenant."""
    name = secrets.token_hex(16)
    member = owner_of(f"t{name}", create=True)
    member.user = User.objects.create(username=name, email=f"{name}@example.com", **fields)
    member.save()
    return Caller(member, principal_of(member))


def new_operator():
    return new_person(is_staff=True)
