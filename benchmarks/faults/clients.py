"""Clients that write, update and read, and keep a record of what they were told."""

import http.client
import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from random import Random
from threading import Event, Lock
from typing import Any

from benchmarks.harness.server import mcp_headers, post, tool_call

EMPLOYERS = ["Acme", "Globex", "Initech", "Hooli", "Vandelay", "Umbrella"]
TOWNS = ["Porto", "Lisbon", "Bruges", "Ghent", "Turin", "Leeds"]
QUESTION = "Where does Dana work?"
TIMEOUT_SECONDS = 180
MARKER = re.compile(r"ref(?P<tenant>\d+)x\d+x\d+")

Reply = dict[str, Any]
Beliefs = dict[str, tuple[str, str, str | None]]  # by fact: its status, start and end


class Unanswered(Exception):
    pass


class Balancer:
    """Sends each call to the replica with the fewest in hand, alive or not.

    A replica that is starting accepts calls and keeps them waiting. Chosen at random, it would
    soon hold every client, and the other would stand idle.
    """

    def __init__(self, ports: list[int]) -> None:
        self._calls, self._counting = dict.fromkeys(ports, 0), Lock()

    @contextmanager
    def port(self, chance: Random) -> Iterator[int]:
        with self._counting:
            port = min(self._calls, key=lambda one: (self._calls[one], chance.random()))
            self._calls[port] += 1
        try:
            yield port
        finally:
            with self._counting:
                self._calls[port] -= 1


@dataclass(frozen=True)
class Tenant:
    """A tenant's own memory or, with `user_id`, that of one of its end users."""

    number: int
    key: str
    balancer: Balancer
    user_id: str = ""
    parent: "Tenant | None" = None

    @property
    def slug(self) -> str:
        return f"{self.parent.slug}/{self.user_id}" if self.parent else f"tenant{self.number}"

    def call(self, tool: str, chance: Random, **arguments: Any) -> Reply:
        """Repeats the call, on either replica, until the answer is one that is not retryable."""
        arguments |= {"user_id": self.user_id} if self.user_id else {}
        path, request = "/mcp", tool_call(tool, **arguments)
        if tool == "erase":  # It is not one of the MCP tools.
            path, request = "/api/v1/erase", json.dumps(arguments).encode()
        headers = mcp_headers(self.key)
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            try:
                with self.balancer.port(chance) as port:
                    reply = post(port, path, request, headers, timeout=30).reply
            except (OSError, http.client.HTTPException):
                reply = {"retryable": True}
            if not reply.get("retryable"):
                return reply
            time.sleep(chance.uniform(0.2, 0.8))
        raise Unanswered(f"{tool} had no answer for {TIMEOUT_SECONDS} s")

    def beliefs(self, project: str, chance: Random, **snapshot: str) -> tuple[Reply, Beliefs]:
        """A project holds so few facts that one reply has them all."""
        everything = {"budget": 100, "max_tokens": 50_000, "view_mode": "timeline"}
        reply = self.call(
            "assemble_context", chance, query=QUESTION, project=project, **everything, **snapshot
        )
        return reply, {
            item["fact_id"]: (item["status"], item["t_valid"], item.get("t_invalid"))
            for item in reply.get("result", [])
        }


@dataclass
class Record:
    """Appending to a list is atomic, so the clients share one record without a lock."""

    episodes: list[tuple[Tenant, str, str]] = field(default_factory=list)  # id, content
    invalidations: list[tuple[Tenant, str]] = field(default_factory=list)
    erased: list[str] = field(default_factory=list)  # markers
    sights: list[tuple[Tenant, str, Reply, Beliefs]] = field(default_factory=list)
    leaks: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    @property
    def writes(self) -> int:
        return len(self.episodes) + len(self.invalidations)


class Client:
    """A tenant's clients go through the same projects, and so contend for the same slots."""

    def __init__(self, tenant: Tenant, number: int, record: Record, seed: int) -> None:
        self.tenant, self.number, self.record = tenant, number, record
        self.chance = Random(f"{seed} {tenant.number} {number}")
        self.network = Random()  # Kept apart, so that retries do not change what is written.
        self.markers = (f"ref{tenant.number}x{number}x{n}" for n in count())

    def run(self, stopping: Event) -> None:
        try:
            for project in (f"case{n}" for n in count()):
                if stopping.is_set():
                    return
                for _ in range(3):
                    self._note()
                    self._update(project)
                self._move(project)
                self._regret()
                self._look(project)
        except Unanswered as error:
            self.record.errors.append(str(error))

    def _note(self) -> None:
        """Undated and unnamed, so that only its words tell a retry from news."""
        self._ingest(f"The parcel {next(self.markers)} was signed for.")

    def _update(self, project: str) -> None:
        employer, marker = self.chance.choice(EMPLOYERS), next(self.markers)
        self._ingest(
            f"Dana works at {employer} ({marker}).",
            project=project,
            source_id=marker,
            t_ref=f"2025-{self.chance.randint(1, 12):02}-01",
            claims=[{"subject": "Dana", "predicate": "employer", "value": employer}],
        )

    def _move(self, project: str) -> None:
        """In everyday words and with no claim, so that the judging job has pairs to judge."""
        town, marker = self.chance.choice(TOWNS), next(self.markers)
        self._ingest(f"My new flat is in {town} ({marker}).", project=f"{project}-home")

    def _regret(self) -> None:
        """Erases a note while its jobs are waiting or running."""
        marker = next(self.markers)
        stored = self.tenant.call("ingest", self.network, content=f"I now live at {marker}.")
        if self._succeeded(stored):
            reply = self.tenant.call(
                "erase", self.network, episode_id=stored["result"], confirmed=True
            )
            # If its reply was lost, the second try finds nothing.
            if reply.get("kind") == "NotFound" or self._succeeded(reply):
                self.record.erased.append(marker)

    def _ingest(self, content: str, **arguments: Any) -> None:
        reply = self.tenant.call("ingest", self.network, content=content, **arguments)
        if self._succeeded(reply):
            self.record.episodes.append((self.tenant, reply["result"], content))

    def _look(self, project: str) -> None:
        reply, beliefs = self.tenant.beliefs(project, self.network)
        should_invalidate = self.chance.random() < 0.3
        if not self._succeeded(reply):
            return
        self.record.sights.append((self.tenant, project, reply["snapshot"], beliefs))
        for found in MARKER.finditer(json.dumps(reply)):
            if int(found["tenant"]) != self.tenant.number:
                self.record.leaks.append(f"{self.tenant.slug} recalled {found[0]}")
        if should_invalidate and beliefs:
            fact_id = self.network.choice(sorted(beliefs))
            ending = {"fact_id": fact_id, "reason": "A mistake.", "t_invalid": "2025-06-15"}
            if self._succeeded(self.tenant.call("invalidate", self.network, **ending)):
                self.record.invalidations.append((self.tenant, fact_id))

    def _succeeded(self, reply: Reply) -> bool:
        if "error" in reply:
            self.record.errors.append(f"{reply.get('kind')}: {reply['error']}")
        return "error" not in reply
