"""`python -m benchmarks.idle`: what `up` holds and uses after some work and a rest. Linux only."""

import argparse
import json
import shlex
import time
from contextlib import suppress
from itertools import groupby

import psutil

from benchmarks.client import host
from benchmarks.harness.report import note
from benchmarks.harness.server import Server, Tenant, running

MAX_MB, MAX_PERCENT = 500, 1


def use(server: Server, tenant: Tenant, turns: int) -> None:
    """Sessions of a host with hooks, whose agent also stores and recalls over MCP."""
    messages, questions = host.coding_chat(turns)
    hook = f"exec {shlex.quote(server.program)} hook --timeout 300"
    for number, (_, own) in enumerate(groupby(messages, lambda message: message.conversation)):
        session = host.Session(hook, server.env, server.folder)
        session.hook("UserPromptSubmit", prompt=questions[number % len(questions)])
        for message in own:
            session.say(message.role, message.text)
        session.hook("Stop")
        tenant.call("ingest", content=f"The harbour has {number + 2} cranes now.")
        if session.trouble:
            raise SystemExit(f"A hook failed: {session.trouble}")
    if host.settled_turns(server.folder / "data") < len(messages) / 2:
        raise SystemExit("The sessions were not captured.")
    host.Session(hook, server.env, server.folder).hook("SessionStart")
    for question in questions:
        tenant.ask(query=question, project="*")


def family_of(server: Server) -> list[psutil.Process]:
    up = psutil.Process(server.process.pid)
    return [up, *up.children(recursive=True), *host.residents(server.folder / "data")]


def has_worker(server: Server) -> bool:
    with suppress(psutil.NoSuchProcess):
        children = psutil.Process(server.process.pid).children()
        return any("worker" in child.cmdline() for child in children)
    return True


def held_mb(server: Server) -> dict[str, int]:
    """Proportional set sizes, which count a page that processes share once."""
    held = {"ours": 0, "postgresql": 0}
    for process in family_of(server):
        with suppress(psutil.NoSuchProcess):
            owner = "postgresql" if process.name() == "postgres" else "ours"
            held[owner] += process.memory_full_info().pss
    if not held["postgresql"]:
        raise SystemExit("PostgreSQL was not found among the processes of `up`.")
    return {name: round(size / 1e6) for name, size in (held | {"all": sum(held.values())}).items()}


def used_seconds(server: Server) -> float:
    """With that of their children who have ended."""
    seconds = 0.0
    for process in family_of(server):
        with suppress(psutil.NoSuchProcess):
            seconds += sum(process.cpu_times()[:4])
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.idle")
    parser.add_argument("--turns", type=int, default=60, help="How many to capture first.")
    parser.add_argument("--seconds", type=int, default=20, help="For how long to watch it.")
    given = parser.parse_args()
    with running() as server:
        tenant = Tenant(server, "local")
        use(server, tenant, given.turns)
        report = {"working_mb": held_mb(server)}
        note("Resting until the worker leaves")
        host.wait_for(lambda: not has_worker(server), "the worker to leave")
        before = used_seconds(server)
        time.sleep(given.seconds)
        percent = round(100 * (used_seconds(server) - before) / given.seconds, 2)
        report |= {"idle_mb": held_mb(server), "idle_percent_of_a_core": percent}
        started = time.perf_counter()
        tenant.call("ingest", content="I moved to Porto, and I now work at Acme.")
        host.settled_turns(server.folder / "data")
        report["seconds_to_process_the_next_note"] = round(time.perf_counter() - started, 1)
    print(json.dumps(report, indent=2))
    if report["idle_mb"]["all"] > MAX_MB or percent >= MAX_PERCENT:
        raise SystemExit(f"Over the limit of {MAX_MB} MB and {MAX_PERCENT}% of a core.")


if __name__ == "__main__":
    main()
